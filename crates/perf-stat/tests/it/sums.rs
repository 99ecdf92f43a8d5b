//! A sum counts everything once, or there is none.

use serde_json::{Value, json};

use crate::saved::{HEADING, counts, row, run};
use crate::support::column;

#[test]
fn a_threaded_process_on_two_core_types_counts_once() {
    // 40 × 0.37 + 55 × 0.63 billion, although the two were enabled for 10 s and for 11 s.
    let rows = "40000000000,,cpu_atom/cycles/,3700000000,37.00,,\n55000000000,,cpu_core/cycles/,6930000000,63.00,,\n";
    assert_eq!(counts(rows)["cycles"], 49_450_000_000u64);
    // A thread that never left one core type keeps that type's share high.
    let pinned = "1000,,cpu_atom/cycles/,4000000000,80.00,,\n2000,,cpu_core/cycles/,6000000000,100.00,,\n";
    assert_eq!(counts(pinned)["cycles"], 800 + 2000);
}

#[test]
fn shared_counters_of_two_core_types_need_a_sign_of_their_scope() {
    let rows = |time: &str| {
        let rows = [
            ("atom/cycles", 4800, 60),
            ("core/cycles", 7200, 60),
            ("atom/branches", 4810, 60),
            ("core/branches", 7210, 60),
        ];
        rows.map(|(event, ms, share)| format!("{time}100,,cpu_{event}/,{ms}000000,{share}.00,,\n")).concat()
    };
    assert_eq!(
        run(&rows(""), "").warns("would be a guess").json()["rows"][0]["counts"]["cycles"],
        Value::Null
    );
    // They were enabled for 8 s and 12 s: on that many CPUs for a second, or in a process of 13 s.
    assert_eq!(counts(&rows("1.000000000,"))["cycles"], 200);
    let clock =
        |seconds: u32| rows("") + &format!("{seconds}000.00,msec,task-clock,{seconds}000000000,100.00,,\n");
    assert_eq!([&counts(&clock(20))["cycles"], &counts(&clock(13))["cycles"]], [200, 100]);
}

#[test]
fn each_cpu_has_its_own_user_time_and_the_same_duration() {
    let rows = "CPU0,83000000,ns,tool/duration_time/,9,100.00\nCPU1,83000000,ns,tool/duration_time/,9,100.00\n\
                CPU0,80000000,ns,tool/user_time/,9,100.00\nCPU1,70000000,ns,tool/user_time/,9,100.00\n";
    let expected =
        json!({"elapsed": 0.083, "user": 0.15, "duration_time": 83_000_000, "user_time": 150_000_000});
    assert_eq!(counts(rows), expected);
    assert_eq!(counts(&rows.replace("tool/", "").replace("/,", ",")), expected);
}

#[test]
fn a_cgroup_includes_those_inside_it() {
    let sum = |cgroups: [&str; 3]| {
        let rows = cgroups
            .iter()
            .zip([100, 30, 7])
            .map(|(cgroup, count)| format!("{count},,cs,{cgroup},9,100.00\n"));
        counts(&rows.collect::<String>())["context-switches"].clone()
    };
    assert_eq!([sum(["a", "a/b/c", "ab"]), sum(["/a/", "a/b", "d"]), sum(["/", "a", "b"])], [107, 107, 100]);
    // The outer one did not count this event.
    assert_eq!(counts("9,,faults,a,9,100.00\n5,,cs,a/b,9,100.00\n")["context-switches"], 5);
    let apart = run("9,,cs,a,9,100.00\n5,,cs,a/b,9,100.00\n", "--by cgroup").json();
    assert_eq!(column(&column(&apart["rows"], "counts"), "context-switches"), json!([9, 5]));
}

#[test]
fn a_missed_interval_leaves_no_sum_but_still_a_ratio() {
    let rows = "1.000000000,100,,cycles,9,50.00\n1.000000000,200,,instructions,9,50.00\n\
                2.000000000,900,,cycles,9,50.00\n2.000000000,<not counted>,,instructions,0,0.00\n";
    let report = run(rows, "--metric 'X={cycles}+{instructions}'").warns("there is no sum").json();
    assert_eq!(report["rows"][0]["counts"], json!({"elapsed": 2, "cycles": 1000, "instructions": null}));
    assert_eq!(
        [&report["rows"][0]["metrics"]["IPC"], &report["rows"][0]["metrics"]["X"]],
        [&json!(2.0), &Value::Null]
    );
    let hybrid = rows.replace(",instructions,", ",cpu_core/instructions/,")
        + "2.000000000,<not counted>,,cpu_atom/instructions/,0,0.00\n";
    assert_eq!(run(&hybrid, "").json()["rows"][0]["counts"]["instructions"], Value::Null);
}

#[test]
fn a_damaged_row_spoils_only_its_own_event_and_run() {
    let text = "1.000000000,5,,cycles,9,100.00\n1.000000000,1,,cs,9,100.00\n\
                2.000000000,5E+9,,cycles,9,100.00\n2.000000000,2,,cs,9,100.00\n";
    let counts = run(text, "").warns("f:3: cannot read").json()["rows"][0]["counts"].clone();
    assert_eq!(counts, json!({"elapsed": 2, "cycles": null, "context-switches": 3}));
    let one = |count: &str| format!("{HEADING}CPU0 {}CPU1 {}", row("5", "cycles"), row(count, "cycles"));
    let summary = &run(&[one("5"), one("5x"), one("7")].concat(), "--fields cycles").json()["summary"][0];
    assert_eq!([&summary["n"], &summary["mean"]], [2.0, 11.0]);
}

#[test]
fn a_row_or_a_heading_may_be_long() {
    let (long, longer) = ("x".repeat(5000), "y".repeat(5000));
    assert_eq!(counts(&format!("5,,cs,a,9,100.00\n7,,cs,{long},9,100.00\n"))["context-switches"], 12);
    let text = [&long, &longer].map(|word| HEADING.replace("app", word) + &row("5", "cs")).concat();
    assert_eq!(column(&run(&text, "--by command").json()["rows"], "command"), json!([long, longer]));
}

#[test]
fn digits_that_may_be_the_workloads_are_no_count() {
    let cycles = |text: &str| run(text, "").warns("runs into").json()["rows"][0]["counts"]["cycles"].clone();
    assert_eq!(cycles("Result: 428000,,cycles,9,100.00,,\n"), Value::Null);
    assert_eq!(cycles("Working... 8000,,cycles,9,100.00,,\n"), 8000);
}
