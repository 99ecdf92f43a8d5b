//! hyperfine's `--export-json`. The expected figures are hyperfine's own, from the same files.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::properties::read;
use crate::saved::{counts, run};
use crate::support::{Sandbox, column, mangled, seeded};

const FILES: [&str; 3] = ["hyperfine/1.15.json", "hyperfine/1.20.json", "hyperfine/2.0.json"];
const GATE: &str = "--input new --baseline old --fail-on-regression";

fn export(results: &[Value]) -> String {
    json!({ "results": results }).to_string()
}

fn result(command: &str, seconds: f64) -> Value {
    let times = [1.0, 1.001, 0.999, 1.002, 0.998].map(|share| share * seconds);
    json!({"command": command, "user": 0.5, "system": 0.25, "times": times, "exit_codes": [0, 0, 0, 0, 0]})
}

fn with(mut result: Value, key: &str, value: Value) -> Value {
    result[key] = value;
    result
}

/// Times are kept to the nanosecond.
#[track_caller]
fn assert_near(ours: &Value, theirs: &Value, factor: f64) {
    assert!(
        (ours.as_f64().unwrap() / factor - theirs.as_f64().unwrap()).abs() < 2e-9,
        "{ours} is not {theirs}"
    );
}

#[test]
fn the_summary_is_hyperfines_own() {
    let sandbox = Sandbox::new();
    for file in FILES {
        let theirs: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        let summary =
            |field: &str| sandbox.json(&format!("--input {file} --fields {field}"))["summary"].clone();
        let (elapsed, user) = (summary("elapsed"), summary("user"));
        assert_eq!(column(&column(&elapsed, "params"), "ms"), json!(["10", "10", "20", "20"]));
        assert_eq!(column(&column(&elapsed, "params"), "command")[2], "sleep 0.0{ms}");
        for (position, result) in theirs["results"].as_array().unwrap().iter().enumerate() {
            let own = result.get("summary").map_or(result, |all| &all["time_wall_clock"]);
            ["mean", "stddev", "min", "max"]
                .iter()
                .for_each(|key| assert_near(&elapsed[position][key], &own[key], 1.0));
            assert_near(
                &user[position]["mean"],
                result.get("user").unwrap_or(&result["summary"]["time_user"]["mean"]),
                1.0,
            );
            assert_eq!([&elapsed[position]["n"], &user[position]["n"]], [3, 3]);
            assert_eq!(user[position]["stddev"].is_null(), result.get("user").is_some());
        }
    }
}

#[test]
fn only_version_2_has_a_peak_of_memory_for_each_run() {
    let sandbox = Sandbox::new();
    sandbox.run("--input hyperfine/1.20.json --fields max-rss").exits(2, "max-rss");
    let theirs: Value = serde_json::from_str(&sandbox.read("hyperfine/2.0.json")).unwrap();
    let (ours, theirs) = (
        sandbox.json("--input hyperfine/2.0.json --fields max-rss,task-clock"),
        &theirs["results"][0]["summary"],
    );
    assert_near(&ours["summary"][0]["max"], &theirs["memory_peak_resident"]["max"], 1.0 / 1024.0);
    assert_near(&ours["summary"][1]["mean"], &theirs["time_cpu"]["mean"], 1000.0);
}

#[test]
fn version_2_counts_in_user_mode() {
    let measurement = json!({
        "time_wall_clock": {"value": 1.0, "unit": "second"}, "cpu_cycles": {"value": 400}, "instructions": {"value": 600}, "exit_code": 0
    });
    let text = json!({"schema_version": 2, "results": [{"command": "a", "measurements": [measurement]}]})
        .to_string();
    let row = &run(&text, "--fields IPC,cycles:u").quietly().json()["rows"][0];
    assert_eq!([&row["metrics"]["IPC"], &row["counts"]["cycles:u"]], [1.5, 400.0]);
    run(&text.replace("second", "byte"), "").exits(1, "another unit");
    run(&text.replace(":2", ":3"), "").exits(1, "version 3 of hyperfine's JSON");
}

#[test]
fn the_gate_judges_each_command_and_parameter() {
    let sandbox = Sandbox::new();
    sandbox.write("old", export(&[result("old/app a", 1.0), result("old/app b", 2.0)]));
    sandbox.write("new", export(&[result("new/app b", 2.0), result("new/app a", 1.0)])).run(GATE).quietly();
    sandbox.write("new", export(&[result("new/app a", 1.0), result("new/app b", 2.5)]));
    assert!(sandbox.run(GATE).exits(3, "").out.contains("elapsed at command=new/app b +25.0%"));
    sandbox.write("new", export(&[result("new/app a", 1.0)])).run(GATE).exits(1, "old/app b");

    // Where the parameters tell the commands apart, those may be any.
    let sweep = |program: &str, slow: f64| {
        export(
            &[("1", 2.0), ("4", slow)]
                .map(|(jobs, seconds)| with(result(program, seconds), "parameters", json!({"jobs": jobs}))),
        )
    };
    sandbox.write("old", sweep("app-old", 1.0)).write("new", sweep("app-new", 1.1));
    assert!(sandbox.run(GATE).exits(3, "").out.contains("elapsed at jobs=4 +10.0%"));
    sandbox.write("4.json", sweep("a", 1.0)).run("--input '{jobs}.json'").exits(2, "write * for {jobs}");
}

#[test]
fn a_failed_run_is_left_out_and_fails_the_gate() {
    let failed = json!({"command": "a", "user": 9.0, "system": 9.0, "times": [1.0, 0.01, 3.0], "exit_codes": [0, 137, 0]});
    let report =
        run(&export(std::slice::from_ref(&failed)), "").warns("1 of 3 runs failed (exit status 137)").json();
    assert_eq!(report["rows"][0]["counts"], json!({"elapsed": 2}));
    let sandbox = Sandbox::new();
    sandbox.write("old", export(&[result("a", 2.0)])).write("new", export(std::slice::from_ref(&failed)));
    sandbox.run(GATE).exits(1, "exit status 137");
    run(&export(&[with(failed, "exit_codes", json!([1, null, 1]))]), "").exits(1, "no run succeeded");
    sandbox.write("new", export(&[with(result("a", 2.0), "times", json!([2.0, 0.0, 2.0, 2.0, 2.0]))]));
    sandbox.run(GATE).exits(1, "duration of 0");
}

#[test]
fn each_run_can_have_its_row() {
    let sandbox = Sandbox::new();
    sandbox.write("f", export(&[result("a", 1.0), result("a", 2.0)]));
    let csv = sandbox.run("csv --input f --by interval --fields elapsed").quietly().out;
    assert_eq!(csv.lines().nth(7), Some("f,2,,,,,elapsed,s,2.002,,a (2)"));
    let piped = sandbox.shell("cat f | perf-stat csv --input - --by interval --fields elapsed").quietly().out;
    assert_eq!(piped.lines().nth(7), Some("standard input command=a (2),2,,,,,elapsed,s,2.002,"));
}

#[test]
fn other_json_and_other_output_of_hyperfine_are_named() {
    let one = export(&[result("a", 1.0)]);
    assert_eq!(counts(&format!("{one}\n5,,cycles,9,100.00,,\n")), json!({"cycles": 5}));
    for text in [format!("Benchmark 1: a\n{one}"), "command,mean,stddev\na,1.0,0.1\n".to_owned()] {
        run(&text, "").exits(1, "--export-json FILE");
    }
    run(&one.repeat(2), "").exits(1, "not one JSON object");
    run(r#"{"results": [{"score": 3}]}"#, "").exits(1, "not what hyperfine --export-json writes");
    run(&export(&[json!({"command": "a", "mean": 1.0})]), "").exits(1, "f: 'a': it has no runs");
    run(&export(&[result("a", -1.0)]), "").exits(1, "is no time");
}

#[test]
fn every_prefix_is_refused() {
    let sandbox = Sandbox::new();
    for file in FILES {
        // One command without blanks has far fewer prefixes, and the same kinds.
        let mut export: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        export["results"].as_array_mut().unwrap().truncate(1);
        let text = export.to_string();
        assert!(!read(text.as_bytes()).unwrap().0.is_empty());
        for length in 0..text.len() {
            let error = format!("{:#}", read(&text.as_bytes()[..length]).unwrap_err());
            assert!(error.contains("cut short") || length < "{\"schema_version\"".len(), "{length}: {error}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn damage_gives_finite_values_or_an_error_that_names_the_file(
        text in prop::sample::select(&FILES[..]).prop_flat_map(mangled)
    ) {
        match read(&text) {
            Ok((values, _)) => prop_assert!(values.values().all(|(number, _)| number.to_f64().is_finite())),
            Err(error) => prop_assert!(format!("{error:#}").starts_with('f'), "{error:#}"),
        }
    }
}
