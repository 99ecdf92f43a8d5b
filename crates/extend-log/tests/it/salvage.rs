//! The JSON of every sysstat, valid or not.

use serde_json::{Value, json};

use crate::cuts::samples;
use crate::joining::mpstat;
use crate::support::{Run, Sandbox, assert_close};

const REAL: &str = "mpstat/threads=1-value_size=100.json";

fn load_of(text: impl AsRef<[u8]>) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("log", "[::] a | |\n").write("m/f", text).run("log m --mpstat-file f --format json")
}

fn first(run: Run) -> Value {
    run.json()["records"][0]["attribute"].clone()
}

#[test]
fn a_lost_part_is_a_warning() {
    let text = Sandbox::new().read(REAL);
    load_of(&text).quietly();
    load_of(&text[..text.len() - 30]).warns("ends inside a sample");
    load_of(format!("{text},\n\0\0\0")).warns("damaged");
    load_of(text.rsplit_once("\"usr\": ").map(|(before, after)| [before, after].join("done")).unwrap())
        .warns("damaged");
}

#[test]
fn the_aggregate_row_and_offline_cpus_are_no_busy_cpus() {
    for label in ["all", "-1"] {
        let rows = [(label, 25.0, 75.0), ("0", 50.0, 50.0), ("1", 0.0, 100.0), ("2", 0.0, 0.0)];
        let load = first(load_of(mpstat(&[&rows, &rows])).quietly());
        assert_eq!(load, json!({"usr": 0.5, "idle": 1.5, "nle90": 1, "nle95": 1, "nle99": 1}));
    }
}

#[test]
fn other_ways_of_writing_a_sample_give_the_same_load() {
    let rows = [("0", 12.25, 87.75), ("1", 50.0, 50.0)];
    let text = mpstat(&[&rows, &rows]);
    let forms = [
        text.replace('.', ","),
        text.replace([' ', '\n'], ""),
        text.replace("12.25", "1225e-2"),
        text.replace(r#""usr": 50.00, "idle": 50.00"#, r#""idle": 50, "extra": [1, {}], "usr": 50"#),
    ];
    for form in forms {
        assert_close(&first(load_of(&form).quietly())["usr"], 0.6225);
    }
}

#[test]
fn every_percentage_has_the_value_of_its_text() {
    for decimals in 0..=3 {
        let texts: Vec<String> =
            (0..=10_100).map(|n| format!("{:.decimals$}", f64::from(n) / 100.0)).collect();
        let expected: Vec<f64> = texts.iter().flat_map(|text| [text.parse().unwrap(); 2]).collect();
        for point in [".", ","] {
            let row = |text| format!(r#"{{"cpu": "0", "usr": {text}, "idle": {text}}}"#).replace('.', point);
            let rows = texts.iter().map(row).collect::<Vec<_>>().join(",\n");
            let file = format!(r#"{{"sysstat": {{"hosts": [{{"statistics": [{{"cpu-load": [{rows}]}}"#);
            let (samples, _) = samples(file.as_bytes());
            assert_eq!(samples[0].cpus().flatten().copied().collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn real_files_of_other_kinds() {
    let sandbox = Sandbox::new();
    let file = |name: &str| sandbox.read(&format!("sysstat/{name}.json"));
    let second_sample = |name| {
        serde_json::from_str::<Value>(&file(name)).unwrap()["sysstat"]["hosts"][0]["statistics"][1].clone()
    };

    assert_eq!(first(load_of(file("topology")).quietly()).as_object().unwrap().len(), 13);
    assert_eq!(load_of(file("sadf")).quietly().json()["records"][0]["timestamp"], "2026-12-25 12:51:32");
    let scaled = first(load_of(file("aggregate-only")).warns("-P ALL"));
    assert_close(
        &scaled["idle"],
        second_sample("aggregate-only")["cpu-load"][0]["idle"].as_f64().unwrap() / 100.0 * 2.0,
    );
    assert!(scaled.get("nle99").is_none());
    load_of(file("nodes-only")).exits(1, "-P ALL");
}

#[test]
fn releases_that_write_invalid_json_lose_no_sample() {
    let sadf = Sandbox::new().read("sysstat/sadf.json");
    let loads = |text: &str| -> Vec<_> {
        let (samples, has_lost) = samples(text.as_bytes());
        assert!(!has_lost && samples.len() == 3, "{text}");
        samples.into_iter().map(|sample| (sample.host_cpus, sample.per_cpu)).collect()
    };
    let end_of_load = "}\n\t\t\t\t\t]";
    let after_load = |text: &str| sadf.replace(end_of_load, &format!("{end_of_load}{text}"));
    let opens_a_sample =
        |line: &&str| line.contains("timestamp") || line.contains("cpu-load") || *line == "\t\t\t\t{";
    let forms = [
        after_load(r#" "fchosts": []"#),
        after_load(r#", "network": {"net-sock": {"totsck": 306}, "fchosts": []"#),
        sadf.replace("2026-12-25\",\n", "2026-12-25\"\n"),
        sadf.lines().filter(|line| !opens_a_sample(line)).collect(),
    ];
    for form in forms {
        assert_ne!(form, sadf);
        assert_eq!(loads(&form), loads(&sadf));
    }
}

#[test]
fn nan_is_named_and_costs_only_what_is_summed_from_it() {
    let rows = [("all", 30.0, 70.0), ("0", 10.0, 90.0), ("1", 50.0, 50.0)];
    let text = mpstat(&[&rows, &rows]);
    for nan in ["nan", "-nan", "Infinity", "null"] {
        assert_close(&first(load_of(text.replace("30.00", nan)).warns("nan"))["usr"], 0.6);
        let load = first(load_of(text.replace("10.00", nan)).warns("nan"));
        assert_eq!((load.get("usr"), &load["idle"], &load["nle90"]), (None, &json!(1.4), &json!(2)));
        let load = first(load_of(text.replace("90.00", nan)).warns("nan"));
        assert_eq!(load, json!({"usr": 0.6}));
    }
}
