//! Tables and charts.

use serde_json::json;

use crate::JOB;
use crate::joining::{BY_N, loads};
use crate::support::{Run, Sandbox, column};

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
    let expected = ["name ops usr", "read 150 0.7500", "write 10 0.7500"];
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
    let expected = ["s samples busy idle usr nle10", "0.0004200 2 0.7500 0.2500 0.7500 0.5000"];
    assert_eq!(rows(table(log, "--join").quietly()), expected);
    assert_eq!(rows(table(log, "--join --fields cpu_usr,errors").quietly()), ["cpu_usr errors", "0.7500 0"]);
    assert!(!rows(Sandbox::new().run(&format!("{JOB} --format table")))[0].contains("guest"));
}

#[test]
fn an_attribute_is_not_mistaken_for_load() {
    let log = "[::] a | n=1 | usr=7\n";
    assert_eq!(rows(table(log, "--join"))[0], "usr samples busy idle cpu_usr nle10");
    assert_eq!(rows(table(log, "--join --fields usr,cpu_usr"))[1], "7 0.7500");
}

#[test]
fn a_mean_with_nan_has_no_value() {
    let run = table("[::] a | n=1 | t=1\n[::] a | n=1 | t=nan\n", "--join --fields t");
    assert_eq!(rows(run.warns("log:2: t is NaN")), ["t", "n/a"]);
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
    let load = ["threads", "busy (CPUs)", "usr", "sys", "Error bars: one standard deviation."];
    assert_shows(&texts(&sandbox, SWEEP), &load, &["MB_per_s", "idle (CPUs)", "usr (CPUs)", "iowait (CPUs)"]);
    let joined = texts(&sandbox, &format!("{SWEEP} --join"));
    assert_shows(&joined, &[&load[..], &["MB_per_s"]].concat(), &["start", "end", "samples"]);
    for flags in ["--fields idle,nle90", "--where field=idle,nle90"] {
        let chosen = texts(&sandbox, &format!("{SWEEP} --join {flags}"));
        assert_shows(&chosen, &["idle (CPUs)", "nle90 (CPUs)"], &["usr", "MB_per_s"]);
    }
}

#[test]
fn configurations_that_are_no_series_get_stacked_bars() {
    let sandbox = Sandbox::new();
    sandbox.edit("sweep/log.txt", "threads=", "mode=m");
    let bars = texts(&sandbox, &format!("{SWEEP} --join"));
    assert_shows(&bars, &["m4", "MB_per_s", "busy (CPUs)", "usr", "sys"], &["idle", "total"]);
}

/// Four configurations, whose `usr` is a tenth of their `n`, plus a hundredth of their `k`.
fn grid() -> Sandbox {
    let (sandbox, mut log) = (Sandbox::new(), String::new());
    for (n, k) in [(1, 3), (1, 4), (2, 3), (2, 4)] {
        let percent = f64::from(10 * n + k);
        sandbox.write(&format!("m/{n}-{k}.json"), loads(percent, percent));
        log += &format!("[::] a | n={n} k={k} | ops={}\n", n * k);
    }
    sandbox.write("log", log);
    sandbox
}

const GRID: &str = "log m --mpstat-file {n}-{k}.json --join";

#[test]
fn a_view_lays_the_means_out() {
    let sandbox = grid();
    let view = "--fields usr --rows k --columns n --where n=2,1 --rename k=K --decimals 2";
    assert_eq!(
        rows(sandbox.run(&format!("{GRID} {view}")).quietly()),
        ["K 2 1", "3 0.23 0.13", "4 0.24 0.14"]
    );
    let csv = sandbox.run(&format!("{GRID} {view} --format csv")).quietly().out;
    assert_eq!(csv, "K,2,1\n3,0.23,0.13\n4,0.24,0.14\n");
    assert_shows(&texts(&sandbox, &format!("{GRID} {view} --chart heatmap")), &["0.23", "0.14", "K"], &[]);
    let without_columns = sandbox.run(&format!("{GRID} --rows field")).quietly().out;
    assert!(without_columns.starts_with("field"), "{without_columns}");
    sandbox.run(&format!("{GRID} --rows m")).exits(2, "the keys are n, k, field");
    sandbox.run(&format!("{GRID} --rows k --format json")).warns("keeps every field");
}

#[test]
fn where_also_chooses_the_records() {
    let sandbox = grid();
    let log = sandbox.run(&format!("{GRID} --where n=2 --where k!=03")).quietly().out;
    assert!(log.starts_with("[::] a | k=4 n=2 | ") && log.lines().count() == 1, "{log}");
    assert_eq!(sandbox.run(&format!("{GRID} --where k=3 --format csv")).quietly().out.lines().count(), 3);
    sandbox.run(&format!("{GRID} --where k=5 --format json")).exits(2, "its values are 3, 4");
    sandbox.edit("log", "a | n=1", "b | n=1");
    assert_eq!(
        column(&sandbox.json(&format!("{GRID} --where name=b"))["records"], "name"),
        json!(["b", "b"])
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
    assert_eq!(rows(run), ["ops", "40"]);
}
