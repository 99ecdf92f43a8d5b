//! What a run costs: operations, lost samples, and reports without a Samples column.

use serde_json::json;

use crate::comparing::{GATE, USUAL, at_speed, rows, write};
use crate::support::{Sandbox, assert_close, column};

fn header(samples: &str, event_count: u64) -> String {
    format!("# Samples: {samples} of event 'cycles'\n# Event count (approx.): {event_count}\n")
}

#[test]
fn twice_the_work_is_not_twice_the_cost() {
    let sandbox = Sandbox::new();
    for (name, factor) in [("old", 1), ("new", 2)] {
        write(&sandbox, name, at_speed(USUAL, 100 * factor));
        let result = format!("fill : 1.0 micros/op 9 ops/sec 1.0 seconds {} operations;\n", 1000 * factor);
        sandbox.write(&format!("{name}_db_bench.txt"), result);
    }
    let comparison = &sandbox.json(GATE)["comparison"];
    assert_eq!((&comparison["cost_unit"], &comparison["cost"]), (&json!("samples_per_op"), &json!(20.0)));
    sandbox.shell("rm old_db_bench.txt").succeeds();
    sandbox.run(GATE).exits(3, "cost is that of a whole run");

    let stated = sandbox.run(&format!("{GATE} --operations 500,200 --format json")).succeeds().json();
    assert_close(&stated["comparison"]["change_percent"], -20.0);
    sandbox.run(&format!("{GATE} --operations 500")).exits(3, "");
    sandbox.run(&format!("{GATE} --operations 1,000")).exits(2, "above zero");
}

#[test]
fn a_run_of_fixed_duration_does_not_pass_on_less_work() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", USUAL);
    write(&sandbox, "new", USUAL);
    let results = |old: &str, new: &str| {
        sandbox.write("old_db_bench.txt", format!("readrandom : 10.0 micros/op 400000 ops/sec; {old}\n"));
        sandbox.write("new_db_bench.txt", format!("readrandom : 25.0 micros/op 160000 ops/sec; {new}\n"))
    };
    let result = results("(9 of 300000 found)", "(9 of 120000 found)").run(&format!("{GATE} --format json"));
    let comparison = &result.exits(3, "").json()["comparison"];
    assert_close(&comparison["change_percent"], 150.0);
    // Four threads.
    assert_close(&comparison["cost"], 20_000.0 / 480_000.0);

    let total = format!("{GATE} --gate total");
    let same_work = results("(9 of 100 found)", "(9 of 100 found)").json(&total);
    assert_eq!(same_work["comparison"]["cost_unit"], "samples");
    results("1.0 MB/s", "0.4 MB/s").run(&total).exits(1, "throughput fell by 60%");
    assert!(sandbox.run("new.perf.txt --baseline old.perf.txt --gate total").out.contains("--operations"));
    assert_eq!(
        sandbox.run(&format!("{GATE} --format json")).json()["comparison"]["tripped"],
        json!(["ops_per_sec"])
    );
    sandbox.edit("new_db_bench.txt", "readrandom", "fillseq").run(GATE).exits(1, "different benchmarks");
}

#[test]
fn lost_samples_count_into_the_cost() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", USUAL);
    let change =
        || sandbox.run(&format!("{GATE} --format json")).exits(3, "lost 10000 samples (33.3%)").json();
    sandbox.write("new.perf.txt", format!("# Total Lost Samples: 10000\n{}", rows("m.so", &USUAL)));
    assert_close(&change()["comparison"]["change_percent"], 50.0);

    write(&sandbox, "new", USUAL);
    let chunks = "Processed 2668 events and lost 1 chunks!\nreal 1.00\n";
    sandbox.write("new_db_bench.txt", format!("{chunks}Processed 30000 samples and lost 33.334%!\n"));
    assert_close(&change()["comparison"]["change_percent"], 50.0);
    sandbox.write("new_db_bench.txt", chunks).run(GATE).exits(1, "does not say how many");

    let lost = "service 5 1.000000: PERF_RECORD_LOST lost 42\n";
    let script = sandbox.read("stacks/service.script.txt") + lost;
    sandbox.write("script", script).run("script").warns("lost 42 samples (50.0%)");
}

#[test]
fn the_event_count_stands_in_for_a_samples_column() {
    let sandbox = Sandbox::new();
    let rows_of = |a: &str, b: &str| format!("    {a}%  t  m.so  [.] a\n    {b}%  t  m.so  [.] b\n");
    sandbox.write("old.perf.txt", header("8K", 4000) + &rows_of("75.00", "25.00"));
    sandbox.write("new.perf.txt", header("20K", 10_000) + &rows_of("90.00", "10.00"));
    let result = sandbox.run(&format!("{GATE} --format json")).exits(3, "").json();
    assert_eq!(
        (&result["comparison"]["cost_unit"], &result["comparison"]["change_percent"]),
        (&json!("events"), &json!(150.0))
    );
    let first = &result["changes"][0];
    assert_eq!(
        [&first["cost"], &first["samples"], &first["significant"]],
        [&json!(9000.0), &json!(null), &json!(true)]
    );
}

#[test]
fn events_are_compared_where_the_rates_differ() {
    let sandbox = Sandbox::new();
    sandbox.write("old.perf.txt", header("20K", 1_000_000) + &rows("m.so", &USUAL));
    sandbox.write("new.perf.txt", header("20K", 1_100_000) + &rows("m.so", &USUAL));
    assert_close(&sandbox.json(&format!("{GATE} --weight samples"))["comparison"]["change_percent"], 0.0);
    let weighed = sandbox.json(GATE);
    assert_close(&weighed["comparison"]["change_percent"], 10.0);
    assert_close(&weighed["changes"][0]["cost"], 440_000.0);
}

#[test]
fn a_report_that_lacks_rows_needs_its_header() {
    let sandbox = Sandbox::new();
    let cut = |samples: &[u64], kept| -> String {
        rows("m.so", samples).split_inclusive('\n').take(kept).collect()
    };
    sandbox.write("old.perf.txt", header("20K", 2_000_000) + &rows("m.so", &USUAL));
    sandbox.write("new.perf.txt", header("30K", 3_000_000) + &cut(&at_speed(USUAL, 150), 2));
    let result = sandbox.run(&format!("{GATE} --format json")).exits(3, "missing").json();
    assert_close(&result["comparison"]["change_percent"], 50.0);
    // The functions that were cut off did not get faster.
    assert_eq!(column(&result["changes"], "significant"), json!(vec![false; 6]));

    sandbox.write("new.perf.txt", cut(&USUAL, 2)).run(GATE).exits(1, "35.0% of its cost is missing");
    sandbox.write("new.perf.txt", cut(&[8000, 5000, 3000, 2000, 1940, 60], 5));
    sandbox.run(&format!("{GATE} --threshold 0.1")).succeeds();
}

#[test]
fn sums_of_varying_periods_are_judged_by_their_repeats() {
    let sandbox = Sandbox::new();
    for (side, hash) in [("old", 10), ("new", 40)] {
        for run in 0..3u64 {
            let stacks = [("parse", 80), ("sort", 50), ("copy", 30), ("hash", hash)].into_iter().zip(1u64..);
            let line = |((name, size), k): ((&str, u64), u64)| {
                format!("main;{name} {}\n", size * 100_000_000 + (run + k) % 3 * 10_000_019 + k * k)
            };
            sandbox.write(&format!("{side}{run}.folded"), stacks.map(line).collect::<String>());
        }
    }
    let gate = "--fail-on-regression --threshold 5";
    sandbox.run(&format!("new0.folded --baseline old0.folded {gate}")).warns("repeat the runs");
    let out = sandbox.run(&format!("'new*' --baseline 'old*' {gate}")).exits(3, "").out;
    assert!(out.starts_with("Regression: hash got slower, adding 17.6%"), "{out}");
}
