//! Text and CSV reports. Those in `reports/` hold the runs of `results/`, and one more.

use cpu2017_collector::read::invocation::read_file;
use proptest::prelude::*;
use serde_json::{Value, json};
use shared::io::input::Input;

use crate::support::{Sandbox, column, mangled, seeded};
use crate::times::{CLANG, GCC, LOG};

pub const TEXT: &str = "reports/box_gcc.txt";
pub const CSV: &str = "reports/clang.csv";

fn times(sandbox: &Sandbox, text: impl AsRef<[u8]>, flags: &str) -> Value {
    sandbox.write("f", text).json(&format!("f --times {flags}"))
}

fn first(times: &Value) -> Value {
    let workload = &times["workloads"][0];
    json!([workload["status"], workload["copies"], workload["seconds"], workload["ratio"]])
}

#[test]
fn a_csv_report_gives_what_its_rsf_gives() {
    let sandbox = Sandbox::new();
    let (exact, text) = (sandbox.json(&format!("{CLANG} --times")), sandbox.read(CSV));
    let mut european = text.replace(',', ";");
    for digit in '0'..='9' {
        european = european.replace(&format!(".{digit}"), &format!(",{digit}"));
    }
    for text in
        [&text, &text.replace('"', ""), &european, &text[text.find("Benchmark").unwrap()..].to_owned()]
    {
        let times = sandbox.write("f", text).run("f --times --format json").quietly().json();
        assert_eq!([&times["workloads"], &times["scores"]], [&exact["workloads"], &exact["scores"]]);
    }
}

#[test]
fn a_text_report_gives_three_digits_and_says_so() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&format!("{TEXT} --times --format json")).warns("three digits").json();
    assert_eq!(first(&run), json!(["ok", 4, 312.0, 20.4]));
    assert_eq!(
        json!([run["run"]["label"], run["scores"][0]["score"], run["scores"][0]["estimate"]]),
        json!(["box_gcc", 20.6, true])
    );
    assert!(!sandbox.run(&format!("{TEXT} --times")).out.contains("312.0"));

    let text = sandbox.read(TEXT);
    let (divider, score) = (text.find("=====").unwrap(), text.find(" SPECrate").unwrap());
    for part in
        [text.find("500.perl").unwrap()..divider, divider..score, text.find("505.mcf").unwrap()..text.len()]
    {
        let cut = times(&sandbox, &text[part], "");
        assert_eq!(column(&cut["workloads"], "ratio"), column(&run["workloads"], "ratio"));
        assert_eq!(cut["scores"][0]["score"], 20.6);
    }
}

#[test]
fn base_and_peak_and_each_edition_are_read() {
    let sandbox = Sandbox::new();
    let both = "605.mcf_s             8        472       10.0  *       1        236       20.0  *\n";
    let peak = "429.mcf                                             9120        228       40.0 *\n";
    for (text, flags, expected) in [
        (both, "", json!(["ok", 1, 472.0, 10.0])),
        (both, "--tune peak", json!(["ok", 1, 236.0, 20.0])),
        (peak, "--tune peak", json!(["ok", 1, 228.0, 40.0])),
        ("429.mcf   NR   8  228  320 *\n", "--tune peak", json!(["ok", 8, 228.0, 320.0])),
        ("777.zstd_r  2  100  12.9 *\n", "", json!(["ok", 2, 100.0, 12.9])),
        ("429.mcf  --  4.87  -- S\n=====\n429.mcf  NR\n", "", json!(["ok", 1, 4.87, null])),
        ("505.mcf_r  1  --  CE\n", "", json!(["build-error", 1, null, null])),
    ] {
        assert_eq!(first(&times(&sandbox, text, flags)), expected, "{text}");
    }
    sandbox.write("speed", "429.mcf 9120 228 40.0 *\n").write("rate", "429.mcf 1 228 40.0 *\n");
    sandbox.run("speed --baseline rate").exits(1, "rate run is never compared");
    let csv = "Benchmark,Base Ref Time,Base Run Time,Base Ratio,Base Selected,Base Status,Description\n\
               429.mcf,--,4.5,--,1,S,train iteration #1\n";
    assert_eq!(times(&sandbox, csv, "")["run"]["size"], "train");
}

#[test]
fn a_stated_score_is_not_taken_on_trust() {
    let sandbox = Sandbox::new();
    let (text, csv) = (sandbox.read(TEXT), sandbox.read(CSV));
    for (report, warning) in [
        (text.replacen("  S\n", "  VE\n", 1), "500.perlbench_r gave wrong output"),
        (csv.replacen(",0,S,", ",0,RE,", 1), "500.perlbench_r failed while it ran"),
        (text.replace("557.xz_r", "#"), "no score without 557.xz_r"),
        (text.replace("  20.6\n", "  20.8\n"), "its ratios give 20.6, but the file states 20.8"),
    ] {
        let run = sandbox.write("f", report).run("f --times --format json").warns(warning);
        assert_eq!(run.json()["scores"][0]["score"], Value::Null);
    }
    for report in [text.replace(" SPECrate", " Est. SPECrate"), csv.replace("valid,1", "valid,0")] {
        assert_eq!(times(&sandbox, report, "")["scores"][0]["valid"], false);
    }
    sandbox.write("f", text.repeat(2)).run("f --times").exits(1, "two reports are joined");
    sandbox.write("f", "505.mcf_r 4 171 22,4 *\n").run("f --times").exits(1, "f:1: not a row");
}

#[test]
fn rounding_is_not_taken_for_a_difference() {
    let sandbox = Sandbox::new();
    let report = |seconds: f64| {
        ["S", "*", "S"].map(|mark| format!("505.mcf_r 1 {seconds} {:.1} {mark}\n", 1616.0 / seconds)).concat()
    };
    for (seconds, verdict) in [(134.0, "within-noise"), (150.0, "lower")] {
        sandbox.write("old", report(133.0)).write("new", report(seconds));
        assert_eq!(sandbox.json("new --baseline old")["workloads"][0]["verdict"], verdict);
    }
}

#[test]
fn the_most_exact_file_of_a_run_wins() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| {
        let run = &sandbox.json(&format!("{flags} --times"))["run"];
        json!([run["label"], run["files"]])
    };
    let (text, csv) = (GCC.replace(".rsf", ".txt"), CLANG.replace(".rsf", ".csv"));
    sandbox.write(&text, sandbox.read(TEXT)).write(&csv, sandbox.read(CSV));
    assert_eq!([run(&text), run("results --num 1")], [json!(["gcc", [GCC]]), json!(["gcc", [GCC]])]);
    sandbox.shell("rm results/*.rsf").quietly();
    assert_eq!(
        [run("results"), run("results --num 1")],
        [json!(["clang", [csv]]), json!(["CPU2017.001", [text]])]
    );
    sandbox.write("both.log", sandbox.read(LOG) + &sandbox.read(TEXT));
    assert_eq!(run("both.log")[0], "clang");
}

#[test]
fn a_report_is_not_overwritten_but_our_own_output_is() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("results --times -o {TEXT}")).exits(1, "overwrite an input");
    for output in ["txt", "txt", "csv", "csv"] {
        sandbox.run(&format!("reports --label clang --baseline box_gcc -o reports/out.{output}")).succeeds();
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_bytes_give_an_impossible_time(text in prop_oneof![mangled(TEXT), mangled(CSV)]) {
        let parts = read_file(Input::new("f", &text[..]), "f".as_ref()).unwrap_or_default();
        for timing in parts.iter().flat_map(|(_, timings)| timings) {
            prop_assert!(timing.times().chain(timing.ratio()).all(|value| value.is_finite() && value > 0.0));
        }
    }
}
