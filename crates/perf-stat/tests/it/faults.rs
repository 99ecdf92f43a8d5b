//! Output that is easy to misread: no guess changes a sum in silence, and a count means what it says.

use serde_json::{Value, json};

use crate::saved::{HEADING, counts, row, run};
use crate::support::{Sandbox, column};

const HEADER: &str = "#           time             counts unit events\n";

fn timed(time: &str, count: &str, event: &str) -> String {
    format!("{time:>16} {}", row(count, event))
}

/// The sum of `cycles`, and over how many runs, with the warning that it must draw.
#[track_caller]
fn cycles_and_runs(text: &str, warning: &str) -> Value {
    let run = run(text, "--fields cycles");
    let report = if warning.is_empty() { run.quietly() } else { run.warns(warning) }.json();
    json!([report["rows"][0]["counts"]["cycles"], report["summary"][0]["n"]])
}

#[test]
fn an_event_in_two_groups_counts_once() {
    let groups =
        "100,,cycles,900,100.00,,\n4,,faults,900,100.00,,\n100,,cycles,900,100.00,,\n7,,cs,900,100.00,,\n";
    assert_eq!(cycles_and_runs(groups, ""), json!([100, 1]));
    let next_run = groups.replace("100,,", "110,,").replace("900", "990");
    assert_eq!(cycles_and_runs(&format!("{groups}{next_run}"), ""), json!([210, 2]));
    let multiplexed = "100,,cycles,400,40.00,,\n4,,branches,400,40.00,,\n104,,cycles,600,60.00,,\n7,,instructions,600,60.00,,\n";
    assert_eq!(cycles_and_runs(multiplexed, "cycles was counted twice"), json!([104, 1]));
    assert_eq!(
        cycles_and_runs(&"100,,cycles,900,100.00,,\n".repeat(2), "same rows come twice"),
        json!([100, 1])
    );
    // System-wide, the twins' run times are a microsecond apart; those of two runs, far more.
    let twins = "81,,cycles,103325789,100.00,,\n81,,cycles,103324888,100.00,,\n";
    assert_eq!(cycles_and_runs(twins, "same rows come twice"), json!([81, 1]));
    assert_eq!(cycles_and_runs(&twins.replace("103324888", "103524888"), ""), json!([162, 2]));
    // -M repeats an event for each metric that needs it.
    let rows = ["duration_time", "cycles", "duration_time"].map(|event| timed("1.000000000", "5", event));
    assert_eq!(counts(&rows.concat())["duration_time"], 5);
}

#[test]
fn runs_that_are_joined_are_all_counted() {
    let one = |time, count| format!("{HEADER}{}", timed(time, count, "cycles"));
    for second in ["5.001000000", "5.002000000", "5.000500000"] {
        assert_eq!(
            cycles_and_runs(&(one("5.001000000", "8") + &one(second, "9")), ""),
            json!([17, 2]),
            "{second}"
        );
    }
    let csv = "5.001000000,8,,cycles,5001000000,100.00,,\n5.002000000,9,,cycles,5002000000,100.00,,\n";
    assert_eq!(cycles_and_runs(csv, ""), json!([17, 2]));
    // A short last interval is no run.
    assert_eq!(cycles_and_runs(&csv.replace(",5002000000,", ",1000000,"), ""), json!([17, 1]));
    let other_events =
        "8,,cycles,900,100.00,,\n1,,cs,900,100.00,,\n9,,cycles,700,100.00,,\n1,,faults,700,100.00,,\n";
    assert_eq!(cycles_and_runs(other_events, ""), json!([17, 2]));
    let other_order =
        "1,,cs,900,100.00,,\n8,,cycles,900,100.00,,\n1,,faults,700,100.00,,\n9,,cycles,700,100.00,,\n";
    assert_eq!(cycles_and_runs(other_order, "f:4: an event comes again"), json!([17, 2]));
}

#[test]
fn a_prefix_or_a_colour_on_every_line_changes_nothing() {
    let sandbox = Sandbox::new();
    let forms = [
        ("bench-1  | ", ""),
        ("\x1b[36mbench-1  | \x1b[0m", ""),
        ("job-7\t", ""),
        ("4\t", ""),
        ("2025-05-16T23:03:33.1234567Z ", ""),
        ("[12:00:01] ", ""),
        ("[   12.000077] ", ""),
        ("1714557600.000013 ", ""),
        ("web-1  | 2025-05-16T23:03:33.1234567Z ", ""),
        ("\x1b[1;31m", "\x1b[0m"),
    ];
    for file in ["before.txt", "intervals.txt", "repeated.txt", "per-cpu-intervals.csv", "de.json"] {
        let text = sandbox.read(file);
        let clean = sandbox.write("f", &text).json("--input f");
        for (before, after) in forms {
            sandbox
                .write("f", text.lines().map(|line| format!("{before}{line}{after}\n")).collect::<String>());
            assert_eq!(sandbox.json("--input f"), clean, "{file} with {before:?}");
        }
    }
}

#[test]
fn each_tag_is_a_run_and_mixed_ones_are_refused() {
    let jobs = "small\t8,,cycles,900,100.00,,\nlarge\t9,,cycles,700,100.00,,\n";
    assert_eq!(
        column(&run(jobs, "--by command").quietly().json()["rows"], "command"),
        json!(["small", "large"])
    );
    let rows = [("a", "1"), ("b", "1"), ("a", "2")];
    let mixed = rows
        .map(|(tag, second)| format!("{tag}-1  | {}", timed(&format!("{second}.000000001"), "5", "cycles")));
    run(&mixed.concat(), "").exits(1, "f:3: the lines of several prefixes are mixed");
}

#[test]
fn a_cut_row_gives_no_coverage_and_no_new_event() {
    let first = timed("5.001000000", "8,000", "cycles   (46.50%)");
    let text =
        format!("{first}{}", timed("5.001000000", "6,000", "instructions  #  0.75  insn p").trim_end());
    let report = run(&text, "").warns("f:2: the last line has no newline").json();
    assert_eq!(report["rows"][0]["coverage_percent"]["instructions"], Value::Null);
    let report =
        run("1.000917254,100,,cycles,1000,100.00,,\n2.000917254,200,,cyc", "").warns("cut short").json();
    assert_eq!(report["rows"][0]["counts"], json!({"elapsed": 1.000917254, "cycles": 100}));
}

#[test]
fn a_row_in_two_pieces_is_put_together() {
    let text = format!("{HEADING}            410.25 Joules\n power/energy-pkg/\n{}", row("9", "cycles"));
    assert_eq!(counts(&text), json!({"cycles": 9, "power/energy-pkg/": 410.25}));
    assert_eq!(counts("410.25,Joules\n,power/energy-pkg/,9,100.00\n"), json!({"power/energy-pkg/": 410.25}));
    assert_eq!(counts(&format!("freed 12 MiB\n{}", row("9", "cycles"))), json!({"cycles": 9}));
    let torn = "0.100000100,1,,cycles,9,100.00,,\n0.200000200,worker 2 finished\n5,,cycles,9,100.00,,\n";
    assert_eq!(cycles_and_runs(torn, ""), json!([6, 1]));
}

#[test]
fn only_a_rows_own_second_line_has_its_share() {
    let coverage = |next: &str| {
        let text = format!("{HEADING}S0  8 {}{next}\n", row("10", "cycles   #  1.0 GHz"));
        let row = run(&text, "").quietly().json()["rows"][0].clone();
        assert_eq!(row["counts"], json!({"cycles": 10}));
        row["coverage_percent"]["cycles"].clone()
    };
    assert_eq!(
        coverage("S0        8                      #   0.29  stalled cycles per insn  (30.00%)"),
        30.0
    );
    assert_eq!(coverage("S0        8          TopdownL1   #   30.0 %  tma_backend_bound  (30.00%)"), 100.0);
}

#[test]
fn percore_rows_have_no_number_of_cpus() {
    let event = "software/context-switches,percore=1/";
    assert_eq!(Sandbox::new().json("--input percore.txt")["rows"][0]["counts"][event], 111 + 480);
    assert_eq!(
        counts(&format!("S0-D0-C0,11,,{event},9,100.00,,\nS0-D0-C1,48,,{event},9,100.00,,\n"))[event],
        59
    );
    let object =
        format!("{{\"core\" : \"S0-D0-C0\"\"counter-value\" : \"11.000000\", \"event\" : \"{event}\"}}\n");
    assert_eq!(counts(&object)[event], 11);
}

#[test]
fn other_programs_tables_are_refused() {
    run(",event,value,share\n0,cycles,8000000000,50.0\n1,instructions,6000000000,75.02\n", "")
        .exits(1, "no counter rows");
    run("0,41,,cs,9,100.00,,\n", "").exits(1, "no counter rows");
    run("Performance counter statistics,\n5000000,cpu-cycles,1.250000,GHz,(100%),\n", "")
        .exits(1, "simpleperf");
}

#[test]
fn user_mode_sees_no_context_switches() {
    let sandbox = Sandbox::new();
    let counts = &sandbox.run("json --input unprivileged.txt").quietly().json()["rows"][0]["counts"];
    assert_eq!(
        [&counts["context-switches"], &counts["cpu-migrations"], &counts["page-faults"]],
        [&Value::Null, &Value::Null, &json!(782)]
    );
    let table = sandbox.run("--input unprivileged.txt").quietly().out;
    assert!(
        table.contains("Counts are for user mode only (:u). No context-switches, cpu-migrations"),
        "{table}"
    );
    assert!(!sandbox.run("--input privileged.txt").quietly().out.contains(":u"));
    assert_eq!(
        sandbox.run("raw --input unprivileged.txt --fields migrations").warns("only user mode").out,
        " -1"
    );
    sandbox.run("--input unprivileged.txt --baseline privileged.txt").warns("different modifiers");
    assert_eq!(
        sandbox.run("raw --input unprivileged.txt --fields page-faults:u,faults").quietly().out,
        " 782 782"
    );
}

#[test]
fn a_temperature_is_a_level() {
    let readings = [("1", "S0", 44), ("1", "S1", 50), ("2", "S0", 40), ("2", "S1", 46)];
    let rows = readings.map(|(second, socket, degrees)| {
        format!("{second}.000000000,{socket},1,{degrees},C,msr/cpu_thermal_margin/,9,100.00,,\n")
    });
    assert_eq!(counts(&rows.concat())["msr/cpu_thermal_margin/"], 45);
}

#[test]
fn time_that_was_not_counted_is_missed() {
    let text = timed("1.000000000", "1,000", "duration_time")
        + &timed("2.000000000", "<not counted>", "duration_time");
    run(&text, "").warns("duration_time: not counted in some intervals");
    // A task that slept has nothing to count.
    run(&text.replace("duration_time", "cycles"), "").quietly();
}

#[test]
fn the_run_time_weighs_core_types_and_tells_the_system_from_a_process() {
    // 20,000,000 × 0.009 + 1,000,000 × 0.991; the shares would give 1,000,000.
    let short_stay =
        "20000000,,cpu_atom/cycles/,9000000,0.00,,\n1000000,,cpu_core/cycles/,991000000,99.00,,\n";
    assert_eq!(counts(short_stay)["cycles"], 1_171_000);
    // Enabled for 8 s and for 12 s: that many CPUs for a second each.
    let system = "4000,,cpu_atom/cycles/,3428571428,42.00,,\n12000,,cpu_core/cycles/,6857142857,57.00,,\n";
    assert_eq!(counts(system)["cycles"], 16_000);
}

#[test]
fn shares_over_100_percent_are_added_unless_events_were_multiplexed() {
    let cycles = row("2,000", "cpu_atom/cycles/ (60.00%)") + &row("5,000", "cpu_core/cycles/ (70.00%)");
    let with = |share: &str| {
        let others =
            row("9", "cpu_atom/branches/ (60.00%)") + &row("9", &format!("cpu_core/branches/ ({share}%)"));
        counts(&format!("{HEADING}{cycles}{others}"))["cycles"].clone()
    };
    assert_eq!(with("70.00"), 1200 + 3500);
    assert_eq!(with("65.00"), (1200 + 3500) * 100 / 130);
    let exact = "2000,,cpu_atom/cycles/,609000000,60.00,,\n5000,,cpu_core/cycles/,709000000,70.00,,\n\
                 1000.00,msec,task-clock,1000000000,100.00,,\n";
    assert_eq!(counts(exact)["cycles"], 1218 + 3545);
}

#[test]
fn compressed_input_is_named() {
    Sandbox::new().shell("gzip -c before.txt | perf-stat --input -").exits(1, "gzip");
}
