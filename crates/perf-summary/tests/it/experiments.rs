//! Repeats, workloads, and the fields of the summary.

use serde_json::json;

use crate::comparing::{USUAL, at_speed, write};
use crate::support::{Sandbox, assert_close, column};

const REPEATS: &str = "'new*.perf.txt' --baseline 'old*.perf.txt' --fail-on-regression";
const SWEEP: &str = "'after/{workload}-*.perf.txt' --baseline 'before/{workload}-*.perf.txt'";

fn repeats(sandbox: &Sandbox, name: &str, samples: [u64; 6], speeds: &[u64]) {
    for (run, &speed) in speeds.iter().enumerate() {
        write(sandbox, &format!("{name}{run}"), at_speed(samples, speed));
    }
}

/// `read` gets 44% dearer in one function, and `fill` stays.
fn sweep() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["before/fill-", "before/read-", "after/fill-"] {
        repeats(&sandbox, name, USUAL, &[99, 100, 101]);
    }
    repeats(&sandbox, "after/read-", [8000, 5000, 3000, 10_800, 1200, 800], &[99, 100, 101]);
    sandbox
}

#[test]
fn with_repeats_the_total_must_pass_welchs_test() {
    let sandbox = Sandbox::new();
    repeats(&sandbox, "old", USUAL, &[90, 100, 110]);
    repeats(&sandbox, "new", USUAL, &[110, 130, 150]);
    sandbox.run(REPEATS).warns("inconclusive: total +30.0%");
    repeats(&sandbox, "old", USUAL, &[99, 100, 101]);
    repeats(&sandbox, "new", USUAL, &[129, 130, 131]);
    assert!(
        sandbox.run(REPEATS).exits(3, "").out.starts_with("Regression: the total cost rose by 30.0%, and no")
    );
    sandbox.run(&format!("{REPEATS} --threshold 40")).quietly();
}

#[test]
fn no_stray_baseline_switches_the_gate_off() {
    let sandbox = Sandbox::new();
    write(&sandbox, "new", at_speed(USUAL, 150));
    repeats(&sandbox, "old", USUAL, &[99, 100, 101, 10]);
    let result =
        sandbox.run(&format!("{REPEATS} --format json")).exits(3, "old3.perf.txt: cost is 2000").json();
    assert_close(&result["gate"]["items"][1]["change_percent"], 50.0);

    let gate = "new.perf.txt --fail-on-regression --baseline old1.perf.txt --baseline";
    sandbox.run(&format!("{gate} ./new.perf.txt")).exits(3, "on both sides");
    sandbox.run(&format!("{gate} old3.perf.txt")).exits(1, "too much to let pass");
    sandbox.write("old3.perf.txt", "").run(REPEATS).exits(1, "old3.perf.txt");
}

#[test]
fn waiting_trips_the_gate_or_is_in_the_headline() {
    let sandbox = Sandbox::new();
    for (name, wall) in [("old", 5), ("new", 30)] {
        repeats(&sandbox, name, USUAL, &[99, 100, 101]);
        for run in 0..3 {
            sandbox.write(
                &format!("{name}{run}_db_bench.txt"),
                format!("real {wall}.0{run}\nuser 4.00\nsys 0.0{}\n", wall / 5),
            );
        }
    }
    sandbox.run(REPEATS).exits(3, "");
    let headline =
        sandbox.run(&format!("{REPEATS} --gate total")).quietly().out.lines().next().unwrap().to_owned();
    assert!(
        headline.starts_with("No regression beyond 5%: wall_s went from 5.01")
            && headline.contains("(+499%)"),
        "{headline}"
    );
    let result = sandbox.run(&format!("{REPEATS} --gate wall_s,user_s --format json")).exits(3, "").json();
    assert_eq!(result["comparison"]["tripped"], json!(["wall_s"]));
    let fields =
        ["cost", "wall_s", "user_s", "system_s", "max_rss_kb", "micros_per_op", "ops_per_sec", "p99_us"];
    assert_eq!(column(&result["summary"], "field"), json!(fields));
    sandbox.run(&format!("{REPEATS} --gate user_s,p99_us")).exits(1, "p99_us");
    sandbox.run(&format!("{REPEATS} --gate wall")).exits(2, "wall_s");
}

#[test]
fn each_workload_has_its_verdict() {
    let sandbox = sweep();
    let result = sandbox.run(&format!("{SWEEP} --fail-on-regression --format json")).exits(3, "").json();
    let configurations = &result["configurations"];
    assert_eq!(column(configurations, "params"), json!([{"workload": "fill"}, {"workload": "read"}]));
    assert_eq!(column(&column(configurations, "comparison"), "regression"), json!([false, true]));
    assert_eq!(column(configurations, "total_samples"), json!([60_000, 86_400]));
    assert_close(&result["geomeans"][0]["change_percent"], 20.0);

    let text = sandbox.run(SWEEP).quietly().out;
    assert!(
        text.starts_with("Regression in 1 of 2 workloads: in read, d got slower, adding 44.0%"),
        "{text}"
    );
    assert!(text.contains("\nread: d got") && !text.contains("\nfill: "), "{text}");
    let csv = sandbox.run(&format!("{SWEEP} --format csv --top 1")).out;
    assert_eq!(
        csv.lines().map(|line| line.rsplit(',').next().unwrap()).collect::<Vec<_>>(),
        ["workload", "fill", "read"]
    );
    assert!(
        sandbox
            .run(&format!("{SWEEP} --format csv --summary"))
            .out
            .contains("\ncost,samples,3,28800.0,288.0,")
    );
    assert!(sandbox.run(&format!("{SWEEP} --format svg")).out.contains("+44.0%"));
}

#[test]
fn a_workload_without_a_partner_fails_a_gate() {
    let sandbox = sweep();
    sandbox.shell("rm after/read-*").succeeds();
    for format in ["table", "csv", "json", "svg"] {
        sandbox.run(&format!("{SWEEP} --format {format}")).warns("workload=read has no run");
    }
    sandbox.run(&format!("{SWEEP} --fail-on-regression")).exits(1, "workload=read");
}

#[test]
fn repeats_without_a_baseline_are_pooled() {
    let sandbox = sweep();
    let result = sandbox.json("'after/read-*'");
    assert_eq!(
        result["functions"][0],
        json!({"module": "m.so", "function": "d", "samples": 32_400, "percent": 37.5})
    );
    assert!(sandbox.run("'after/{workload}-*'").quietly().out.contains("28800 ± 288 samples"));
    assert_eq!(sandbox.run("'after/{workload}-*' --format csv").out.lines().count(), 1 + 6 * 6);
}

#[test]
fn an_expanded_pattern_is_pointed_out() {
    let sandbox = sweep();
    sandbox.run("after/read-[01]*").exits(2, "quote it");
    sandbox.run("after/read-0.perf.txt --baseline before/read-*").exits(2, "quote it");
}

#[test]
fn a_run_that_failed_or_was_cut_short_does_not_pass_the_gate() {
    let sandbox = Sandbox::new();
    repeats(&sandbox, "old", USUAL, &[99, 100, 101]);
    repeats(&sandbox, "new", USUAL, &[100, 100, 101, 99, 15]);
    sandbox.run(REPEATS).exits(1, "new4.perf.txt: it cost under a third of its repeats");

    let failed = "Command exited with non-zero status 1\n0.02user 0.00system 0:00.03elapsed 90%CPU (0avgtext+0avgdata 900maxresident)k\n";
    let one = "new4.perf.txt --baseline old0.perf.txt --fail-on-regression";
    sandbox.write("new4_db_bench.txt", failed).run(one).exits(1, "new4.perf.txt: the program failed");
    sandbox.write("old0_db_bench.txt", failed).run(one).succeeds();
    for ending in
        ["terminated by signal 11", "exited with non-zero status 139", "exited with non-zero status 127"]
    {
        let crashed = failed.replace("exited with non-zero status 1", ending);
        sandbox.write("old0_db_bench.txt", &crashed).write("new4_db_bench.txt", &crashed);
        sandbox.run(one).exits(1, "the gate cannot pass");
    }
    assert!(sandbox.run("new4.perf.txt --baseline old0.perf.txt").out.starts_with("Inconclusive"));
}

#[test]
fn only_a_sure_pass_says_no_regression() {
    let sandbox = Sandbox::new();
    repeats(&sandbox, "old", USUAL, &[99, 100, 101, 100, 100]);
    repeats(&sandbox, "new", USUAL, &[100, 99, 100, 101, 100]);
    assert!(
        sandbox.run(REPEATS).quietly().out.starts_with("No regression beyond 5%: no function stands out.")
    );
    let gate = &sandbox.json(REPEATS)["gate"];
    assert_eq!(column(&gate["items"], "field"), json!(["functions", "total"]));
    assert_eq!(column(&gate["items"], "verdict"), json!(["pass", "pass"]));
    sandbox.run("'old*' --baseline 'old*' --fail-on-regression").exits(1, "the same files");
    assert!(sandbox.run("'old*' --baseline 'old*'").out.starts_with("No verdict"));

    sandbox.write("new0.time.txt", "[ perf record: Captured and wrote 0.1 MB perf.data (900 samples) ]\n");
    sandbox.run(REPEATS).warns("inconclusive");

    sandbox.shell("rm new0.time.txt").quietly();
    repeats(&sandbox, "new", USUAL, &[107, 106, 107, 108, 107]);
    sandbox.run(REPEATS).exits(3, "");
    repeats(&sandbox, "new", USUAL, &[2; 5]);
    for items in ["total", "functions"] {
        sandbox.run(&format!("{REPEATS} --gate {items}")).warns("ended early");
    }
}

#[test]
fn a_reference_is_no_workload() {
    let sandbox = Sandbox::new();
    for build in ["a", "b", "c"] {
        repeats(&sandbox, &format!("runs/{build}-"), USUAL, &[99, 100, 101, 100, 100]);
    }
    let out = sandbox.run("'runs/{build}-*' --baseline 'runs/a-*' --fail-on-regression").out;
    assert!(out.starts_with("No regression beyond 5% in 2 workloads."), "{out}");
}

#[test]
fn the_machines_speed_is_read_from_what_only_leaves_out_too() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", USUAL);
    write(&sandbox, "new", at_speed([8000, 5000, 9000, 2000, 1200, 800], 50));
    let report = sandbox.json("new.perf.txt --baseline old.perf.txt --only 'function=c|d'");
    // 6,000 more, of the 5,000 that are kept.
    assert_close(&report["comparison"]["functions_change_percent"], 120.0);
}

#[test]
fn the_headline_names_a_slower_function_beside_a_faster_one() {
    let sandbox = Sandbox::new();
    write(&sandbox, "old", USUAL);
    write(&sandbox, "new", [8000, 5000, 200, 2000, 1200, 2800]);
    let out = sandbox.run("new.perf.txt --baseline old.perf.txt").quietly().out;
    assert!(out.contains("c got faster, saving a net 4.0% of the run's cost, though f adds 10.0%"), "{out}");
}

#[test]
fn the_user_lays_the_summary_out() {
    let sandbox = sweep();
    let out = |flags: &str| sandbox.run(&format!("{SWEEP} {flags}")).quietly().out;
    let csv = out("--rows workload --show ratio --where workload=read,fill --format csv");
    let ratios: Vec<(&str, f64)> = csv
        .lines()
        .skip(1)
        .map(|line| line.split_once(',').unwrap())
        .map(|(name, ratio)| (name, (ratio.parse::<f64>().unwrap() * 1e6).round() / 1e6))
        .collect();
    assert_eq!(ratios, [("read", 1.44), ("fill", 1.0), ("geomean", 1.2)]);
    let latex = out("--rows workload --show speedup --decimals 2 --rename read=Reading --format latex");
    assert!(latex.starts_with("\\begin{tabular}") && latex.contains("Reading & 0.69"), "{latex}");
    assert!(out("--chart heatmap --show change --format svg").contains("+44"));
    sandbox.run(&format!("{SWEEP} --rows size")).exits(2, "workload");
}

#[test]
fn the_gate_sees_only_what_where_keeps() {
    let sandbox = sweep();
    let gate = format!("{SWEEP} --fail-on-regression");
    sandbox.write("after/read-0.perf.txt", "").run(&format!("{gate} --where workload!=read")).succeeds();
    sandbox.run(&format!("{gate} --where workload=fill --where field=wall_s")).exits(1, "nothing to judge");
}
