//! Runs that a signal ended, or that perf did not time, enter no mean and pass no gate.

use serde_json::{Value, json};

use crate::experiments::runs;
use crate::saved::{HEADING, row, run};
use crate::support::Sandbox;

const GATE: &str = "--input new --baseline old --fail-on-regression";

fn runs_and_mean(report: &Value) -> Value {
    json!([report["summary"][0]["n"], report["summary"][0]["mean"]])
}

#[test]
fn a_run_that_any_signal_ended_is_left_out_and_fails_the_gate() {
    let sandbox = Sandbox::new();
    sandbox.write("old", runs("./a 1", &[299, 301]));
    for signal in
        ["Segmentation fault", "Terminated", "Interrupt", "Hangup", "Broken pipe", "Unknown signal 40"]
    {
        let (dead, whole) = (format!("./a: {signal}\n{}", runs("./a 1", &[3])), runs("./a 1", &[299, 301]));
        for text in [dead.clone() + &whole, whole.clone() + &dead] {
            let report = run(&text, "--fields cycles").warns("left out 1 run").json();
            assert_eq!(runs_and_mean(&report), json!([2, 300.0]), "{text}");
            assert_eq!(report["rows"][0]["counts"]["cycles"], 600);
            sandbox.write("new", text).run(GATE).exits(1, signal);
        }
        sandbox.write("r1", dead).write("r2", whole);
        let report = sandbox.run("json --input r1 --input r2 --fields cycles");
        assert_eq!(runs_and_mean(&report.warns(signal).json()), json!([2, 300.0]));
    }
}

#[test]
fn a_death_in_every_run_of_both_sides_passes_no_gate() {
    for signal in ["Aborted", "Terminated"] {
        let text = |cycles| format!("./a: {signal}\n{}", runs("./a", &[cycles]));
        Sandbox::new()
            .write("new", text(3) + &text(4))
            .write("old", text(4) + &text(3))
            .run(GATE)
            .exits(1, signal);
    }
}

#[test]
fn a_crash_alone_is_no_measurement_but_an_interrupted_server_is() {
    run(&format!("./a: Killed\n{}", runs("./a", &[3])), "").exits(1, "f: the command crashed (./a: Killed)");
    let report = run(&format!("^C./a: Interrupt\n{}", runs("./a", &[3])), "--fields cycles").quietly().json();
    assert_eq!(runs_and_mean(&report), json!([1, 3.0]));
}

#[test]
fn a_death_is_found_without_a_heading_and_behind_other_output() {
    let one = |cycles: u32| format!("{cycles},,cycles,{cycles}0,100.00,,\n1,,cs,{cycles}0,100.00,,\n");
    let csv = [one(290), "bench: Bus error\n".into(), one(3), one(310)].concat();
    assert_eq!(runs_and_mean(&run(&csv, "--fields cycles").warns("Bus error").json()), json!([2, 300.0]));
    let system = runs("system wide", &[3]);
    run(&format!("./a: Aborted\n{system}"), "").exits(1, "crashed");
    // One of the runs of `-r` crashed, and the next printed something.
    run(&format!("./a: Aborted\ndone\n{}", runs("./a", &[3]).replace("':", "' (3 runs):")), "")
        .exits(1, "crashed");
}

#[test]
fn the_workloads_own_words_are_no_death() {
    run(&format!("transaction: Aborted\n{}", runs("./a", &[3])), "").quietly();
    run("transaction: Aborted\ndone\n3,,cycles,9,100.00,,\n", "").quietly();
    run("the last job: Killed\n3,,cycles,9,100.00,,\n", "").quietly();
}

#[test]
fn a_duration_of_zero_is_none() {
    let zero = |clock| {
        format!(
            "# started on Monday\n0,,tool/duration_time/,1,100.00,,\n{clock},msec,task-clock,9,100.00,,\n"
        )
    };
    let report = run(&zero("0.94"), "").warns("was not timed").json();
    assert_eq!(
        report["rows"][0]["counts"],
        json!({"elapsed": null, "duration_time": null, "task-clock": 0.94})
    );
    let sandbox = Sandbox::new();
    sandbox.write("new", ["0.940", "0.941", "0.942"].map(zero).concat()).write("old", sandbox.read("new"));
    sandbox.run(GATE).exits(1, "duration of 0");
    sandbox.run(&format!("{GATE} --fields task-clock")).quietly();

    // perf can miss the start of a command that dies at once.
    let missed = format!(
        "{HEADING}{}  0.000001763 seconds time elapsed\n  0.000000000 seconds user\n",
        row("5", "cycles")
    );
    assert_eq!(
        run(&missed, "").json()["rows"][0]["counts"],
        json!({"elapsed": null, "user": null, "cycles": 5})
    );
    sandbox.write("old", runs("app", &[5, 5])).write("new", runs("app", &[5, 5]) + &missed);
    sandbox.run(GATE).exits(1, "duration of 0");
}

#[test]
fn a_chosen_field_that_one_side_lacks_fails_the_gate() {
    let sandbox = Sandbox::new();
    sandbox
        .write("old", runs("a", &[299, 301]))
        .write("new", runs("a", &[299, 301]).replace("1.0 seconds time elapsed", ""));
    sandbox.run(&format!("{GATE} --fields cycles,elapsed")).exits(1, "elapsed");
}
