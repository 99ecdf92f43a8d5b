//! `--fields`, `--metric` and `--show-counters`.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::database::{add_counter, core, write_run};
use crate::support::{Sandbox, assert_close, column};
use crate::views::words;

pub const ALL: &str =
    "latency,requests,time,instructions,cycles,ipc,branch-mpki,l1i-mpki,l1d-mpki,l2-mpki,l3-mpki";
const TIMED: &str = "performance_model.instruction_count";
const MICROSECOND: i64 = 1_000_000_000;

/// A run of a microsecond on cores of 2 and 4 GHz, with these counters at `roi-end`.
fn run_with(counters: &[(&str, &[i64])]) -> (Sandbox, Connection) {
    let sandbox = Sandbox::new();
    let database = write_run(
        &sandbox,
        "r",
        &[("roi-begin", &[]), ("roi-end", &[core(1, 10, 10, 0), core(3, 90, 90, 0)])],
    );
    add_counter(&database, "barrier.global_time", 2, &[MICROSECOND]);
    for (name, values) in counters {
        add_counter(&database, name, 2, values);
    }
    (sandbox, database)
}

fn fields(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.run(&format!("r {flags} --format json")).quietly().json()["windows"][0]["fields"].clone()
}

#[test]
fn each_core_has_the_values_of_sim_out() {
    let sandbox = Sandbox::new();
    let sim_out = sandbox.read("sweep/hash/2mb/expected-sim.out");
    let rows = |label: &str| -> Vec<Vec<&str>> {
        let rows = sim_out.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
        rows.filter(|cells| cells[0] == label).map(|cells| cells[1..].to_vec()).collect()
    };
    let whole = [
        ("instructions", "Instructions", 0),
        ("cycles", "Cycles", 0),
        ("time", "Time (ns)", 0),
        ("ipc", "IPC", 2),
    ];
    let whole = whole.map(|(field, label, decimals)| (field, rows(label).remove(0), decimals));
    let mpki = ["branch-mpki", "l1i-mpki", "l1d-mpki", "l2-mpki", "l3-mpki"].into_iter().zip(rows("mpki"));
    let cores = &sandbox.json(&format!("sweep/hash/2mb --fields {ALL}"))["windows"][0]["cores"];
    let expected: Vec<_> = whole.into_iter().chain(mpki.map(|(field, row)| (field, row, 2))).collect();
    assert_eq!(expected.len(), 9);
    for (field, row, decimals) in expected {
        let ours =
            [0, 1].map(|core| format!("{:.decimals$}", cores[core]["fields"][field].as_f64().unwrap()));
        assert_eq!(ours[..], row, "{field}");
    }
}

#[test]
fn over_all_cores_counts_and_ipc_are_summed_and_mpki_comes_from_the_sums() {
    let (sandbox, _) = run_with(&[(TIMED, &[1000, 3000]), ("branch_predictor.num-incorrect", &[10, 6])]);
    let all = fields(&sandbox, "--fields requests,time,instructions,cycles,ipc,branch-mpki");
    for (field, expected) in [
        ("requests", 4.0),
        ("time", 1000.0),
        ("instructions", 4000.0),
        ("cycles", 6000.0),
        ("ipc", 0.5 + 0.75),
        ("branch-mpki", 4.0),
    ] {
        assert_close(&all[field], expected);
    }
}

#[test]
fn upgrades_are_no_misses_where_the_run_tells_them_apart() {
    let (sandbox, database) =
        run_with(&[(TIMED, &[500, 500]), ("L2.load-misses", &[10]), ("L2.store-misses", &[7])]);
    assert_eq!(fields(&sandbox, "--fields l2-mpki"), json!({"l2-mpki": 17}));
    add_counter(&database, "L2.store-misses-I", 2, &[]);
    assert_eq!(fields(&sandbox, "--fields l2-mpki"), json!({"l2-mpki": 10}));
}

#[test]
fn only_a_cache_only_run_takes_the_cores_own_count_of_instructions() {
    let (sandbox, database) = run_with(&[(TIMED, &[]), ("core.instructions", &[70, 30])]);
    assert_eq!(fields(&sandbox, "--fields instructions"), json!({"instructions": 100}));
    add_counter(&database, TIMED, 2, &[72]);
    let cores = &sandbox.json("r --fields instructions")["windows"][0]["cores"];
    assert_eq!(column(&column(cores, "fields"), "instructions"), json!([72, 0]));
}

#[test]
fn fields_need_no_uncore_statistics() {
    let (sandbox, database) = run_with(&[(TIMED, &[1000, 1000])]);
    database.execute("DELETE FROM names WHERE metricname LIKE 'uncore-%'", ()).unwrap();
    assert_close(&fields(&sandbox, "--fields ipc")["ipc"], 0.75);
    let run = sandbox
        .run("r --fields latency,instructions --format json")
        .warns("no uncore statistics, so no latency");
    assert_eq!(run.json()["windows"][0]["fields"], json!({"latency": null, "instructions": 2000}));
    for format in ["table", "csv", "svg", "latex"] {
        sandbox.run(&format!("r --fields latency,ipc --baseline r --format {format}")).succeeds();
    }
    sandbox.run("r").exits(1, "--fields ipc");
}

#[test]
fn fields_follow_the_window() {
    let sandbox = Sandbox::new();
    let names = ["periodic-0", "roi-begin", "periodic-1", "roi-end", "roi-begin", "roi-end"];
    let database = write_run(&sandbox, "r", &names.map(|name| (name, &[][..])));
    for (snapshot, (us, instructions)) in
        (1..).zip([(1, 0), (1, 0), (2, 500), (4, 2500), (10, 9000), (11, 9500)])
    {
        add_counter(&database, "barrier.global_time", snapshot, &[us * MICROSECOND]);
        add_counter(&database, TIMED, snapshot, &[instructions]);
    }
    assert_eq!(
        fields(&sandbox, "--all-rois --fields time,instructions"),
        json!({"time": 4000, "instructions": 3000})
    );
    let windows = &sandbox.json("r --series --fields ipc")["windows"];
    assert_close(&windows[0]["fields"]["ipc"], 0.25);
    assert_close(&windows[1]["fields"]["ipc"], 0.5);
}

#[test]
fn a_value_that_cannot_be_known_has_its_reason() {
    let (sandbox, _) = run_with(&[(TIMED, &[1000]), ("branch_predictor.num-incorrect", &[5])]);
    let run = sandbox
        .run("r --fields branch-mpki,l3-mpki --metric 'x={time}/0' --metric 'y={l3-mpki}+1' --format json");
    let run = run
        .warns("no instructions, so no branch-mpki, on core 1")
        .warns("no counter L3.load-misses, so no l3-mpki, y");
    let window = &run.warns("a division by zero in roi-begin:roi-end, so no x").json()["windows"][0];
    assert_eq!(window["fields"], json!({"branch-mpki": 5, "l3-mpki": null, "x": null, "y": null}));
    assert_eq!(window["cores"][1]["fields"]["branch-mpki"], Value::Null);
}

#[test]
fn metrics_combine_counters_fields_and_earlier_metrics() {
    let (sandbox, _) = run_with(&[("L3.loads", &[30, 10]), ("L3.load-misses", &[6, 4])]);
    let flags = "--fields twice,L3.loads --metric 'rate=100*{L3.load-misses}/{L3.loads}' --metric 'twice=2*{rate}+{latency}'";
    let run = sandbox.run(&format!("r {flags} --cores 1 --format csv")).quietly();
    let ends: Vec<&str> = run.out.lines().map(|line| line.splitn(7, ',').last().unwrap()).collect();
    assert_eq!(
        ends,
        [
            "core,field,unit,value",
            "all,twice,,75",
            "all,L3.loads,,40",
            "all,rate,,25",
            "1,twice,,110",
            "1,L3.loads,,10",
            "1,rate,,40"
        ]
    );
    assert!(words(&sandbox.run(&format!("r {flags}")).quietly().out).contains(&"rate 25 20 40".to_owned()));
    sandbox.run("r --metric 'a={b}' --metric b=1").exits(2, "must be defined before it");
    sandbox.run("r --metric ipc=1").exits(2, "that name exists");
}

#[test]
fn a_core_whose_frequency_was_changed_has_no_cycles_from_then_on() {
    let (sandbox, database) =
        run_with(&[(TIMED, &[1000, 1000]), ("performance_model.cpiSyncDvfsTransition", &[5])]);
    let by_core = |sandbox: &Sandbox| {
        let run = sandbox.run("r --fields cycles,ipc,latency,instructions --unit cycles --format json");
        let window = run.warns("changed by DVFS").json()["windows"][0].clone();
        assert_eq!(
            window["fields"],
            json!({"cycles": null, "ipc": null, "latency": null, "instructions": 2000})
        );
        assert_eq!(window["total_ns"], 25.0);
        column(&column(&window["cores"], "fields"), "ipc")
    };
    assert_eq!(by_core(&sandbox), json!([null, 0.25]));
    // A change before the window counts too, and so does one of another core on the same clock.
    add_counter(&database, "performance_model.cpiSyncDvfsTransition", 1, &[5]);
    assert_eq!(by_core(&sandbox), json!([null, 0.25]));
    sandbox.edit("r/sim.cfg", "[general]", "[dvfs/simple]\ncores_per_socket = 2\n[general]");
    assert_eq!(by_core(&sandbox), json!([null, null]));
    sandbox.run("r").quietly();
}

#[test]
fn a_counter_that_falls_has_no_value_and_spoils_no_other() {
    let (sandbox, database) = run_with(&[("a.reset", &[3, 20]), ("a.below-zero", &[-5, 1])]);
    add_counter(&database, "a.reset", 1, &[4, 0]);
    let run =
        sandbox.run("r --fields latency,a.reset,a.below-zero --metric 'twice=2*{a.reset}' --format json");
    let window = &run.warns("a.reset falls in roi-begin:roi-end, so no a.reset, twice").json()["windows"][0];
    assert_eq!(
        window["fields"],
        json!({"latency": 25, "a.reset": null, "a.below-zero": null, "twice": null})
    );
    assert_eq!(
        window["cores"][1]["fields"],
        json!({"latency": 30, "a.reset": 20, "a.below-zero": 1, "twice": 40})
    );
}

#[test]
fn counters_of_threads_belong_to_no_core() {
    let (sandbox, _) = run_with(&[("thread.instruction_count", &[1, 2, 4])]);
    let window = &sandbox.json("r --fields thread.instruction_count --unit cycles")["windows"][0];
    assert_eq!(
        (column(&window["cores"], "core"), &window["fields"]["thread.instruction_count"]),
        (json!([0, 1]), &json!(7))
    );
    assert_eq!(window["cores"][0]["fields"]["thread.instruction_count"], Value::Null);
}

#[test]
fn an_unknown_name_is_a_usage_error_that_suggests_the_nearest() {
    let sandbox = Sandbox::new();
    for (typed, meant) in [
        ("L3.load-miss", "L3.load-misses"),
        ("IPC", "ipc"),
        ("l2mpki", "l2-mpki"),
        ("num-incorrect", "branch_predictor.num-incorrect"),
    ] {
        let run =
            sandbox.run(&format!("'sweep/*/*' --fields {typed}")).exits(2, &format!("did you mean {meant}?"));
        assert_eq!(run.err.lines().count(), 1);
    }
    sandbox.run("listing --metric 'x={L3.lods}'").exits(2, "L3.loads");
    sandbox.run("l3-2mb listing --fields L3.loads").warns("l3-2mb: no counter L3.loads");
}

#[test]
fn the_names_are_listed_even_for_a_run_that_has_only_begun() {
    let sandbox = Sandbox::new();
    write_run(&sandbox, "r", &[("start", &[])]);
    let names = sandbox.json("r --show-counters");
    assert_eq!(names["fields"], json!(ALL.split(',').collect::<Vec<_>>()));
    assert_eq!(
        (&names["counters"][0], &names["counters"][4]),
        (&json!("L2.uncore-time-other"), &json!("L3.uncore-totaltime"))
    );
    let listed = sandbox.run("listing --show-counters").quietly().out;
    assert!(listed.contains("\nL3.load-misses\n") && !listed.contains("corefreq"), "{listed}");
}
