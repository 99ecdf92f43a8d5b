//! `--times`. The scores in `results/` were worked out with SPEC's arithmetic when the files were written.

use cpu2017_collector::read::invocation::read_file;
use proptest::prelude::*;
use serde_json::{Value, json};
use shared::io::input::Input;

use crate::finding::add_run;
use crate::support::{Sandbox, assert_close, column, mangled, seeded};

pub const GCC: &str = "results/CPU2017.001.intrate.refrate.rsf";
pub const CLANG: &str = "results/CPU2017.002.intrate.refrate.rsf";
pub const LOG: &str = "results/CPU2017.002.log";

/// The number that an `.rsf` gives for `key`.
pub fn stated(sandbox: &Sandbox, file: &str, key: &str) -> f64 {
    sandbox.read(file).split_once(&format!(".{key}: ")).unwrap().1.lines().next().unwrap().parse().unwrap()
}

/// A finished log of one workload, with an iteration for each of `seconds`.
pub fn log(label: &str, size: &str, seconds: &[f64]) -> String {
    let line = |time| format!(" Success 505.mcf_r base {size} ratio=1.00, runtime={time:.6}, copies=1\n");
    format!("Label = {label}\n{}", seconds.iter().map(line).collect::<String>())
}

fn without_lines(text: &str, part: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.contains(part)).collect()
}

#[test]
fn an_rsf_gives_specs_own_score_and_selection() {
    let sandbox = Sandbox::new();
    for file in [GCC, CLANG] {
        let times = sandbox.run(&format!("{file} --times --format json")).quietly().json();
        let score = &times["scores"][0];
        assert_eq!(score["score"], stated(&sandbox, file, "basemean"));
        assert_eq!(
            json!([score["class"], score["estimate"], score["valid"]]),
            json!(["int_rate", false, true])
        );

        let of_mcf = |key| {
            (0..3).map(|n| stated(&sandbox, file, &format!("505_mcf_r.base.00{n}.{key}"))).collect::<Vec<_>>()
        };
        let (mut seconds, mcf) = (of_mcf("reported_time"), &times["workloads"][2]);
        assert_eq!(column(&mcf["iterations"], "seconds"), json!(seconds));
        assert_eq!(column(&mcf["iterations"], "ratio"), json!(of_mcf("ratio")));
        seconds.sort_by(f64::total_cmp);
        assert_eq!(json!([mcf["status"], mcf["copies"], mcf["seconds"]]), json!(["ok", 4, seconds[1]]));
        assert_close(&mcf["ratio"], 4.0 * (1616.0 / seconds[1] * 1e6).round() / 1e6);
        assert_close(&mcf["spread_percent"], (seconds[2] - seconds[0]) / seconds[1] * 100.0);
    }
}

#[test]
fn a_log_gives_the_same_times_and_an_estimate() {
    let sandbox = Sandbox::new();
    let exact = sandbox.json(&format!("{CLANG} --times"));
    let times = sandbox.run(&format!("{LOG} --times --format json")).warns("is an estimate").json();
    for key in ["name", "status", "copies", "seconds"] {
        assert_eq!(column(&times["workloads"], key), column(&exact["workloads"], key));
    }
    let rounded = |workload: &Value| (workload["ratio"].as_f64().unwrap() * 100.0).round() / 100.0;
    let product: f64 = exact["workloads"].as_array().unwrap().iter().map(rounded).product();
    assert_close(&times["scores"][0]["score"], (product.powf(0.1) * 1e6).round() / 1e6);
    assert_eq!(times["scores"][0]["estimate"], true);
    assert!(sandbox.run(&format!("{LOG} --times")).out.contains("estimate"));
}

#[test]
fn the_median_is_selected_or_the_slower_of_two() {
    let sandbox = Sandbox::new();
    for (seconds, selected) in
        [(&[5.0][..], 5.0), (&[7.0, 5.0], 7.0), (&[5.0, 7.0], 7.0), (&[6.0, 9.0, 5.0], 6.0)]
    {
        let run = sandbox.write("a.log", log("x", "train", seconds)).run("a.log --times --format json");
        let times = run.quietly().json();
        assert_eq!(times["workloads"][0]["seconds"], selected);
        assert_eq!([&times["workloads"][0]["ratio"], &times["scores"][0]["score"]], [&Value::Null; 2]);
    }
}

#[test]
fn the_newest_that_fits_is_taken_and_named() {
    let sandbox = Sandbox::new();
    let files = |flags: &str| sandbox.json(&format!("--times {flags}"))["run"]["files"].clone();
    assert_eq!(files("results"), json!([CLANG]));
    assert!(
        sandbox.run("results --times").quietly().out.starts_with("clang base ref, from CPU2017.002.intrate")
    );
    sandbox.write("results/CPU2017.010.log", log("gcc", "test", &[1.0]));
    sandbox.write("results/CPU2017.011.log", "Action = build\nLabel = gcc\n*** Error building 505.mcf_r\n");
    sandbox.write(
        "results/CPU2017.012.log",
        log("gcc", "test", &[1.0]) + "%% Fake commands from benchmark_run\n",
    );
    sandbox.write("results/CPU2017.013.log", log("gcc", "test", &[1.0]).replace("base", "peak"));
    for (flags, file) in [
        ("", "results/CPU2017.010.log"),
        ("--tune peak", "results/CPU2017.013.log"),
        ("--num 13", "results/CPU2017.013.log"),
        ("--size refrate", CLANG),
        ("--workloads xz_r", CLANG),
        ("--label gcc --size ref", GCC),
        ("--num 1", GCC),
    ] {
        assert_eq!(files(&format!("results {flags}")), json!([file]), "{flags}");
    }
    for flags in ["--times --list", "--list"] {
        assert_eq!(
            column(&sandbox.json(&format!("results {flags}"))["runs"], "num"),
            json!(["013", "010", "002", "001"])
        );
    }
    sandbox
        .run("results --times --size refspeed")
        .exits(1, "--label clang --size ref --num 2 (10 workloads)");
    sandbox.run("results --times --workloads fprate").exits(1, "no run of the chosen workloads matches");
    sandbox.run("results/CPU2017.012.log --times").exits(1, "--fake");
}

#[test]
fn results_are_found_in_a_tree_in_an_expid_folder_and_on_standard_input() {
    let sandbox = Sandbox::new();
    let expected = sandbox.json("results --times")["workloads"].clone();
    sandbox.shell("mkdir -p t/result && cp -r results t/result/one && cp results/* cpu2017/result").quietly();
    for path in ["cpu2017", ".", "t", &format!("- < {CLANG}")] {
        assert_eq!(sandbox.json(&format!("--times {path}"))["workloads"], expected, "{path}");
    }
    sandbox.shell("cp -r results t/result/two").quietly();
    sandbox.run("t --times").exits(1, "--expid: one, two");
    assert_eq!(sandbox.json("t --times --expid two")["run"]["expid"], "two");
}

#[test]
fn cpu2006_joins_the_rsf_of_one_suite_with_the_log_of_the_other() {
    let sandbox = Sandbox::new();
    let iteration = |workload: &str, size: &str, ratio: &str| {
        format!(
            "  Running {workload} {size} base x default (10 copies)\n Success {workload} base {size} ratio={ratio}, runtime=400.000000\n"
        )
    };
    let lines = [("429.mcf", "test", "-0.00"), ("429.mcf", "ref", "228.00"), ("470.lbm", "ref", "343.50")];
    let log: String = lines.map(|(workload, size, ratio)| iteration(workload, size, ratio)).concat();
    let rsf = "ext: x\nsize: ref\n@clcopies: 10\n@ratio: 228.00001\n@reported_time: 399.99998\n@selected: 1\n@valid: S\n";
    let rsf = rsf.replace('@', "results.429_mcf.base.000.");
    sandbox.write("r/CPU2006.001.log", format!("Ext = x\nSize = test,train,ref\n{log}"));
    sandbox.write(
        "r/CINT2006.001.ref.rsf",
        rsf.lines().map(|line| format!("spec.cpu2006.{line}\n")).collect::<String>(),
    );
    let times = sandbox.json("r --times");
    assert_eq!(column(&times["workloads"], "ratio"), json!([228.00001, 343.5]));
    assert_eq!(column(&times["workloads"], "copies"), json!([10, 10]));
    assert_eq!(column(&times["scores"], "class"), json!(["int", "fp"]));
    assert_eq!(column(&sandbox.json("r --times --size test")["workloads"], "ratio"), json!([null]));
}

#[test]
fn no_score_is_made_up() {
    let sandbox = Sandbox::new();
    let (rsf, log) = (sandbox.read(CLANG), sandbox.read(LOG));
    let failed =
        |code| rsf.replace("505_mcf_r.base.002.valid: S", &format!("505_mcf_r.base.002.valid: {code}"));
    for (text, status, warning) in [
        (failed("RE"), json!("run-error"), "505.mcf_r failed while it ran"),
        (failed("VE"), json!("invalid"), "505.mcf_r gave wrong output"),
        (failed("CE"), json!("build-error"), "505.mcf_r did not build"),
        (without_lines(&rsf, "505_mcf_r.base.002.valid"), Value::Null, "no record of how it ended"),
        (rsf.replace("selected: 1", "selected: 0"), json!("ok"), "no selected iteration"),
        (without_lines(&rsf, "reported_time"), json!("ok"), "no score without"),
        (log.replace("runtime=", "runtime=-"), json!("ok"), "no score without"),
        (log.replacen("Success 505", "Error 505", 1), json!("run-error"), "no score without 505.mcf_r"),
        (without_lines(&log, "Success 505"), Value::Null, "no score without 505.mcf_r"),
    ] {
        let times = sandbox.write("f", text).run("f --times --format json").warns(warning).json();
        let (mcf, score) = (&times["workloads"][2], &times["scores"][0]);
        assert_eq!(
            json!([mcf["status"], mcf["seconds"], mcf["ratio"], score["score"]]),
            json!([status, null, null, null])
        );
        let mut failures = mcf["iterations"].as_array().unwrap().iter().filter(|each| each["status"] != "ok");
        assert!(failures.all(|each| each["ratio"].is_null() && each["seconds"].is_null()));
    }
    for (text, warning) in [
        (without_lines(&rsf, "557_xz_r"), "int_rate has no score without 557.xz_r"),
        (log[..log.find("  Running (#3)").unwrap()].to_owned(), "the log breaks off"),
    ] {
        let run = sandbox.write("f", text).run("f --times --format json").warns(warning);
        assert_eq!(run.json()["scores"][0]["score"], Value::Null);
    }
    let part = sandbox.run("results --times --workloads 505,557 --format json").quietly().json();
    assert_eq!(part["scores"][0]["score"], Value::Null);
    sandbox.write("f", rsf.repeat(2)).run("f --times").exits(1, "two results are joined");
    sandbox.write("f", log.repeat(2)).run("f --times").exits(1, "several logs are joined");
}

#[test]
fn what_spec_says_of_the_run_is_passed_on() {
    let sandbox = Sandbox::new();
    sandbox.edit(CLANG, "cpu2017.valid: S", "cpu2017.valid: X\nspec.cpu2017.errors000: /home/do not print");
    let run = sandbox.run("results --times --format json").warns("SPEC marks this run as not valid");
    assert_eq!(run.json()["scores"][0]["valid"], false);
    for flags in ["results --baseline gcc", "results --list", &format!("{LOG} --times")] {
        for format in ["table", "markdown", "latex", "csv", "json"] {
            let run = sandbox.run(&format!("{flags} --format {format}")).succeeds();
            assert!(!format!("{run:?}").contains("do not print"));
        }
    }
    let run = sandbox.edit(GCC, "basemean: ", "basemean: 1").run(&format!("{GCC} --times --format json"));
    assert_eq!(run.warns("but the file states 1").json()["scores"][0]["score"], Value::Null);
}

#[test]
fn an_unreadable_file_matters_only_if_it_may_be_the_newest() {
    let sandbox = Sandbox::new();
    sandbox.write(GCC, "").write(LOG, "").write("results/make.log", [0]).run("results --times").quietly();
    sandbox.write("results/CPU2017.003.log", "").run("results --times").warns("003.log: the file is empty");
    sandbox.write("f.rsf", "Dear diary\n").run("f.rsf --times").exits(1, "f.rsf: no run of SPEC CPU");
}

#[test]
fn without_result_files_the_run_folders_give_times() {
    let sandbox = Sandbox::new();
    let dir = add_run(&sandbox, "505.mcf_r", "run_base_refrate_x.0001");
    let children = "child started: 0, 100, 0, pid=1, 'prog'\nchild finished: 0, 106, 5000, sec=6, nsec=5000, pid=1, rc=0\n";
    sandbox.write(
        &format!("{dir}/speccmds.out"),
        format!("{children}run 1 elapsed time: 6, 870194000, 6.870194000\n"),
    );
    let times = sandbox.run("t --times --format json").warns("no result file of this run").json();
    assert_eq!(
        json!([times["workloads"][0]["seconds"], times["workloads"][0]["ratio"]]),
        json!([6.870194, null])
    );
    sandbox.edit(&format!("{dir}/speccmds.out"), "rc=0", "rc=11");
    assert_eq!(sandbox.json("t --times")["workloads"][0]["seconds"], Value::Null);
}

#[test]
fn files_as_people_save_them_give_the_same_times() {
    let sandbox = Sandbox::new();
    for file in [CLANG, LOG] {
        let (text, job) = (sandbox.read(file), format!("{file} --times"));
        let clean = sandbox.json(&job);
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let titled = format!("# the run of last night\n\n{text}");
        for bytes in [text.replace('\n', "\r\n").into(), text.trim_end().into(), titled.into(), utf16] {
            sandbox.write(file, bytes);
            assert_eq!(sandbox.json(&job), clean, "{file}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_bytes_give_an_impossible_time(text in prop_oneof![mangled(CLANG), mangled(LOG)]) {
        let parts = read_file(Input::new("f", &text[..]), "f".as_ref()).unwrap_or_default();
        for timing in parts.iter().flat_map(|(_, timings)| timings) {
            prop_assert!(timing.times().chain(timing.ratio()).all(|value| value.is_finite() && value > 0.0));
        }
    }
}
