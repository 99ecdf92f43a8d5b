//! `--baseline`.

use serde_json::{Value, json};

use crate::finding::add_run;
use crate::support::{Sandbox, assert_close, column};
use crate::times::{CLANG, GCC, log, stated};

#[test]
fn a_baseline_is_a_path_or_a_label() {
    let sandbox = Sandbox::new();
    let times = sandbox.run("results --times --baseline gcc --format json").quietly().json();
    for flags in [format!("{CLANG} --baseline {GCC}"), format!("results --baseline {GCC}")] {
        assert_eq!(sandbox.json(&flags), times, "{flags}");
    }
    let ratio = |side: &Value| side["ratio"].as_f64().unwrap();
    for workload in times["workloads"].as_array().unwrap() {
        assert_close(&workload["speedup"], ratio(workload) / ratio(&workload["baseline"]));
    }
    let of_scores = stated(&sandbox, CLANG, "basemean") / stated(&sandbox, GCC, "basemean");
    assert!((times["scores"][0]["speedup"].as_f64().unwrap() - of_scores).abs() < 1e-7);

    assert_eq!(sandbox.json("results --baseline clang")["run"]["label"], "gcc");
    sandbox
        .run("results --baseline icc")
        .exits(1, "no such path, and no such label in results, which has clang, gcc");
    sandbox.run("results --label gcc --baseline gcc").exits(1, "no other run of label gcc");
    sandbox.run("results --baseline cpu2017/result").exits(1, "no run has size ref");
    sandbox.shell(&format!("mkdir gcc && cp {CLANG} gcc/renamed.rsf")).quietly();
    assert_eq!(sandbox.json("results --baseline gcc")["scores"][0]["speedup"], 1.0);
    sandbox.run("results --baseline gcc -o gcc/renamed.rsf").exits(1, "overwrite an input");
}

#[test]
fn the_mean_is_over_what_both_sides_ran() {
    let sandbox = Sandbox::new();
    let whole = column(&sandbox.json("results --baseline gcc")["workloads"], "speedup");
    sandbox.edit(GCC, "500_perlbench_r.base.000.valid: S", "500_perlbench_r.base.000.valid: RE");
    sandbox.edit(GCC, "502_gcc_r", "999_specrand_ir");
    let run = sandbox.run("results --baseline gcc --format json").warns("only this run has: 502.gcc_r");
    let times = run.warns("500.perlbench_r failed").json();
    let product: f64 = whole.as_array().unwrap()[2..].iter().map(|each| each.as_f64().unwrap()).product();
    assert_close(&times["scores"][0]["speedup"], product.powf(1.0 / 8.0));
    assert_eq!(json!([times["scores"][0]["compared"], times["workloads"][0]["speedup"]]), json!([8, null]));
    assert!(sandbox.run("results --baseline gcc").out.contains("8 of 10"));
}

#[test]
fn noise_is_not_taken_for_a_gain() {
    let sandbox = Sandbox::new();
    sandbox.write("old.log", log("x", "test", &[10.0, 10.1, 9.9]));
    for (seconds, speedup, verdict) in [
        (&[8.0, 8.1, 7.9][..], 1.25, json!("higher")),
        (&[20.0, 20.1, 19.9], 0.5, json!("lower")),
        (&[8.0, 12.0, 7.0], 1.25, json!("within-noise")),
        (&[8.0], 1.25, Value::Null),
    ] {
        let run = sandbox
            .write("new.log", log("x", "test", seconds))
            .run("new.log --baseline old.log --format json");
        let mcf = &run.quietly().json()["workloads"][0];
        assert_eq!(json!([mcf["speedup"], mcf["verdict"]]), json!([speedup, verdict]));
    }
}

#[test]
fn times_of_unequal_copies_have_no_speedup() {
    let sandbox = Sandbox::new();
    sandbox.write("old.log", log("x", "train", &[40.0, 40.1, 40.2]));
    sandbox.write("new.log", log("x", "train", &[50.0, 50.1, 50.2]).replace("copies=1", "copies=8"));
    let times = sandbox.run("new.log --baseline old.log --format json").warns("of 8 and of 1 copies").json();
    let mcf = &times["workloads"][0];
    assert_eq!(
        json!([mcf["seconds"], mcf["speedup"], mcf["verdict"], times["scores"][0]["speedup"]]),
        json!([50.1, null, null, null])
    );
}

#[test]
fn rate_is_never_compared_with_speed() {
    let sandbox = Sandbox::new();
    let log = |copies| {
        format!(
            "Ext = x\n Running 429.mcf ref base x default{copies}\n Success 429.mcf base ref ratio=20.00, runtime=456.000000\n"
        )
    };
    let rsf = |rate| {
        let keys =
            format!("ext: x,size: ref,rate: {rate},@ratio: 40,@reported_time: 228,@selected: 1,@valid: S")
                .replace('@', "results.429_mcf.base.000.");
        keys.split(',').map(|line| format!("spec.cpu2006.{line}\n")).collect::<String>()
    };
    sandbox.write("speed.log", log("")).write("rate.log", log(" (1 copy)"));
    sandbox.write("speed.rsf", rsf(0)).write("rate.rsf", rsf(1));
    for (own, other) in [("rate", "speed"), ("speed", "rate")] {
        for kind in ["log", "rsf"] {
            sandbox
                .run(&format!("{own}.rsf --baseline {other}.{kind}"))
                .exits(1, "rate run is never compared");
        }
        assert_eq!(sandbox.json(&format!("{own}.rsf --baseline {own}.log"))["workloads"][0]["speedup"], 2.0);
    }
}

#[test]
fn instruction_counts_are_compared_too() {
    let sandbox = Sandbox::new();
    for (number, label, count) in [(1, "old", 400), (2, "new", 300)] {
        let dir = add_run(&sandbox, "505.mcf_r", &format!("run_base_test_{label}.0000"));
        sandbox.write(
            &format!("{dir}/a.err"),
            format!("# $global-dynamic-counts\n*total {count}\n# END_GLOBAL_DYNAMIC_STATS\n"),
        );
        sandbox.write(&format!("t/result/CPU2017.00{number}.log"), log(label, "test", &[1.0]));
    }
    let times = sandbox.run("t --baseline old --instructions --format json").quietly().json();
    let mcf = &times["workloads"][0];
    assert_eq!(json!([mcf["instructions"], mcf["baseline"]["instructions"]]), json!([300, 400]));
    assert_close(&mcf["instructions_change_percent"], -25.0);
    assert_close(&times["scores"][0]["instructions_change_percent"], -25.0);
    assert!(sandbox.run("t --baseline old --instructions").out.contains("-25.0%"));
    sandbox.run("results --times --instructions").warns("no usable run folder");
}

#[test]
fn every_format_says_the_same() {
    let sandbox = Sandbox::new();
    let times = sandbox.json("results --baseline gcc");
    let (xz, suite) = (&times["workloads"][9], &times["scores"][0]);
    let csv = sandbox.run("results --baseline gcc --format csv").quietly().out;
    let lines: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let cell = |name| lines[10][lines[0].iter().position(|&column| column == name).unwrap()];
    sandbox.run("results --baseline gcc -o table.tex").quietly();
    let tables = ["table", "markdown"]
        .map(|format| sandbox.run(&format!("results --baseline gcc --format {format}")).out);
    let latex = sandbox.read("table.tex");
    assert!(latex.contains("\\toprule") && latex.contains("557.xz\\_r"));
    for (name, value, places) in [
        ("seconds", &xz["seconds"], 2),
        ("ratio", &xz["ratio"], 2),
        ("spread_percent", &xz["spread_percent"], 1),
        ("baseline_ratio", &xz["baseline"]["ratio"], 2),
        ("speedup", &xz["speedup"], 3),
        ("score", &suite["score"], 6),
        ("baseline_score", &suite["baseline"]["score"], 6),
        ("suite_speedup", &suite["speedup"], 3),
    ] {
        let value = value.as_f64().unwrap();
        assert_eq!(cell(name).parse(), Ok(value), "{name}");
        assert!(
            tables.iter().chain([&latex]).all(|text| text.contains(&format!("{value:.places$}"))),
            "{name}"
        );
    }
}

#[test]
fn each_run_has_the_instructions_of_its_own_folder() {
    let sandbox = Sandbox::new();
    for (number, count) in [(0, 1000), (1, 500)] {
        let folder = format!("run_base_test_x.000{number}");
        let dir = add_run(&sandbox, "505.mcf_r", &folder);
        let mix = format!("# $global-dynamic-counts\n*total {count}\n# END_GLOBAL_DYNAMIC_STATS\n");
        let setup = format!("  Setting up 505.mcf_r test base x (1 copy): {folder}\n Success");
        sandbox.write(&format!("{dir}/a.err"), mix);
        sandbox.write(
            &format!("t/result/CPU2017.00{}.log", number + 1),
            log("x", "test", &[1.0]).replacen(" Success", &setup, 1),
        );
    }
    let compare = "t --baseline x --instructions --format json";
    assert_close(
        &sandbox.run(compare).quietly().json()["workloads"][0]["instructions_change_percent"],
        -50.0,
    );
    sandbox.edit("t/result/CPU2017.001.log", "x.0000", "x.0001");
    let times = sandbox.run(compare).warns("may have used the same folder").json();
    assert_eq!(times["workloads"][0]["baseline"]["instructions"], Value::Null);
}

#[test]
fn a_run_against_itself_or_a_rival_result_draws_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.run("results --baseline results").warns("this very run");
    let copy = GCC.replace(".rsf", ".other.rsf");
    sandbox.write(&copy, sandbox.read(GCC)).run("results --times --label gcc").quietly();
    sandbox.edit(&copy, "reported_time: 311.", "reported_time: 411.");
    sandbox.run("results --times --label gcc").warns("has other times");
}
