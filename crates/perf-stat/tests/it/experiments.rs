//! Repeats, sweeps, comparisons and the gate.

use serde_json::json;

use crate::saved::{row, run};
use crate::support::{Sandbox, assert_close, column};

const SWEEPS: &str =
    "--input 'sweep/new/threads{threads}-*.txt' --baseline 'sweep/old/threads{threads}-*.txt'";

/// A run of `command` for each of `cycles`, which all retire 600 instructions.
pub fn runs(command: &str, cycles: &[u32]) -> String {
    let one = |cycles: &u32| {
        let rows = row(&cycles.to_string(), "cycles") + &row("600", "instructions");
        format!(" Performance counter stats for '{command}':\n\n{rows}\n   1.0 seconds time elapsed\n\n")
    };
    cycles.iter().map(one).collect()
}

#[test]
fn a_sweep_has_a_row_for_each_file_and_a_summary_for_each_configuration() {
    let sandbox = Sandbox::new();
    let report = sandbox.run(&format!("json {SWEEPS} --fields elapsed")).quietly().json();
    assert_eq!(report["rows"].as_array().unwrap().len(), 15);
    assert_eq!(
        [&report["rows"][14]["source"], &report["rows"][14]["params"]],
        [&json!("sweep/new/threads10-5.txt"), &json!({"threads": "10"})]
    );
    assert_eq!(column(&report["summary"], "verdict"), json!(["within-noise", "higher", "higher"]));
    // By SciPy.
    let two = &report["summary"][1];
    for (figure, expected) in
        [("mean", 2.6410207504), ("stddev", 0.05547321066340545), ("change_percent", 30.724189144064475)]
    {
        assert_close(&two[figure], expected);
    }
    assert_close(&report["geomeans"][0]["change_percent"], 23.19112462078168);

    let csv = |flags: &str| {
        sandbox
            .run(&format!("csv --input 'sweep/old/threads{{threads}}-1.txt' --fields cycles {flags}"))
            .quietly()
            .out
    };
    assert!(csv("").starts_with("source,interval,time_s,place,pmu,cgroup,field,unit,value,coverage_percent,threads\nsweep/old/threads1-1.txt,,,,,,cycles,,3077280000,100.0,1\n"));
    assert!(csv("--by interval").lines().nth(3).unwrap().ends_with(",100.0,10"));
    assert!(csv("--summary").lines().nth(1).unwrap().starts_with("cycles,,1,3077280000.0,"));
}

#[test]
fn two_runs_against_three_compare_their_means() {
    let sandbox = Sandbox::new();
    sandbox.write("new", runs("a", &[390, 402])).write("old", runs("a", &[290, 300, 310]));
    let report = sandbox.run("json --input new --baseline old").quietly().json();
    let row = &report["rows"][0];
    assert_eq!([&row["counts"]["cycles"], &row["baseline"]["counts"]["cycles"]], [396.0, 300.0]);
    assert_close(&row["change_percent"]["cycles"], 32.0);
    assert!(sandbox.run("csv --input new --baseline old").out.contains(",cycles,,396.0,300.0,32.0\n"));
    // A ratio is worked out for each run first.
    let ipc = report["summary"].as_array().unwrap().iter().find(|row| row["field"] == "IPC").unwrap();
    assert_close(&ipc["mean"], (600.0 / 390.0 + 600.0 / 402.0) / 2.0);
    assert!(sandbox.run("--input new --baseline old").out.contains("396 ± 8  +32.0% (+"));
}

#[test]
fn a_repeated_flag_names_repeats_and_a_broken_one_is_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("a", runs("a", &[100])).write("b", runs("a", &[110])).write("c", "nothing\n");
    let report =
        sandbox.run("json --input a --input c --input b --fields cycles").warns("c: no counter rows").json();
    assert_eq!([&report["summary"][0]["n"], &report["summary"][0]["mean"]], [2.0, 105.0]);
    assert_eq!(sandbox.run("raw --input a --input b --fields cycles").quietly().out, " 100\n 110\n");
    sandbox.run("--input a --input c --baseline b --fail-on-regression").exits(1, "c: no counter rows");
}

#[test]
fn perfs_own_repeats_count_as_that_many_runs() {
    let summary = &Sandbox::new().json("--input repeated.txt --fields elapsed")["summary"];
    // The six times in the file's table have this deviation.
    assert!((summary[0]["stddev"].as_f64().unwrap() - 0.03119).abs() < 0.0001);
    assert_eq!(summary[0]["n"], 6);
}

#[test]
fn different_commands_are_no_repeats() {
    let text = runs("./quick", &[100, 110]) + &runs("./bubble", &[900]);
    let summed = run(&text, "--fields cycles").warns("'./quick', './bubble'); use --by command").json();
    assert_eq!(summed["rows"][0]["counts"]["cycles"], 1110);
    assert_eq!(column(&summed["summary"], "mean"), json!([105.0, 900.0]));
    let table = Sandbox::new().write("f", &text).run("--input f --fields cycles").quietly().out;
    assert!(table.contains("./bubble") && table.contains("105"), "{table}");
    let apart = run(&text, "--fields cycles --by command").quietly().json();
    assert_eq!(column(&apart["rows"], "command"), json!(["./quick", "./bubble"]));
    assert_eq!(column(&apart["summary"], "mean"), json!([105.0, 900.0]));
}

#[test]
fn the_gate_judges_the_costs_or_the_chosen_fields_in_their_direction() {
    let sandbox = Sandbox::new();
    sandbox.write("fast", runs("a", &[299, 300, 301])).write("slow", runs("a", &[329, 330, 331]));
    let gate = |new: &str, old: &str, flags: &str| {
        sandbox.run(&format!("--input {new} --baseline {old} --fail-on-regression {flags}"))
    };
    assert!(gate("slow", "fast", "").exits(3, "").out.contains("Regression beyond 5%: cycles +10.0%"));
    assert!(
        gate("fast", "slow", "")
            .quietly()
            .out
            .contains("No regression beyond 5% in elapsed, cycles, instructions.")
    );
    gate("slow", "fast", "--threshold 12").quietly();
    gate("slow", "fast", "--fields instructions").quietly();
    gate("slow", "fast", "--fields IPC").exits(3, "");
    gate("fast", "slow", "--fields IPC").quietly();
    let rate = "--metric 'RATE=1/{cycles}' --fields RATE";
    gate("fast", "slow", &format!("{rate} --lower-is-better RATE")).exits(3, "");
    gate("fast", "slow", &format!("{rate} --higher-is-better RATE")).quietly();
    gate("fast", "slow", "--higher-is-better RAET").exits(2, "RAET");
    let report = gate("slow", "fast", "--strict --format json").exits(3, "cycles +10.0%").json();
    assert_eq!(column(&report["gate"]["regressions"], "field"), json!(["cycles"]));
    sandbox.write("once", runs("a", &[330]));
    gate("once", "fast", "").exits(3, "");
    sandbox.run("--input slow --fail-on-regression").exits(2, "--baseline");
}

#[test]
fn rows_are_written_while_the_input_is_read() {
    // The input never ends, so only a reader that writes as it goes lets `head` end the pipeline.
    let endless = "awk 'BEGIN { for (t = 1; ; t++) print t \".000000000,CPU0,5,,cycles,9,100.00,,\" }'";
    for (format, last) in
        [("csv", "standard input,2,2.0,CPU0,,,cycles,,5,100.0"), ("json", "\"interval\":1,")]
    {
        let line = format!(
            "{endless} | perf-stat {format} --input - --by interval,place --fields cycles | head -n 3"
        );
        assert!(Sandbox::new().shell(&line).quietly().out.lines().last().unwrap().contains(last));
    }
    Sandbox::new()
        .shell(&format!("{endless} | perf-stat --input - --by interval --fields cycles"))
        .exits(1, "--format csv");
}

#[test]
fn a_streamed_run_that_fails_prints_nothing() {
    let text: String = (1..9000).map(|time| format!("{time}.000000000,5,,cycles,9,100.00,,\n")).collect();
    let strict = run(&(text + "9000.000000000,5,,cyc"), "--by interval --strict").exits(1, "cut short");
    assert_eq!(strict.out, "");
    assert_eq!(
        Sandbox::new().run("csv --input intervals.txt --by interval --fields nope").exits(2, "nope").out,
        ""
    );
}

#[test]
fn the_table_leads_with_the_time_and_leaves_out_what_is_unavailable() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("--input usual-metrics.txt").out.lines().nth(3).unwrap().starts_with("elapsed "));
    let run = sandbox.run("--input vm.txt").warns("not supported");
    assert!(!run.out.contains("n/a") && run.err.lines().count() == 1, "{run:?}");
    assert!(sandbox.run("--input vm.txt --fields IPC").out.contains("n/a"));
}

#[test]
fn each_kind_of_result_has_its_chart() {
    let sandbox = Sandbox::new();
    let has = |flags: &str, labels: &[&str]| {
        sandbox.run(&format!("{flags} -o chart.svg --width 3.3in")).quietly();
        let svg = sandbox.read("chart.svg");
        assert!(
            svg.contains("width=\"3.3in\"") && labels.iter().all(|label| svg.contains(label)),
            "{flags}: {svg}"
        );
    };
    has(&format!("{SWEEPS} --fields elapsed"), &[">threads<", "+43.2%", "standard deviation"]);
    has("--input after.txt --baseline before.txt --fields IPC,MPKI", &["20.3%", "worse"]);
    has("--input before.txt --fields IPC --title Alone", &[">Alone<", "1.38"]);
    assert!(!sandbox.read("chart.svg").contains("Time"));
}

#[test]
fn a_summary_past_its_limit_is_refused_before_it_is_made() {
    let one = |number| runs(&format!("a {number}"), &[5]).replace("cycles", &format!("event{number}"));
    run(&(0..710).map(one).collect::<String>(), "").exits(1, "limit of 500000 rows");
}
