//! The JSON of a measurement, read back.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::properties::read;
use crate::runs::row;
use crate::support::{Sandbox, assert_close, column, mangled, prefixes, seeded};

const VERSION_1: &str = "results-v1.json";

#[test]
fn saved_results_give_the_same_summary_and_verdict() {
    let sandbox = Sandbox::new();
    let own = r"--capture 'n=(\d+)' --metric 'RATE={n}/{elapsed}' --higher-is-better RATE";
    let gate = "--fail-on-regression --threshold 5000";
    for (flags, gate) in [
        ("-r 3".to_owned(), ""),
        ("-r 3 --fields page-faults,elapsed --against true".to_owned(), gate),
        (format!("-r 4 --together --sweep n=2,1 --against 'echo 3' {own}"), gate),
    ] {
        sandbox.run(&format!("{flags} {gate} -o out.json -- echo {{n}}"));
        let saved: Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
        for input in ["out.json", "- <out.json"] {
            let again = sandbox.run(&format!("--format json {gate} --input {input}")).json();
            for key in ["format_version", "summary", "geomeans", "gate"] {
                assert_eq!(again[key], saved[key], "{flags}: {key}");
            }
        }
    }
}

/// The file is never rewritten: what a release has saved must open in every later one.
#[test]
fn version_1_still_opens() {
    let sandbox = Sandbox::new();
    let saved: Value = serde_json::from_str(&sandbox.read(VERSION_1)).unwrap();
    let mean = |side: &str, together: bool, value: &dyn Fn(&Value) -> f64| {
        let runs = saved["runs"].as_array().unwrap().iter();
        let values: Vec<f64> =
            runs.filter(|run| run["side"] == side && run["together"] == together).map(value).collect();
        values.iter().sum::<f64>() / values.len() as f64
    };
    let usage = |run: &Value, key: &str| run["usage"][key].as_f64().unwrap();
    let report = sandbox.json(&format!("--input {VERSION_1}"));
    let cpu_ms = |run: &Value| (usage(run, "user_ns") + usage(run, "sys_ns")) / 1e6;
    assert_close(&row(&report, "task-clock")["mean"], mean("new", true, &cpu_ms));
    assert_close(&row(&report, "task-clock")["baseline"]["mean"], mean("baseline", true, &cpu_ms));
    assert_close(&row(&report, "elapsed")["mean"], mean("new", false, &|run| usage(run, "elapsed_ns") / 1e9));
    let faults = |run: &Value| run["perf"].as_str().unwrap().split(';').next().unwrap().parse().unwrap();
    assert_close(&row(&report, "minor-faults")["mean"], mean("new", true, &faults));
    let reordered =
        format!(r#"{{"runs":{},"measurement":{},"format_version":1}}"#, saved["runs"], saved["measurement"]);
    assert_eq!(sandbox.write("reordered", reordered).json("--input reordered")["summary"], report["summary"]);
    let fields = column(&report["summary"], "field");
    assert_eq!(fields, json!(["elapsed", "task-clock", "max-rss", "minor-faults"]));
}

#[test]
fn as_a_baseline_or_in_a_pattern_a_file_stands_for_its_runs() {
    let sandbox = Sandbox::new();
    for (file, number) in [("a-run1", 10), ("a-run2", 30), ("b-run1", 40)] {
        sandbox
            .run(&format!(r"-r 2 --capture 'n=(\d+)' --against 'echo 5' -o {file}.json -- echo {number}"))
            .quietly();
    }
    let means = |args: &str| {
        let report = sandbox.json(&format!("--fields n {args}"));
        let rows = report["summary"].as_array().unwrap().iter();
        rows.map(|row| json!([row["n"], row["mean"], row["baseline"]["mean"]])).collect::<Value>()
    };
    assert_eq!(means("--input '{v}-run*.json'"), json!([[4, 20.0, 5.0], [2, 40.0, 5.0]]));
    assert_eq!(means("--input b-run1.json --baseline 'a-*.json'"), json!([[2, 40.0, 20.0]]));
    assert_eq!(means(r"--baseline a-run1.json --capture 'n=(\d+)' -r 3 -- echo 7"), json!([[3, 7.0, 10.0]]));
    sandbox
        .run("--input a-run1.json --baseline ./a-run1.json --fail-on-regression")
        .exits(1, "the same files");
}

#[test]
fn a_newer_version_or_a_damaged_file_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("v2.json", r#"{"format_version": 2, "runs": "elsewhere"}"#);
    sandbox.run("--input v2.json").exits(1, "v2.json: format_version 2 needs a newer perf-stat");
    sandbox.run("--baseline v2.json -- touch ran").exits(1, "format_version 2");
    assert!(!sandbox.dir.join("ran").exists());
    sandbox.run("--input before.txt -o report.json").succeeds();
    sandbox.run("--input report.json").exits(1, "only that of a measured command");
    sandbox
        .edit(VERSION_1, "\"user_ns\":", "\"user_ns\":-")
        .run(&format!("--input {VERSION_1}"))
        .exits(1, VERSION_1);
}

#[test]
fn the_rounds_before_a_failure_are_kept_but_pass_no_gate() {
    let sandbox = Sandbox::new();
    sandbox
        .run("-r 5 --against true -o out.json -- sh -c 'echo >>log; [ $(wc -l <log) -lt 4 ]'")
        .exits(1, "out.json.partial");
    let run = sandbox.run("--input out.json.partial --format json").warns("exited with status 1");
    assert_eq!(column(&run.json()["runs"], "round"), json!([1, 1, 2, 2, 3, 3]));
    sandbox.run("--input out.json.partial --fail-on-regression").exits(1, "the gate cannot judge");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_cut_file_is_refused((cut, _) in prefixes(VERSION_1)) {
        prop_assert!(read(&cut).is_err() || serde_json::from_slice::<Value>(&cut).is_ok());
    }

    #[test]
    fn damage_causes_no_panic(text in mangled(VERSION_1)) {
        if let Ok((values, _)) = read(&text) {
            prop_assert!(values.values().all(|(number, _)| number.to_f64().is_finite()));
        }
    }
}
