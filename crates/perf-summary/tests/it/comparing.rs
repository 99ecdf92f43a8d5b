//! `--baseline` and the gate.

use serde_json::json;

use crate::layouts::report;
use crate::support::{Sandbox, assert_close, column};

/// The samples of functions `a`, `b`, `c` and so on.
pub const USUAL: [u64; 6] = [8000, 5000, 3000, 2000, 1200, 800];
pub const GATE: &str = "new.perf.txt --baseline old.perf.txt --fail-on-regression";
/// One run a side never earns a pass of the total.
pub const ONE_RUN: &str = "one run on a side cannot rule out";

pub fn rows(module: &str, samples: &[u64]) -> String {
    let names = ["a", "b", "c", "d", "e", "f"];
    report(
        &samples
            .iter()
            .zip(names)
            .map(|(&samples, function)| (samples, "t", module, function))
            .collect::<Vec<_>>(),
    )
}

/// Writes `NAME.perf.txt`.
pub fn write<const N: usize>(sandbox: &Sandbox, name: &str, samples: [u64; N]) {
    sandbox.write(&format!("{name}.perf.txt"), rows("m.so", &samples));
}

/// On a machine that takes `percent` of the usual time.
pub fn at_speed(samples: [u64; 6], percent: u64) -> [u64; 6] {
    samples.map(|count| count * percent / 100)
}

#[test]
fn a_recorded_slowdown_trips_the_gate_and_names_its_cause() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("small-cache.perf.txt --baseline base.perf.txt --fail-on-regression --format json");
    let changes = run.exits(3, "").json()["changes"].as_array().unwrap().clone();
    assert!(changes.iter().any(|change| change["significant"] == true
        && change["function"].as_str().unwrap().starts_with("snappy::Decompress")));
    sandbox.run("small-cache.perf.txt --baseline base.perf.txt").quietly();
    sandbox.run("base.perf.txt --baseline small-cache.perf.txt --fail-on-regression").warns(ONE_RUN);
}

#[test]
fn the_gate_takes_the_threshold_or_the_baselines_spread() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", [5000, 3000, 2000]);
    write(&sandbox, "new", [6250, 3750, 2500]);
    assert!(sandbox.run(GATE).exits(3, "").out.contains("the machine itself may have been slower"));
    sandbox.run(&format!("{GATE} --threshold 26")).warns(ONE_RUN);
    sandbox.run(&format!("{GATE} --threshold 26 --strict")).exits(1, ONE_RUN);
    sandbox.run(&format!("{GATE} --gate functions --threshold 25")).quietly();
    write(&sandbox, "low", [4000, 2400, 1600]);
    write(&sandbox, "high", [6000, 3600, 2400]);
    let comparison =
        &sandbox.json(&format!("{GATE} --baseline low.perf.txt --baseline high.perf.txt"))["comparison"];
    assert_close(&comparison["change_percent"], 25.0);
    assert_eq!(
        (&comparison["limit_percent"], &comparison["verdict"]),
        (&json!(20.0), &json!("inconclusive"))
    );
}

#[test]
fn a_handful_of_samples_proves_nothing() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", [5, 3, 2]);
    write(&sandbox, "new", [9, 3, 2]);
    sandbox.run(GATE).warns("too few samples");
    write(&sandbox, "new", [15, 3, 2]);
    sandbox.run(GATE).exits(1, "too few samples");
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
fn a_small_slowdown_is_measured_on_a_machine_of_any_speed() {
    let sandbox = Sandbox::new();
    for (run, (before, after)) in
        [(100, 150), (180, 90), (120, 100), (90, 200), (140, 130)].into_iter().enumerate()
    {
        write(&sandbox, &format!("old{run}"), at_speed(USUAL, before));
        write(&sandbox, &format!("same{run}"), at_speed(USUAL, after));
        write(&sandbox, &format!("new{run}"), at_speed([8000, 5000, 3000, 2000, 1200, 1300], after));
    }
    let gate = |side: &str| {
        sandbox.run(&format!("'{side}*' --baseline 'old*' --fail-on-regression --threshold 2 --format json"))
    };
    let result = gate("new").exits(3, "").json();
    // 500 samples more in 20,000.
    assert_close(&result["comparison"]["functions_change_percent"], 2.5);
    assert_eq!(result["comparison"]["tripped"], json!(["functions"]));
    let marked = result["changes"].as_array().unwrap().iter().filter(|change| change["significant"] == true);
    assert_eq!(marked.map(|change| &change["function"]).collect::<Vec<_>>(), ["f"]);
    assert_eq!(gate("same").succeeds().json()["comparison"]["functions_change_percent"], 0.0);

    let text = sandbox.run("'new*' --baseline 'old*' --threshold 2 --format markdown").out;
    assert!(text.starts_with("Regression: f got slower, adding 2.5% of the run's cost.\n"), "{text}");
    let (shown, folded) = text.split_once("<details>").unwrap();
    assert!(shown.lines().count() < 15 && folded.contains("new4.perf.txt"), "{text}");
    let text = sandbox.run("'same*' --baseline 'old*'").out;
    assert!(text.starts_with("Inconclusive: no function stands out. Not settled: total +6.3%"), "{text}");
    assert!(text.contains("cannot be ruled out"), "{text}");
}

#[test]
fn work_that_moves_to_another_function_is_no_regression() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", USUAL);
    write(&sandbox, "new", [8000, 5000, 3000, 200, 1200, 2600]);
    let result = sandbox.json(&format!("{GATE} --threshold 1"));
    assert_eq!(column(&result["changes"], "significant"), json!([true, true, false, false, false, false]));
    assert_close(&result["comparison"]["functions_change_percent"], 0.0);
    let text = sandbox.run("new.perf.txt --baseline old.perf.txt").out;
    assert!(text.contains("cost moved from d to f"), "{text}");
}

#[test]
fn inlining_moves_cost_and_trips_nothing() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", USUAL);
    write(&sandbox, "new", [9210, 5000, 3000, 2000, 0, 800]);
    sandbox.shell("sed -i '/ e$/d' new.perf.txt").quietly();
    for (sides, moved) in [
        ("new.perf.txt --baseline old.perf.txt", "e to a"),
        ("old.perf.txt --baseline new.perf.txt", "a to e"),
    ] {
        let text = sandbox.run(&format!("{sides} --fail-on-regression --threshold 2")).succeeds().out;
        assert!(text.starts_with(&format!("Inconclusive: cost may have moved from {moved}")), "{text}");
    }
}

#[test]
fn one_function_cannot_show_the_machines_speed() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", [1000]);
    write(&sandbox, "new", [2000]);
    sandbox.run(&format!("{GATE} --gate functions")).warns("too few functions");
    write(&sandbox, "old", [3000, 1000]);
    write(&sandbox, "new", [9000, 1000]);
    assert_eq!(
        column(&sandbox.run(&format!("{GATE} --format json")).json()["changes"], "significant"),
        json!([true, false])
    );
}

#[test]
fn a_renamed_module_is_matched_unasked() {
    let sandbox = Sandbox::new();
    let slower = at_speed([8000, 5000, 3000, 2000, 1200, 5800], 50);
    for (old, new, shown) in [
        ("app-old", "app-new", "app-new"),
        ("jitted-12-7.so", "jitted-99-8.so", "[JIT]"),
        ("perf-12.map", "perf-99.map", "[JIT]"),
    ] {
        sandbox.write("old.perf.txt", rows(old, &USUAL)).write("new.perf.txt", rows(new, &slower));
        let result = sandbox.run(&format!("{GATE} --format json")).exits(3, "").json();
        assert_close(&result["comparison"]["functions_change_percent"], 25.0);
        assert_eq!(column(&result["changes"], "module"), json!(vec![shown; 6]));
    }
}

#[test]
fn modules_that_share_no_function_or_stand_side_by_side_stay_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("old", report(&[(50, "t", "app", "f"), (30, "t", "libz.so", "deflate")]));
    sandbox.write(
        "new",
        report(&[(50, "t", "app", "f"), (40, "t", "libzstd.so", "pack"), (9, "t", "plug.so", "f")]),
    );
    let modules = column(&sandbox.json("new --baseline old")["changes"], "module");
    assert_eq!(modules, json!(["libzstd.so", "libz.so", "plug.so", "app"]));
}

#[test]
fn one_event_has_many_spellings() {
    let sandbox = Sandbox::new();
    let compare = |old: &str, new: &str| {
        let text = |event| format!("# Samples: 20K of event '{event}'\n{}", rows("m.so", &USUAL));
        sandbox.write("old.perf.txt", text(old)).write("new.perf.txt", text(new)).run(GATE)
    };
    for (old, new) in [
        ("cycles:P", "cpu/cycles/P"),
        ("cycles:ppp", "cpu/cycles/PH"),
        ("cycles", "cpu/cycles/"),
        ("cycles:uP", "cpu/cycles/Pu"),
    ] {
        compare(old, new).warns(ONE_RUN);
    }
    for (old, new) in [("cycles:P", "cycles:uP"), ("cpu_atom/cycles/P", "cpu_core/cycles/P"), ("a:b", "a:c")]
    {
        compare(old, new).exits(1, "different events");
    }
}

#[test]
fn addresses_and_jit_threads_are_merged() {
    let sandbox = Sandbox::new();
    sandbox.write("old", report(&[(5, "t", "[JIT] tid 1", "0x01"), (5, "t", "[JIT] tid 1", "0x02")]));
    sandbox.write("new", report(&[(12, "t", "[JIT] tid 2", "0x03")]));
    let csv = sandbox.run("new --baseline old --format csv").out;
    assert_eq!(
        csv.lines().skip(1).collect::<Vec<_>>(),
        ["new,[JIT],[unresolved],10.0,12,samples,10.0,12.0,false,,,,,,,0.0"]
    );
}

#[test]
fn reports_that_do_not_compare_are_refused() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("grep % layouts/no-samples.txt | perf-summary layouts/plain.txt --baseline -")
        .exits(1, "perf report -n");
    sandbox.edit("layouts/period.txt", "cpu-clock", "page-faults");
    sandbox.run("layouts/plain.txt --baseline layouts/period.txt").exits(1, "different events");
    sandbox.run("layouts/plain.txt --baseline base.perf.txt --weight samples").exits(1, "different rates");
}

#[test]
fn standard_input_serves_one_input_only() {
    Sandbox::new().run("- --baseline -").exits(2, "only one input");
}
