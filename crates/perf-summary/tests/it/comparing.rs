//! `--baseline` and the gate.

use serde_json::json;

use crate::layouts::report;
use crate::support::{Sandbox, assert_close, column};

/// Writes `NAME.perf.txt` with these samples for functions `a`, `b` and `c`.
fn write(sandbox: &Sandbox, name: &str, samples: [u64; 3]) {
    let rows: Vec<_> = samples
        .into_iter()
        .zip(["a", "b", "c"])
        .map(|(samples, function)| (samples, "t", "m", function))
        .collect();
    sandbox.write(&format!("{name}.perf.txt"), report(&rows));
}

const GATE: &str = "new.perf.txt --baseline old.perf.txt --fail-on-regression";

#[test]
fn a_recorded_slowdown_trips_the_gate_and_names_its_cause() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("small-cache.perf.txt --baseline base.perf.txt --fail-on-regression --format json");
    let changes = run.exits(3, "").json()["changes"].as_array().unwrap().clone();
    assert!(changes.iter().any(|change| change["significant"] == true
        && change["function"].as_str().unwrap().starts_with("snappy::Decompress")));
    sandbox.run("small-cache.perf.txt --baseline base.perf.txt").quietly();
    sandbox.run("base.perf.txt --baseline small-cache.perf.txt --fail-on-regression").quietly();
}

#[test]
fn the_gate_takes_the_threshold_or_the_baselines_spread() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", [5000, 3000, 2000]);
    write(&sandbox, "new", [6250, 3750, 2500]);
    sandbox.run(GATE).exits(3, "no function stands out");
    sandbox.run(&format!("{GATE} --threshold 26")).quietly();
    write(&sandbox, "low", [4000, 2400, 1600]);
    write(&sandbox, "high", [6000, 3600, 2400]);
    let comparison =
        &sandbox.json(&format!("{GATE} --baseline low.perf.txt --baseline high.perf.txt"))["comparison"];
    assert_close(&comparison["change_percent"], 25.0);
    assert_close(&comparison["limit_percent"], 40.0);
}

#[test]
fn a_handful_of_samples_proves_nothing() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", [5, 3, 2]);
    write(&sandbox, "new", [9, 3, 2]);
    sandbox.run(GATE).warns("too few samples");
}

#[test]
fn only_a_change_beyond_the_drift_is_significant() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", [9000, 600, 400]);
    for (samples, expected) in [([18000, 1200, 800], [false; 3]), ([18000, 660, 440], [true, false, false])] {
        write(&sandbox, "new", samples);
        let changes = &sandbox.json("new.perf.txt --baseline old.perf.txt")["changes"];
        assert_eq!(
            (column(changes, "function"), column(changes, "significant")),
            (json!(["a", "b", "c"]), json!(expected))
        );
    }
}

#[test]
fn twice_the_work_is_not_twice_the_cost() {
    let sandbox = Sandbox::new();
    for (name, factor) in [("old", 1), ("new", 2)] {
        write(&sandbox, name, [5000, 3000, 2000].map(|samples| samples * factor));
        let result = format!("fill : 1.0 micros/op 9 ops/sec 1.0 seconds {} operations;\n", 1000 * factor);
        sandbox.write(&format!("{name}_db_bench.txt"), result);
    }
    let comparison = &sandbox.json(GATE)["comparison"];
    assert_eq!((&comparison["cost_unit"], &comparison["cost"]), (&json!("samples_per_op"), &json!(10.0)));
    sandbox.shell("rm old_db_bench.txt").succeeds();
    sandbox.run(GATE).exits(3, "cost is plain samples");
}

#[test]
fn addresses_and_jit_threads_are_merged() {
    let sandbox = Sandbox::new();
    sandbox.write("old", report(&[(5, "t", "[JIT] tid 1", "0x01"), (5, "t", "[JIT] tid 1", "0x02")]));
    sandbox.write("new", report(&[(12, "t", "[JIT] tid 2", "0x03")]));
    let csv = sandbox.run("new --baseline old --format csv").out;
    assert_eq!(
        csv.lines().skip(1).collect::<Vec<_>>(),
        ["new,[JIT],[unresolved],10.0,12,samples,10.0,12.0,false,,,,,,"]
    );
}

#[test]
fn reports_that_do_not_compare_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("layouts/plain.txt --baseline layouts/no-samples.txt").exits(1, "perf report -n");
    sandbox.edit("layouts/period.txt", "cpu-clock", "page-faults");
    sandbox.run("layouts/plain.txt --baseline layouts/period.txt").exits(1, "different events");
    sandbox.run("layouts/plain.txt --baseline base.perf.txt").exits(1, "different rates");
}

#[test]
fn standard_input_serves_one_input_only() {
    Sandbox::new().run("- --baseline -").exits(2, "only one input");
}
