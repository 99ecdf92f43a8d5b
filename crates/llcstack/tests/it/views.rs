//! Folders named one by one, and the formats.

use serde_json::json;

use crate::database::{add_counter, core, write_run};
use crate::support::{Sandbox, column};
use crate::sweeps::{GRID, grid};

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
        json!({"dir": "l3-2mb", "snapshot": "periodic-10000000000", "time_ns": 20000.0, "params": {}})
    );
}

#[test]
fn every_comparison_shows_requests_and_time() {
    let sandbox = Sandbox::new();
    for (dir, requests, ns) in [("old", 400, 3125), ("new", 4, 1250)] {
        let database =
            write_run(&sandbox, dir, &[("roi-begin", &[]), ("roi-end", &[core(requests, 800, 800, 0)])]);
        add_counter(&database, "barrier.global_time", 2, &[ns * 1_000_000]);
    }
    let output = |format: &str| {
        sandbox.run(&format!("new --baseline old --cores none --format {format}")).quietly().out
    };
    let rows = words(&output("table"));
    assert!(
        rows.contains(&"requests 400 4 -99.0".to_owned())
            && rows.contains(&"time 3.125 µs 1.250 µs -60.0".to_owned()),
        "{rows:?}"
    );
    let csv = output("csv");
    assert!(
        csv.contains(",change_ns,baseline_requests,time_ns,baseline_time_ns\n")
            && csv.contains(",198.0,400,1250.0,3125.0\n"),
        "{csv}"
    );
    let change = &sandbox.json("new --baseline old")["windows"][0]["change"];
    assert_eq!(change["fields"], json!({"latency": 198, "requests": -396, "time": -1875}));
    assert!(output("svg").contains("400 req., 3.125 µs"));
}

#[test]
fn a_baseline_among_the_runs_is_not_compared_with_itself() {
    let sandbox = Sandbox::new();
    let alone = sandbox.run("l3-8mb --baseline l3-2mb").quietly().out;
    assert_eq!(sandbox.run("l3-2mb l3-8mb --baseline l3-2mb").quietly().out, alone);
}

#[test]
fn a_table_keeps_a_small_latency() {
    let sandbox = Sandbox::new();
    write_run(&sandbox, "r", &[("roi-begin", &[]), ("roi-end", &[core(100_000, 1_000_042, 1_000_000, 42)])]);
    assert!(
        words(&sandbox.run("r --format table --cores none").quietly().out)
            .contains(&"noc 0.0 0.00042".to_owned())
    );
}

#[test]
fn runs_are_read_where_no_thread_can_be_started() {
    let sandbox = Sandbox::new();
    // No thread gets a stack of this size. Unlike `ulimit -u`, that binds root too.
    let run = sandbox.shell("RUST_MIN_STACK=1000000000000000 llcstack l3-2mb l3-8mb").quietly();
    assert_eq!(run.out, sandbox.run("l3-2mb l3-8mb").out);
}

#[test]
fn the_originals_option_keeps_its_abbreviations() {
    let sandbox = Sandbox::new();
    for option in ["--p", "--pa", "--part"] {
        let out = sandbox.run(&format!("l3-2mb {option} start:stop")).quietly().out;
        assert_eq!(out, sandbox.read("l3-2mb/expected-start-stop.txt"));
    }
}

#[test]
fn a_view_lays_out_what_is_kept_and_reads_nothing_else() {
    let sandbox = grid();
    let job = format!("{GRID} --rows bench --columns ws --show speedup --decimals 3 --format csv");
    let csv = sandbox.run(&job).quietly().out;
    assert_eq!(csv, "bench,016,128\ngcc,1.000,0.500\nmcf,1.000,0.125\ngeomean,1.000,0.250\n");
    sandbox.write("gcc/gcc.ws128/sim.stats.sqlite3", "");
    let csv = sandbox.run(&format!("{job} --where bench!=gcc --where ws=128")).quietly().out;
    assert_eq!(csv, "bench,128\nmcf,0.125\n");
    assert_eq!(
        column(&sandbox.json("l3-2mb l3-8mb --where dir=l3-8mb")["windows"], "dir"),
        json!(["l3-8mb"])
    );
    sandbox.run("l3-2mb --series --where size=2").exits(2, "size");
    sandbox.run("l3-2mb --series --rows field").exits(2, "a series or a list has none");
}

#[test]
fn chosen_cores_are_a_key_of_a_view() {
    let sandbox = Sandbox::new();
    write_run(&sandbox, "old", &[("roi-begin", &[]), ("roi-end", &[core(1, 10, 0, 0), core(1, 80, 0, 0)])]);
    write_run(&sandbox, "new", &[("roi-begin", &[]), ("roi-end", &[core(1, 20, 0, 0), core(1, 20, 0, 0)])]);
    let run =
        sandbox.run("new --baseline old --cores all --rows core --show ratio --decimals 2 --format csv");
    assert_eq!(run.quietly().out, "core,latency\n0,2.00\n1,0.25\n");
}

#[test]
fn a_metric_may_use_a_parameter_that_is_a_number() {
    let sandbox = grid();
    let result = sandbox
        .run(&format!("{GRID} --metric 'each={{latency}}/{{ws}}' --fields each --format json"))
        .quietly()
        .json();
    assert_eq!(column(&result["summary"], "mean"), json!([0.625, 0.15625, 2.5, 2.5]));
    assert_eq!(column(&result["summary"], "change_percent"), json!([0.0, -75.0, 0.0, 0.0]));
    sandbox.run(&format!("{GRID} --metric 'x={{bench}}'")).warns("the parameter bench is no number");
    sandbox.run(&format!("{GRID} --metric 'x={{size}}'")).exits(2, "unknown field 'size'");
}

/// The lines of a table, with single spaces between the cells.
pub fn words(table: &str) -> Vec<String> {
    table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
