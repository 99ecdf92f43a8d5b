//! Many runs, by a pattern or by several labels.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_close, column};
use crate::times::{CLANG, GCC, log};

/// A text report of one workload. Its selected iteration is far from the mean.
fn report(workload: &str, copies: u64, ratio: f64) -> String {
    let row = |(ratio, mark): (f64, &str)| format!("{workload} {copies} {} {ratio} {mark}\n", 1600.0 / ratio);
    [(ratio / 2.0, "S"), (ratio, "*"), (ratio, "S")].map(row).concat()
}

fn compilers() -> Sandbox {
    let sandbox = Sandbox::new();
    for (cc, int, fp) in [("gcc", 10.0, 20.0), ("icx", 40.0, 20.0), ("llvm", 5.0, 10.0)] {
        sandbox.write(&format!("int_{cc}.txt"), report("505.mcf_r", 1, int));
        sandbox.write(&format!("fp_{cc}.txt"), report("519.lbm_r", 1, fp));
    }
    sandbox
}

fn csv(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("{flags} --decimals 1 --format csv")).succeeds().out
}

#[test]
fn a_pattern_gives_a_column_for_each_run() {
    let sandbox = compilers();
    assert_eq!(
        csv(&sandbox, "'*_{cc}.txt'"),
        "name,gcc,icx,llvm\n519.lbm_r,20.0,20.0,10.0\n505.mcf_r,10.0,40.0,5.0\n"
    );
    assert_eq!(
        csv(&sandbox, "'int_{cc}.txt' --fields seconds"),
        "cc,seconds\ngcc,160.0\nicx,40.0\nllvm,320.0\n"
    );
    for fields in ["ratio", "seconds"] {
        assert_eq!(
            csv(
                &sandbox,
                &format!("'*_{{cc}}.txt' --baseline '*_gcc.txt' --where cc=llvm,icx --fields {fields}")
            ),
            "name,llvm,icx\n519.lbm_r,0.5,1.0\n505.mcf_r,0.5,4.0\ngeomean,0.5,2.0\n"
        );
    }
    let svg = sandbox.run("'*_{cc}.txt' --baseline '*_gcc.txt' --format svg").succeeds().out;
    assert!(["icx", "llvm", "505.mcf_r"].iter().all(|word| svg.contains(word)), "{svg}");
}

#[test]
fn runs_are_never_averaged() {
    let sandbox = compilers();
    assert_eq!(csv(&sandbox, "'int_*.txt'"), "label,ratio\nint_gcc,10.0\nint_icx,40.0\nint_llvm,5.0\n");
    let rows = &sandbox.json("'{suite}_*.txt' --where suite=int")["summary"];
    assert_eq!([column(rows, "n"), column(rows, "mean")], [json!([1, 1, 1]), json!([10.0, 40.0, 5.0])]);
    assert_eq!(rows[1]["params"]["file"], "int_icx.txt");
    sandbox.run("int_gcc.txt --baseline 'int_*.txt'").exits(1, "several baselines fit");
    sandbox.run("'int_{name}.txt'").exits(2, "{name} another name");
}

#[test]
fn no_label_is_dropped() {
    let sandbox = Sandbox::new();
    let pair = sandbox.json("results --label clang --baseline gcc");
    let study =
        sandbox.run("results --label gcc --label clang --baseline gcc --format json").quietly().json();
    assert_eq!(column(&study["runs"], "params"), json!([{"label": "gcc"}, {"label": "clang"}]));
    assert_eq!(study["runs"][1]["workloads"], pair["workloads"]);
    assert_close(
        &study["geomeans"][1]["change_percent"],
        (pair["scores"][0]["speedup"].as_f64().unwrap() - 1.0) * 100.0,
    );
    let table = sandbox.run("results --label gcc --label clang").quietly().out;
    assert!(table.contains("20.619750") && table.contains("clang"), "{table}");
    sandbox.run("results --label gcc --label icc").exits(1, "no run of the chosen workloads matches");
    sandbox.run("cpu2017 --label a --label b --jobs").exits(2, "at most one --label");
    sandbox.run("cpu2017 --size ref --workloads 505 --label gcc-m64 --label gcc-m64 --jobs").quietly();
}

#[test]
fn each_run_meets_the_baseline_with_its_parameters() {
    let sandbox = Sandbox::new();
    sandbox.shell(&format!("mkdir a b c; cp {GCC} {CLANG} a; cp {GCC} {CLANG} b; cp {CLANG} c")).quietly();
    sandbox.shell("for box in a b c; do mv $box box-$box; done; mkdir box-d").quietly();
    let run = sandbox.run("'box-{box}' --label clang --baseline gcc --format json");
    let study = run.warns("no such label in box-c").warns("box-d: no run").json();
    let files = |run: &Value| run["baseline"]["files"][0].as_str().map(|file| file[..5].to_owned());
    assert_eq!(
        json!(study["runs"].as_array().unwrap().iter().map(files).collect::<Vec<_>>()),
        json!(["box-a", "box-b", null])
    );
    sandbox.run("'box-{box}' --label clang --baseline gcc --where box=a,b").quietly();
    compilers()
        .run("'{suite}_icx.txt' --baseline '{suite}_{cc}.txt'")
        .exits(1, "no baseline has the same parameters");
}

#[test]
fn unlike_runs_do_not_share_a_table() {
    let sandbox = compilers();
    sandbox.write("int_eight.txt", report("505.mcf_r", 8, 80.0));
    let flags = "int_eight.txt --baseline int_gcc.txt --format json --fields";
    let changes = column(
        &sandbox.run(&format!("{flags} ratio,seconds")).warns("are not compared").json()["summary"],
        "change_percent",
    );
    assert_eq!(changes, json!([700.0, null]));
    sandbox
        .write("int_test.txt", log("x", "test", &[1.0]))
        .run("'int_{cc}.txt'")
        .exits(1, "--size: test, ref");
    sandbox.write("old_a.txt", "429.mcf 9120 228 40.0 *\n").write("old_b.txt", "429.mcf 1 228 40.0 *\n");
    sandbox.run("'old_*.txt'").exits(1, "old_b.txt is a rate run");
}
