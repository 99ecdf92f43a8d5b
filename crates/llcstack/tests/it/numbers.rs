//! The arithmetic.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::database::{core, write_run};
use crate::support::{Run, Sandbox, assert_close, column, seeded};

fn roi(cores: &[[u64; 4]]) -> Sandbox {
    let sandbox = Sandbox::new();
    write_run(&sandbox, "r", &[("roi-begin", &[]), ("roi-end", cores)]);
    sandbox
}

#[test]
fn counters_are_unsigned_and_their_sums_do_not_overflow() {
    let large = [10u64.pow(11), 10u64.pow(19), 10u64.pow(19), 0];
    let window = &roi(&[large, large]).json("r")["windows"][0];
    assert_eq!((&window["total_ns"], &window["components"]), (&json!(100.0), &json!({"dram": 100.0})));
}

#[test]
fn a_negative_remainder_is_shown() {
    let sandbox = roi(&[core(1, 100, 130, 0), core(1, 100, 110, 0)]);
    assert_close(&sandbox.json("r")["windows"][0]["unaccounted_ns"], -20.0);
    assert!(sandbox.run("r").out.ends_with("unaccounted:             -20.00 |   -30.00    -10.00\n"));
}

#[test]
fn without_requests_there_is_no_latency() {
    let sandbox = roi(&[core(2, 10, 10, 0)]);
    assert_eq!(column(&sandbox.json("r")["windows"][0]["cores"], "total_ns"), json!([5.0, null]));
    assert!(
        sandbox
            .run("r")
            .warns("no latency, on core 1")
            .out
            .contains("Total time:                5.00 |     5.00      0.00\n")
    );
    sandbox.run("r --cores 0").quietly();
    assert_eq!(
        roi(&[]).run("r --format json").warns("no requests").json()["windows"][0]["total_ns"],
        Value::Null
    );
}

#[test]
fn an_idle_core_is_a_warning_only_where_it_is_shown() {
    let sandbox = roi(&[core(2, 10, 10, 0)]);
    write_run(&sandbox, "other", &[("roi-begin", &[]), ("roi-end", &[core(2, 10, 10, 0)])]);
    for view in [
        "l3-2mb --baseline r --format json",
        "l3-2mb --baseline r",
        "r l3-2mb --format table",
        "r l3-2mb --format svg",
        "l3-2mb --baseline 'oth*' --cores all",
        "r --summary",
        "r --fields requests",
        "'oth{name}' --cores 0 --format svg",
    ] {
        sandbox.run(&format!("{view} --strict")).quietly();
    }
    sandbox.run("l3-2mb --baseline r --format csv --strict").exits(1, "no latency, on core 1");
}

#[test]
fn cycles_follow_each_cores_frequency() {
    let window = &roi(&[core(1, 10, 10, 0), core(3, 30, 15, 0)]).json("r --unit cycles")["windows"][0];
    assert_eq!(column(&window["cores"], "total_cycles"), json!([20.0, 40.0]));
    assert_eq!(
        [&window["total_cycles"], &window["total_ns"], &window["components"]["dram"]],
        [35.0, 10.0, 20.0]
    );
}

#[test]
fn a_region_that_was_entered_several_times_is_summed() {
    let sandbox = Sandbox::new();
    let [a, b, c] = [[core(1, 10, 0, 0)], [core(5, 500, 0, 0)], [core(6, 530, 0, 0)]];
    let snapshots =
        [("roi-begin", &[][..]), ("roi-end", &a), ("roi-begin", &b), ("roi-end", &c), ("roi-begin", &c)];
    let total = |run: Run| run.json()["windows"][0]["total_ns"].clone();
    let run = |flags: &str| sandbox.run(&format!("r --cores none --format json {flags}"));
    write_run(&sandbox, "r", &snapshots[..4]);
    assert_eq!(total(run("").quietly()), 20.0);
    assert_eq!(total(run("--partial roi-begin:roi-end").warns("entered 2 times")), 10.0);
    assert!(sandbox.run("r --format table").out.contains("roi-begin to roi-end, 2 passes"));
    write_run(&sandbox, "r", &snapshots);
    run("").exits(1, "entered 3 times").exits(1, "--all-rois");
    assert_eq!(total(run("--all-rois").warns("has no roi-end")), 20.0);
}

#[test]
fn a_counter_that_falls_leaves_no_latency_even_if_other_cores_or_passes_make_up_for_it() {
    let sandbox = Sandbox::new();
    let [a, b] = [[core(4, 40, 40, 0); 2], [core(5, 30, 30, 0), core(8, 120, 120, 0)]];
    let c = [core(50, 900, 900, 0), b[1]];
    write_run(&sandbox, "r", &[("roi-begin", &a), ("roi-end", &b), ("roi-begin", &b), ("roi-end", &c)]);
    let result = sandbox.run("r --format json").warns("L3.uncore-totaltime falls").json();
    let window = &result["windows"][0];
    assert_eq!((&window["total_ns"], &window["components"]), (&Value::Null, &json!({"dram": null})));
    assert_eq!(
        (column(&window["cores"], "total_ns"), &window["requests"]),
        (json!([null, 20.0]), &json!(50))
    );
    assert!(
        sandbox
            .run("r")
            .warns("falls")
            .out
            .contains("Total time:                0.00 |     0.00     20.00\n")
    );
}

#[test]
fn too_many_windows_and_cores_are_refused_before_they_fill_the_memory() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..200).map(|n| format!("periodic-{n}")).collect();
    write_run(&sandbox, "r", &names.iter().map(|name| (name.as_str(), &[][..])).collect::<Vec<_>>());
    sandbox.edit("r/sim.cfg", "total_cores = 2", "total_cores = 65536");
    sandbox.shell("ulimit -v 1048576; llcstack r --series --format csv").exits(2, "limit of 6000000 values");
    let csv = sandbox.run("r --series --format csv --cores 65535").succeeds().out;
    assert_eq!(csv.lines().count(), 1 + 199 * 2);
}

#[test]
fn a_series_goes_by_written_order_and_has_its_tail() {
    let sandbox = Sandbox::new();
    let [a, b] = [[core(1, 10, 0, 0)], [core(3, 70, 0, 0)]];
    let snapshots = [
        ("periodic-0", &[][..]),
        ("roi-begin", &[]),
        ("periodic-9", &a),
        ("periodic-10", &a),
        ("roi-end", &b),
        ("stop", &b),
    ];
    write_run(&sandbox, "r", &snapshots);
    let windows = &sandbox.json("r --series")["windows"];
    assert_eq!(
        (column(windows, "to"), column(windows, "total_ns")),
        (json!(["periodic-9", "periodic-10", "roi-end"]), json!([10.0, null, 30.0]))
    );
    assert_eq!(
        column(&sandbox.json("r --series --partial roi-begin:periodic-10")["windows"], "from"),
        json!(["roi-begin", "periodic-9"])
    );
}

#[test]
fn a_series_covers_the_region_and_nothing_else() {
    let sandbox = Sandbox::new();
    let series = |names: &str| {
        write_run(&sandbox, "r", &names.split(' ').map(|name| (name, &[][..])).collect::<Vec<_>>());
        sandbox.run("r --series --format json")
    };
    for (names, expected) in [
        (
            "periodicins-1 roi-begin periodicins-2 roi-end periodicins-3",
            "roi-begin:periodicins-2 periodicins-2:roi-end",
        ),
        (
            "periodic-0 roi-begin roi-end periodic-0 roi-begin periodic-5 roi-end stop",
            "periodic-0:roi-end periodic-0:periodic-5 periodic-5:roi-end",
        ),
        ("periodic-0 roi-begin periodic-5 marker-1-1", "periodic-0:periodic-5"),
        ("start periodic-1 periodic-2 stop", "periodic-1:periodic-2 periodic-2:stop"),
    ] {
        let result = series(names).json();
        let extent = |window: &Value| ["from", "to"].map(|end| window[end].as_str().unwrap()).join(":");
        assert_eq!(
            result["windows"].as_array().unwrap().iter().map(extent).collect::<Vec<_>>().join(" "),
            expected
        );
    }
    series("periodicins-100 periodicins-200 roi-begin").exits(1, "too few periodic snapshots");
}

#[test]
fn a_baseline_gives_each_change_largest_first() {
    let sandbox = roi(&[core(1, 50, 10, 40)]);
    write_run(&sandbox, "old", &[("roi-begin", &[]), ("roi-end", &[core(2, 30, 30, 0)])]);
    let run = sandbox.run("r --baseline old --format json");
    assert!(
        run.out.contains(r#""total_ns":35.0,"unaccounted_ns":0.0,"components":{"noc":40.0,"dram":-5.0}"#),
        "{}",
        run.out
    );
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn components_and_remainder_add_up_to_the_total(cores in prop::collection::vec([1..1000u64, 0..1 << 40, 0..1 << 40, 0..1 << 40], 1..5)) {
        let window = roi(&cores).json("r")["windows"][0].clone();
        let [requests, total] = [0, 1].map(|metric| cores.iter().map(|core| core[metric] as f64).sum::<f64>());
        assert_close(&window["total_ns"], total / requests / 1e6);
        for stack in window["cores"].as_array().unwrap()[..cores.len()].iter().chain([&window]) {
            let parts = stack["components"].as_object().unwrap().values().chain([&stack["unaccounted_ns"]]);
            prop_assert!((parts.map(|part| part.as_f64().unwrap()).sum::<f64>() - stack["total_ns"].as_f64().unwrap()).abs() < 1e-6);
        }
    }
}
