//! Profiling commands, and reading back what `--save` kept.

use serde_json::{Value, json};

use crate::comparing::{USUAL, at_speed, write};
use crate::support::{PROGRAM, Sandbox, assert_close, column};

/// `work EXTRA` does as much in each of four functions, and EXTRA times more in `d`.
const WORK: &str = "#include <stdlib.h>
#define STEP(name) __attribute__((noinline)) void name(int n) { for (volatile int i = 0; i < n; i++); }
STEP(a) STEP(b) STEP(c) STEP(d)
int main(int count, char **words) {
    for (int k = 0; k < 100; k++) a(100000), b(100000), c(100000), d(100000 * (1 + atoi(words[1])));
}";

fn with_program() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("work.c", WORK)
        .shell("cc -O1 -fomit-frame-pointer work.c -o work && cp work other")
        .quietly();
    sandbox
}

const SPEEDS: [u64; 12] = [100, 160, 80, 130, 90, 200, 110, 70, 150, 100, 180, 120];

/// Twelve pairs as `--save` keeps them, on a machine whose speed changes from pair to pair.
fn pairs(new: [u64; 6]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (round, speed) in SPEEDS.into_iter().enumerate() {
        for (side, samples) in [("old", USUAL), ("new", new)] {
            let samples = at_speed(samples, speed);
            write(&sandbox, &format!("{side}-{round}"), samples);
            let seconds = samples.iter().sum::<u64>() as f64 / 4000.0;
            let times = format!("User time (seconds): {seconds}\nSystem time (seconds): 0\n");
            sandbox.write(
                &format!("{side}-{round}.time.txt"),
                format!("perf-summary round {round} together\n{times}"),
            );
        }
    }
    sandbox
}

fn blamed(result: &Value) -> Vec<&str> {
    let changes = result["changes"].as_array().unwrap().iter();
    let dearer = changes
        .filter(|one| one["significant"] == true && one["cost"].as_f64() > one["baseline_cost"].as_f64());
    dearer.map(|one| one["function"].as_str().unwrap()).collect()
}

const PAIRS: &str = "'new-*' --baseline 'old-*' --fail-on-regression --threshold 1 --format json";

#[test]
fn pairs_see_a_small_change_of_everything_and_name_no_function() {
    let result = pairs(at_speed(USUAL, 102)).run(PAIRS).exits(3, "").json();
    assert!((result["comparison"]["change_percent"].as_f64().unwrap() - 2.0).abs() < 0.02);
    assert_eq!((&result["comparison"]["cost_unit"], blamed(&result).len()), (&json!("cpu_s"), 0));
    assert_eq!(pairs(USUAL).run(PAIRS).succeeds().json()["gate"]["verdict"], "pass");
}

#[test]
fn pairs_name_a_function_that_single_runs_cannot() {
    let sandbox = pairs([8000, 5000, 3400, 2000, 1200, 800]);
    let result = sandbox.run(PAIRS).exits(3, "").json();
    assert_eq!(blamed(&result), ["c"]);
    assert_close(&result["comparison"]["change_percent"], 2.0);

    // The runs of two measurements are no pairs.
    sandbox.shell("sed -i 's/round /round 99/' old-*.time.txt").quietly();
    assert_eq!(sandbox.run(PAIRS).json()["gate"]["items"][1]["verdict"], "inconclusive");
}

#[test]
fn a_new_function_that_shows_in_the_total_is_no_move() {
    // `f` is new and adds 300 samples. Against the others, `a` happens to have as many fewer.
    let sandbox = pairs([7820, 5075, 3045, 2030, 1218, 300]);
    for (round, speed) in SPEEDS.into_iter().enumerate() {
        let old: [u64; 5] = at_speed(USUAL, speed)[..5].try_into().unwrap();
        write(&sandbox, &format!("old-{round}"), old);
        let [with, without] =
            [20_000, 19_200].map(|all| format!("(seconds): {}\n", (all * speed / 100) as f64 / 4000.0));
        sandbox.edit(&format!("old-{round}.time.txt"), &with, &without);
    }
    let out = sandbox.run("'new-*' --baseline 'old-*' --threshold 1").out;
    assert!(out.starts_with("Regression: the total cost rose by 1.5%, and f got slower"), "{out}");
}

#[test]
fn without_perf_nothing_is_run() {
    let sandbox = Sandbox::new();
    let command = format!("'{PROGRAM}' -- /bin/sh -c ': >ran'");
    sandbox.shell(&format!("PATH=/nowhere {command}")).exits(1, "perf-stat compares commands without perf");
    sandbox
        .write("bin/perf", "#!/bin/sh\necho No permission >&2; exit 255\n")
        .shell("chmod +x bin/perf")
        .quietly();
    sandbox.shell(&format!("PATH=bin {command}")).exits(1, "perf_event_paranoid").exits(1, "No permission");
    assert!(!sandbox.dir.join("ran").exists());
}

#[test]
fn mistakes_come_before_the_first_run() {
    let sandbox = Sandbox::new();
    sandbox
        .write("kept/new-1.script.txt", "")
        .run("--save kept -- touch ran")
        .exits(1, "earlier measurement");
    for flags in [
        "base.perf.txt",
        "--event cycles",
        "--against 'a | b'",
        "--together",
        "--rows size",
        "--where field=wall",
    ] {
        sandbox.run(&format!("{flags} -- touch ran")).exits(2, "");
    }
    sandbox.run("base.perf.txt --save kept").exits(2, "");
    assert!(!sandbox.dir.join("ran").exists());
}

#[test]
#[ignore = "needs perf"]
fn two_commands_lead_to_the_function_and_read_back_the_same() {
    let sandbox = with_program();
    let flags = "--fail-on-regression --format json";
    let live =
        sandbox.run(&format!("--together -r 12 --save kept --against './other 0' {flags} -- ./work 3"));
    let live = live.exits(3, "").json();
    assert_eq!(blamed(&live), ["d"]);
    let saved = "'kept/new-*' --baseline 'kept/old-*'";
    assert_eq!(sandbox.run(&format!("{saved} {flags}")).exits(3, "").json()["gate"], live["gate"]);
    assert!(sandbox.run(&format!("{saved} --format flamegraph")).out.contains("<title>main ("));
}

#[test]
#[ignore = "needs perf"]
fn one_command_is_profiled_with_its_children_and_without_its_preparation() {
    let sandbox = with_program();
    let folded = sandbox.run("--format folded -- ./work 0").quietly().out;
    assert!(folded.contains(";main;a "), "{folded}");
    let line = "fill : 2.0 micros/op 500000 ops/sec 1.0 seconds 1000 operations;";
    let result = sandbox
        .json(&format!("-r 2 --prepare './other 0' -- sh -c './work 0; echo real 99; echo \"{line}\"'"));
    let threads = column(&result["threads"], "thread");
    assert!(threads[0] == "work" && !threads.as_array().unwrap().contains(&json!("other")), "{threads}");
    assert_eq!(column(&result["benchmarks"], "operations"), json!([1000, 1000]));
    assert_eq!(result["timings"].as_array().unwrap().len(), 2);
    sandbox.shell("strip work && perf-summary -- ./work 0").warns("no symbol, most of them in work");
}

#[test]
#[ignore = "needs perf"]
fn a_crash_fails_and_a_signal_leaves_nothing() {
    let sandbox = with_program();
    sandbox.run("--against './work 0' --fail-on-regression -- sh -c 'kill -SEGV $$'").exits(1, "signal 11");
    let script = "mkdir empty; cd empty; HOME=$PWD TMPDIR=$PWD timeout 1 perf-summary -r 9999 -o out.md -- ../work 0; ls -A";
    assert_eq!(sandbox.shell(script).out, "");
}
