//! Tables and charts.

use crate::JOB;
use crate::joining::{BY_N, loads};
use crate::support::{Run, Sandbox};

/// The header and the rows, with one space between cells.
pub fn rows(run: Run) -> Vec<String> {
    let lines = run.out.lines().skip(1).filter(|line| !line.starts_with("--"));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn table(log: &str, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("m/1.json", loads(50.0, 100.0)).write("log", log);
    sandbox.run(&format!("{BY_N} --idle-thresholds 10 --format table {flags}"))
}

#[test]
fn records_of_different_names_get_rows_of_their_own() {
    let log = "[::] read | n=1 | ops=100\n[::] write | n=1 | ops=10\n[::] read | n=1 | ops=200\n";
    let expected = ["n name ops usr", "1 read 150.00 0.75", "1 write 10.00 0.75"];
    assert_eq!(rows(table(log, "--join --fields ops,usr").quietly()), expected);
}

#[test]
fn many_names_make_a_long_table_and_many_keys_a_refusal() {
    let log = |record: fn(usize) -> String| (0..2000).map(record).collect::<String>();
    assert_eq!(rows(table(&log(|n| format!("[::] a{n} | n=1 | t=1\n")), "--join")).len(), 2001);
    table(&log(|n| format!("[::] a{n} | n=1 | t{n}=1\n")), "--join").exits(1, "--format csv");
    let keys: String = (0..500).map(|n| format!(" t{n}=1")).collect();
    let long_names = ["a", "b"].map(|name| format!("[::] {} | n=1 |{keys}\n", name.repeat(300_000)));
    table(&long_names.concat(), "--join").exits(1, "--format csv");
}

#[test]
fn small_numbers_show_and_zeros_do_not_unless_asked_for() {
    let log = "[::] a | n=1 | s=0.00042 errors=0 host=x\n";
    let expected = ["n s samples busy idle usr nle10", "1 0.00042 2 0.75 0.25 0.75 0.50"];
    assert_eq!(rows(table(log, "--join").quietly()), expected);
    assert_eq!(
        rows(table(log, "--join --fields cpu_usr,errors").quietly()),
        ["n cpu_usr errors", "1 0.75 0.00"]
    );
    assert!(!rows(Sandbox::new().run(&format!("{JOB} --format table")))[0].contains("guest"));
}

#[test]
fn an_attribute_is_not_mistaken_for_load() {
    let log = "[::] a | n=1 | usr=7\n";
    assert_eq!(rows(table(log, "--join"))[0], "n usr samples busy idle cpu_usr nle10");
    assert_eq!(rows(table(log, "--join --fields usr,cpu_usr"))[1], "1 7.00 0.75");
}

#[test]
fn a_mean_with_nan_has_no_value() {
    let run = table("[::] a | n=1 | t=1\n[::] a | n=1 | t=nan\n", "--join --fields t");
    assert_eq!(rows(run.warns("log:2: t is NaN")), ["n t", "1 n/a"]);
}

#[test]
fn fields_that_cannot_be_shown_are_explained() {
    let log = "[::] a | n=1 | ops=1\n";
    table(log, "--fields ops").exits(2, "are samples, busy, idle, usr, nle10; --join adds");
    table(log, "--join --fields op").exits(2, "the log's are ops");
    assert!(table(log, "--fields usr --format csv").warns("keeps every field").out.contains("idle"));
}

/// The texts of a chart.
pub fn texts(sandbox: &Sandbox, args: &str) -> Vec<String> {
    let svg = sandbox.run(&format!("{args} --format svg")).quietly().out;
    let ends = svg.split("</text>").filter_map(|before| before.rsplit('>').next());
    ends.map(str::to_owned).collect()
}

#[track_caller]
pub fn assert_shows(texts: &[String], shown: &[&str], left_out: &[&str]) {
    let has = |text: &&str| texts.iter().any(|own| own == text);
    assert!(shown.iter().all(has) && !left_out.iter().any(has), "{texts:?}");
}

const SWEEP: &str = "sweep/log.txt sweep/mpstat.txt --window start,end";

#[test]
fn a_sweep_is_plotted_against_its_parameter_and_join_adds_the_results() {
    let sandbox = Sandbox::new();
    let load = ["threads (log scale)", "usr (CPUs)", "Error bars: one standard deviation."];
    assert_shows(&texts(&sandbox, SWEEP), &load, &["MB_per_s", "idle (CPUs)", "threads=1"]);
    let joined = texts(&sandbox, &format!("{SWEEP} --join"));
    assert_shows(&joined, &[&load[..], &["MB_per_s"]].concat(), &["start", "end"]);
    let chosen = texts(&sandbox, &format!("{SWEEP} --join --fields idle,nle90"));
    assert_shows(&chosen, &["idle (CPUs)", "nle90 (CPUs)"], &["usr (CPUs)", "MB_per_s"]);
    let two_params = texts(&sandbox, &format!("{JOB} --join"));
    assert_shows(&two_params, &["value_size", "threads=2", "usr (CPUs)", "ops_per_s"], &["soft (CPUs)"]);
}

#[test]
fn configurations_that_are_no_series_get_bars() {
    let sandbox = Sandbox::new();
    sandbox.edit("sweep/log.txt", "threads=", "mode=m");
    assert_shows(
        &texts(&sandbox, &format!("{SWEEP} --join")),
        &["m4", "MB_per_s", "usr (CPUs)"],
        &["idle (CPUs)"],
    );
}

#[test]
fn the_outputs_name_chooses_a_format_for_a_paper() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{JOB} load.svg --width 3.3in --title Scaling")).quietly();
    assert!(
        sandbox.read("load.svg").contains("width=\"3.3in\"")
            && sandbox.read("load.svg").contains(">Scaling<")
    );
    sandbox.run(&format!("{JOB} -o load.tex")).quietly();
    assert!(sandbox.read("load.tex").contains("value\\_size"));
}

#[test]
fn a_mean_that_leaves_a_record_out_says_so() {
    let log = "[::] a | n=1 | ops=40 host=x\n[::] a | n=1 | ops= host=x\n";
    let run = table(log, "--join --fields ops").warns("log:2: ops is no number");
    assert!(!run.err.contains("host"));
    assert_eq!(rows(run), ["n ops", "1 40.00"]);
}
