//! Only like things are averaged, divided and compared: the same command, modifiers and runs.

use serde_json::{Value, json};

use crate::experiments::runs;
use crate::saved::{HEADING, row, run};
use crate::support::{Sandbox, assert_close, column};

const COMPARE: &str = "--input new --baseline old";
const GATE: &str = "--input new --baseline old --fail-on-regression";

fn pass(command: &str, count: &str, event: &str) -> String {
    HEADING.replace("app", command) + &row(count, event) + "  1.0 seconds time elapsed\n"
}

#[test]
fn each_command_of_a_file_is_judged_by_itself() {
    let suite = |folder: &str, query: u32| {
        runs(&format!("{folder}/app build"), &[30_000, 30_010, 29_990])
            + &runs(&format!("{folder}/app query"), &[query, query + 1, query - 1])
    };
    let sandbox = Sandbox::new();
    sandbox.write("old", suite("old", 1000)).write("new", suite("new", 2000));
    let report = sandbox.run(&format!("json {GATE} --fields cycles")).exits(3, "new/app query").json();
    assert_eq!(column(&report["summary"], "change_percent"), json!([0.0, 100.0]));
    sandbox.write("new", suite("new", 1000)).run(&format!("{GATE} --strict")).quietly();

    sandbox.write("new", runs("new/app query", &[1000, 1001]));
    sandbox.run(GATE).exits(1, "old/app build");
    let report = sandbox.run(&format!("json {COMPARE}")).warns("only a baseline for 'old/app build'").json();
    assert_eq!(report["rows"][0]["change_percent"]["cycles"], Value::Null);
}

#[test]
fn events_of_different_commands_are_not_divided() {
    let (small, large) = (pass("sort small", "1000", "cycles"), pass("sort large", "20000", "instructions"));
    let ipc =
        |report: Value| column(&report["summary"], "mean").as_array().unwrap().iter().any(Value::is_number);
    let report = run(&(small.clone() + &large), "--fields IPC").warns("only some of the commands").json();
    assert_eq!(report["rows"][0]["metrics"]["IPC"], Value::Null);
    assert!(!ipc(report));
    assert!(!ipc(Sandbox::new().write("x1", small).write("x2", large).json("--input 'x*' --fields IPC")));
}

#[test]
fn passes_give_the_same_metric_in_one_file_as_in_many() {
    let passes = [pass("a", "90", "cycles"), pass("a", "110", "cycles"), pass("a", "250", "instructions")];
    assert_close(&run(&passes.concat(), "--fields IPC").json()["summary"][0]["mean"], 2.5);
    let sandbox = Sandbox::new();
    passes.iter().enumerate().for_each(|(number, text)| _ = sandbox.write(&format!("a.pass{number}"), text));
    sandbox.write("b.pass0", pass("b", "100", "cycles"));
    let run = sandbox
        .run("json --input '{name}.pass*' --fields IPC")
        .warns("IPC: made from counts of separate runs");
    assert_eq!(column(&run.json()["summary"], "mean"), json!([2.5, null]));
    assert!(run.err.contains("b.pass0: instructions: not recorded") && !run.err.contains("a.pass2: cycles"));
}

#[test]
fn user_mode_is_another_field_than_the_whole() {
    let user_mode = runs("a", &[200, 202]).replace("cycles", "cycles:u");
    let report =
        run(&(runs("a", &[300]) + &user_mode), "--fields cycles").warns("different modifiers").json();
    assert_eq!(report["rows"][0]["counts"]["cycles"], Value::Null);
    assert_eq!(column(&report["summary"], "field"), json!(["cycles", "cycles:u"]));
    assert_eq!(column(&report["summary"], "mean"), json!([300.0, 201.0]));

    let sandbox = Sandbox::new();
    sandbox.write("old", runs("a", &[300, 302])).write("new", user_mode);
    let report = sandbox.run(&format!("json {COMPARE} --fields cycles")).warns("kept apart").json();
    assert_eq!(report["rows"][0]["change_percent"]["cycles"], Value::Null);
    assert_eq!(column(&report["summary"], "change_percent"), json!([null, null]));
    sandbox.run(GATE).exits(1, "different modifiers");
    sandbox.run(&format!("{GATE} --fields elapsed")).quietly();
}

#[test]
fn other_modes_are_divided_only_where_they_are_named() {
    let text = format!("{HEADING}{}{}", row("8", "cycles"), row("4", "instructions:u"));
    assert_eq!(run(&text, "").warns("modifiers differ").json()["rows"][0]["metrics"]["IPC"], Value::Null);
    let named = run(&text, "--metric 'X={instructions:u}/{cycles}' --fields X").quietly().json();
    assert_eq!(named["rows"][0]["metrics"]["X"], 0.5);
}

#[test]
fn the_last_runs_counts_are_no_mean() {
    let figures = |text: &str| {
        let report = run(text, "--fields elapsed,page-faults,CPUS-UTILIZED").json();
        column(&report["summary"], "n")
    };
    // perf 6.1 printed this. Its 359 faults at 2.347 K/sec took 153 ms, and not the 166 ms of its clock.
    let recorded = Sandbox::new().read("repeated.txt");
    assert_eq!(figures(&recorded), json!([6, 1, 0]));
    run(&recorded, "").warns("counts of the last run");
    let other_columns = recorded.replace("  ( +-", "     ( +-");
    assert_eq!(figures(&other_columns), json!([6, 1, 0]));
    assert_eq!(figures(&other_columns.replace("2.347", "2.163")), json!([6, 6, 6]));
    // Without a clock there is no rate, and only the columns tell.
    let without_rate =
        format!("{}{:>18}      {:69}( +-  0.30% )\n", HEADING.replace("':", "' (5 runs):"), 168, "faults");
    assert_eq!(figures(&without_rate), json!([0, 1, 0]));
}

#[test]
fn the_gate_asks_which_way_a_speed_points() {
    let sandbox = Sandbox::new();
    sandbox.write("old", runs("a", &[299, 300, 301])).write("new", runs("a", &[599, 600, 601]));
    let gate = |metrics: &str| sandbox.run(&format!("{GATE} --fields X {metrics}"));
    for formula in ["1/{elapsed}", "1/({cycles}+1)", "1/{cycles:u}", "2*{IPC}", "1-1/({user}+{sys})"] {
        gate(&format!("--metric 'X={formula}'")).exits(2, "--higher-is-better X or --lower-is-better X");
    }
    gate("--metric 'MS=1000*{elapsed}' --metric 'X=1/{MS}'").exits(2, "is-better");
    gate("--metric 'X={cycles}/{instructions}'").exits(3, "");
    gate("--metric 'X=1/{cycles}' --higher-is-better X").exits(3, "");
}

#[test]
fn without_a_clock_the_gate_judges_user_and_sys_together() {
    let side = |user: f64| {
        let one = |noise: f64| {
            format!("{}  {:.3} seconds user\n  0.500 seconds sys\n", pass("a", "7", "cs"), user + noise)
        };
        [0.0, 0.002, -0.002].map(one).concat()
    };
    let sandbox = Sandbox::new();
    sandbox.write("old", side(0.5)).write("new", side(1.0));
    assert!(sandbox.run(GATE).exits(3, "").out.contains("CPU-TIME +50.0%"));
    assert!(!sandbox.run("--input usual-metrics.txt").out.contains("CPU-TIME"));
}

#[test]
fn the_system_is_no_baseline_for_a_process() {
    let sandbox = Sandbox::new();
    sandbox.write("old", runs("system wide", &[900, 901])).write("new", runs("a", &[300, 301]));
    sandbox.run(GATE).exits(1, "old counts the whole system, but new a process");
    let energy = pass("system wide", "9", "power/energy-pkg/");
    sandbox.write("old", sandbox.read("new")).write("old-energy", &energy).write("new-energy", &energy);
    sandbox.run(&format!("{GATE} --input new-energy --baseline old-energy --fields elapsed")).quietly();
}
