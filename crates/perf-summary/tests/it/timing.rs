//! The timing file.

use perf_summary::read::timing;
use proptest::prelude::*;
use serde_json::{Value, json};
use shared::base::Warnings;
use shared::io::input::Input;

use crate::support::{Run, Sandbox, mangled, prefixes, seeded};

fn with_timing(text: &str, flags: &str) -> Run {
    Sandbox::new().write("t", text).run(&format!("layouts/plain.txt --timing t {flags}"))
}

fn facts(run: Run) -> Value {
    let timing = &run.json()["timings"][0];
    ["wall_s", "user_s", "system_s", "max_rss_kb", "exit_status", "signal"]
        .map(|key| timing[key].clone())
        .into_iter()
        .collect()
}

/// Whether every value that `part` has is that of `whole`.
fn is_start_of(part: &Value, whole: &Value) -> bool {
    match part {
        Value::Array(items) => items.iter().enumerate().all(|(at, item)| is_start_of(item, &whole[at])),
        Value::Object(fields) => fields.iter().all(|(key, value)| is_start_of(value, &whole[key])),
        value => value.is_null() || value == whole,
    }
}

const DEFAULT: &str = "1.50user 0.50system 1:02:03elapsed 0%CPU (0avgtext+0avgdata 448maxresident)k\n";

#[test]
fn every_form_of_time_is_read() {
    let verbose = "\tUser time (seconds): 1.50\n\tSystem time (seconds): 0.50\n\
                   \tElapsed (wall clock) time (h:mm:ss or m:ss): 1:04.31\n\tMaximum resident set size (kbytes): 448\n\tExit status: 0\n";
    let forms = [
        (format!("... finished 100 ops\rno newline{DEFAULT}"), json!([3723.0, 1.5, 0.5, 448, 0, null])),
        (verbose.to_owned(), json!([64.31, 1.5, 0.5, 448, 0, null])),
        ("real 7.:0\nuser 1.50\nsys 0.50\n".to_owned(), json!([8.0, 1.5, 0.5, null, null, null])),
        (
            "real\t1m7.:00s\nuser\t0m1.500s\nsys\t0m0.500s".to_owned(),
            json!([68.0, 1.5, 0.5, null, null, null]),
        ),
        ("real 0.22\nuser 1.50\nsys 0.50\n".to_owned(), json!([0.22, 1.5, 0.5, null, null, null])),
        (
            "real\t2m0,172s\nuser\t0m1,500s\nsys\t0m0,500s\n".to_owned(),
            json!([120.172, 1.5, 0.5, null, null, null]),
        ),
    ];
    for (text, expected) in forms {
        assert_eq!(facts(with_timing(&text, "--format json").quietly()), expected, "{text}");
    }
}

#[test]
fn a_failed_command_is_a_warning() {
    let after = |line: &str| with_timing(&format!("ops\r{line}\n{DEFAULT}"), "--format json");
    assert_eq!(
        facts(
            after("Command exited with non-zero status 3")
                .warns("t:2: the timed command exited with status 3")
        )[4],
        3
    );
    assert_eq!(
        facts(after("Command terminated by signal 15").warns("signal 15")),
        json!([3723.0, 1.5, 0.5, 448, null, 15])
    );
}

#[test]
fn a_death_is_noted_whoever_tells_of_it() {
    let signal = |text: &str| {
        timing::read(Input::new("f", text.as_bytes()), &mut Warnings::default()).unwrap().signal()
    };
    let deaths = [
        ("Command terminated by signal 11\n0.25 s\n", 11),
        ("./app: Bus error\n", 7),
        ("Killed\n", 9),
        ("Illegal instruction (core dumped)\n", 4),
        ("run.sh: line 4: 31877 Floating point exception(core dumped) ./app\nreal 0.10\n", 8),
        ("run.sh: line 4: 31877 Aborted                 (core dumped) ./app -n 3\n", 6),
        ("./app: Real-time signal 2\n", 36),
        (&format!("Command exited with non-zero status 139\n{DEFAULT}"), 11),
    ];
    for (text, expected) in deaths {
        assert_eq!(signal(text), Some(expected), "{text}");
    }
    for text in
        ["Aborted 3 of 100 transactions\n", "Killed: 0\n", "Command exited with non-zero status 255\n"]
    {
        assert_eq!(signal(&format!("{text}{DEFAULT}")), None, "{text}");
    }
    with_timing("./app: Killed\n", "").warns("t:1: the timed command died of signal 9");
}

#[test]
fn the_file_may_be_named_for_any_program() {
    let sandbox = Sandbox::new();
    sandbox.shell("mv pipeline_db_bench.txt pipeline.time.txt").succeeds();
    assert_eq!(sandbox.json("pipeline.perf.txt")["timings"][0]["wall_s"], 2.14);
    sandbox.run("pipeline.perf.txt -o pipeline.time.txt").exits(1, "would overwrite an input");
}

#[test]
fn no_cpu_time_has_no_shares() {
    let run =
        with_timing("0.00user 0.00system 0:00.00elapsed ?%CPU (0avgtext+0avgdata 448maxresident)k\n", "");
    assert!(
        run.warns("no measurable CPU time")
            .out
            .ends_with("CPU utilization: ?%\nUser:       0.00 (   n/a)\nSystem:     0.00 (   n/a)\n\n")
    );
}

#[test]
fn db_bench_results_but_not_their_averages() {
    let text = "fillseq      :       1.765 micros/op;   62.7 MB/s\n\
                readrandom   :       7.839 micros/op 127550 ops/sec 1.176 seconds 150000 operations;   14.1 MB/s (1 of 1 found)\n\
                Microseconds per read:\nPercentiles: P50: 2.35 P99.9: 39.98\nPercentiles: P50: 9.99\n\
                readrandom [AVG 2 runs] : 127550 (± 3) ops/sec; 7.839 micros/op\n";
    let percentile =
        |percentile, latency| json!({"operation": "read", "percentile": percentile, "latency_us": latency});
    let expected = json!([
        {"name": "fillseq", "micros_per_op": 1.765, "ops_per_sec": null, "operations": null, "duration_s": null, "mb_per_sec": 62.7, "percentiles": []},
        {"name": "readrandom", "micros_per_op": 7.839, "ops_per_sec": 127550.0, "operations": 150000, "duration_s": 1.176, "mb_per_sec": 14.1,
         "percentiles": [percentile(50.0, 2.35), percentile(99.9, 39.98)]},
    ]);
    assert_eq!(with_timing(text, "--format json").quietly().json()["benchmarks"], expected);
}

#[test]
fn a_missing_file_matters_as_much_as_it_was_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.shell("rm pipeline_db_bench.txt").succeeds();
    sandbox.run("pipeline.perf.txt").quietly();
    sandbox.run(". pipeline").warns("pipeline_db_bench.txt");
    sandbox.run(". pipeline --timing gone").exits(1, "gone");
}

#[test]
fn a_cut_value_is_left_out() {
    for text in [
        "real 12.50\nuser 1",
        "real\t1m",
        "\tUser time (seconds): 1.50\n\tMaximum resident set size (kbytes): 44",
    ] {
        let run = with_timing(&format!("{DEFAULT}{text}"), "--format json");
        let short = [json!(1.0), json!(60.0), json!(44)];
        let timings = run.json()["timings"].clone();
        let mut values =
            timings.as_array().unwrap().iter().flat_map(|timing| timing.as_object().unwrap().values());
        assert!(!values.any(|value| short.contains(value)), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_prefix_gives_whole_values_or_a_warning((cut, _) in prefixes("base_db_bench.txt")) {
        let values = |text: &[u8], warnings: &mut Warnings| {
            timing::read(Input::new("f", text), warnings).map(|log| json!([log.timings, log.benchmarks, log.recorded_samples]))
        };
        let whole = std::fs::read(crate::support::workspace().join("testdata/perf-summary/base_db_bench.txt")).unwrap();
        let mut warnings = Warnings::default();
        if let Ok(of_cut) = values(&cut, &mut warnings) && warnings.is_empty() {
            prop_assert!(is_start_of(&of_cut, &values(&whole, &mut warnings).unwrap()), "{of_cut}");
        }
    }

    #[test]
    fn no_bytes_cause_a_panic(text in mangled("base_db_bench.txt")) {
        if let Ok(log) = timing::read(Input::new("f", &text[..]), &mut Warnings::default()) {
            prop_assert!(log.timings.iter().filter_map(|timing| timing.wall_s).all(f64::is_finite));
        }
    }
}
