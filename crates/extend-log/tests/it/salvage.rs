//! Every sysstat, and files that stop anywhere.

use extend_log::mpstat::{Reader, Sample};
use proptest::prelude::*;
use serde_json::{Value, json};
use shared::input::Input;
use shared::warning::Warnings;

use crate::joining::mpstat;
use crate::support::{Run, Sandbox, assert_close, mangled, seeded};

const REAL: &str = "mpstat/threads=1-value_size=100.json";

/// The whole samples, and whether something was lost.
fn read(text: &[u8]) -> (Vec<Sample>, bool) {
    let Ok(mut reader) = Reader::new(Input::new("f", text)) else { return (Vec::new(), true) };
    let mut samples = Vec::new();
    loop {
        match reader.next_sample() {
            Ok(Some(sample)) => samples.push(sample),
            end => return (samples, end.is_err()),
        }
    }
}

fn load_of(text: impl AsRef<[u8]>) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("log", "[::] a | |\n").write("m/f", text).run("log m --mpstat-file f --format json")
}

fn first(run: Run) -> Value {
    run.json()["records"][0]["attribute"].clone()
}

#[test]
fn every_cut_of_a_real_file_gives_its_whole_samples() {
    let text = Sandbox::new().read(REAL);
    let (all, _) = read(text.as_bytes());
    // mpstat indents a sample's braces by four tabs.
    let count = |text: &str, brace: &str| text.matches(&format!("\n\t\t\t\t{brace}")).count();
    assert!(all.len() >= 3 && all.len() == count(&text, "}"));
    for cut in (0..=text.len()).map(|length| &text[..length]) {
        let (samples, has_lost) = read(cut.as_bytes());
        assert_eq!(samples, all[..count(cut, "}")], "{cut}");
        assert_eq!(has_lost, count(cut, "{") > samples.len() || !cut.contains("\"statistics\": ["), "{cut}");
    }
}

#[test]
fn a_lost_part_is_a_warning() {
    let text = Sandbox::new().read(REAL);
    load_of(&text).quietly();
    load_of(&text[..text.len() - 30]).warns("ends inside a sample");
    load_of(format!("{text},\n\0\0\0")).warns("damaged");
    load_of(text.repeat(2)).warns("a second recording");
    load_of(format!("{text}]}}]}}}}\n{text}")).warns("a second recording");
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
            let (samples, _) = read(file.as_bytes());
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

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_prefix_gives_a_prefix(loads in prop::collection::vec(0..=10_000u32, 1..8), cut: prop::sample::Index) {
        let percents: Vec<f64> = loads.iter().map(|&load| f64::from(load) / 100.0).collect();
        let rows: Vec<_> = percents.iter().map(|&percent| [("0", percent, 1.0)]).collect();
        let text = mpstat(&rows.iter().map(|row| &row[..]).collect::<Vec<_>>());
        let (samples, _) = read(&text.as_bytes()[..cut.index(text.len())]);
        let found: Vec<f64> = samples.iter().flat_map(Sample::cpus).map(|row| row[0]).collect();
        prop_assert!(percents.starts_with(&found) && found.len() == samples.len());
    }

    #[test]
    fn no_bytes_cause_a_panic(samples in mangled(REAL), log in mangled("log.txt")) {
        prop_assert!(read(&samples).0.len() <= samples.len());
        let template = "{threads}".parse().unwrap();
        let scanned = extend_log::log::scan(&mut Input::new("f", &log[..]), &template, &[], &mut Warnings::default(), drop, |_, _| Ok(()));
        prop_assert!(scanned.err().is_none_or(|error| error.to_string().starts_with("f: ")));
    }
}
