//! Sweeps and formats.

use serde_json::json;

use crate::database::{core, write_run};
use crate::support::{Sandbox, column};

#[test]
fn a_sweep_keeps_its_order_and_goes_on_past_a_broken_run() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("l3-8mb/ gone ./l3-2mb --format json --config perf_model/l3_cache/cache_size");
    let windows = &run.warns("gone/sim.cfg").json()["windows"];
    assert_eq!(column(windows, "dir"), json!(["l3-8mb/", "./l3-2mb"]));
    assert_eq!(column(&column(windows, "config"), "perf_model/l3_cache/cache_size"), json!([8192, 2048]));
    sandbox.run("gone lost").exits(1, "none of the 2 runs");
    let both = format!(
        "==> l3-8mb <==\n{}\n==> l3-2mb <==\n{}",
        sandbox.read("l3-8mb/expected.txt"),
        sandbox.read("l3-2mb/expected.txt")
    );
    assert_eq!(sandbox.run("l3-8mb l3-2mb").quietly().out, both);
}

#[test]
fn settings_are_unquoted_and_listed_by_core() {
    let sandbox = Sandbox::new();
    sandbox.edit("l3-2mb/sim.cfg", "\"lru\"", r#""50% \"a\" #b" # comment"#);
    let flags =
        "--config perf_model/core/frequency --config perf_model/l3_cache/replacement_policy --config no/such";
    let config = &sandbox.run(&format!("l3-2mb {flags} --format json")).warns("no setting no/such").json()["windows"]
        [0]["config"];
    assert_eq!(
        *config,
        json!({"perf_model/core/frequency": "2.66,2", "perf_model/l3_cache/replacement_policy": "50% \"a\" #b", "no/such": null})
    );
}

#[test]
fn csv_has_a_row_for_each_part() {
    let sandbox = Sandbox::new();
    write_run(&sandbox, "=r", &[("roi-begin", &[]), ("roi-end", &[core(2, 20, 15, 0)])]);
    let expected = "dir,general/total_cores,from,to,from_time_ns,to_time_ns,llc,core,requests,total_ns,component,latency_ns,share_percent\n\
                    '=r,2,roi-begin,roi-end,,,L3,all,2,10.0,dram,7.5,75.0\n'=r,2,roi-begin,roi-end,,,L3,all,2,10.0,unaccounted,2.5,25.0\n";
    assert_eq!(
        sandbox.run("=r --format csv --cores none --config general/total_cores").quietly().out,
        expected
    );
}

#[test]
fn the_list_has_simulated_times() {
    let snapshots = &Sandbox::new().json("l3-2mb --list")["snapshots"];
    assert_eq!(
        snapshots[3],
        json!({"dir": "l3-2mb", "snapshot": "periodic-10000000000", "time_ns": 20000.0})
    );
}

#[test]
fn the_chart_has_a_bar_for_each_core_run_or_window() {
    let sandbox = Sandbox::new();
    for (args, label) in
        [("l3-2mb", "Core"), ("l3-2mb l3-8mb", "l3-8mb"), ("l3-2mb --series", "simulated µs")]
    {
        let svg = sandbox.run(&format!("{args} --format svg")).succeeds().out;
        assert!([label, "dram-queue", "(ns)"].iter().all(|text| svg.contains(text)), "{args}");
    }
}
