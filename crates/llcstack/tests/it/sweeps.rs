//! Patterns, repeats and baselines.

use serde_json::json;

use crate::database::{core, write_run};
use crate::support::{Sandbox, assert_close, column};
use crate::views::words;

pub const GRID: &str = "'{bench}/{bench}.ws{ws}' --baseline '{bench}/{bench}.ws016'";

/// Runs of these latencies, a quarter of each in `noc`.
pub fn runs(latencies: &[(&str, u64)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for &(dir, ns) in latencies {
        write_run(&sandbox, dir, &[("roi-begin", &[]), ("roi-end", &[core(4, 4 * ns, 3 * ns, ns); 2])]);
    }
    sandbox
}

pub fn grid() -> Sandbox {
    runs(&[("gcc/gcc.ws016", 10), ("gcc/gcc.ws128", 20), ("mcf/mcf.ws016", 40), ("mcf/mcf.ws128", 320)])
}

#[test]
fn each_benchmark_is_compared_with_its_own_baseline() {
    let result = grid().run(&format!("{GRID} --format json --strict")).quietly().json();
    assert_eq!(result["windows"][3]["params"], json!({"bench": "mcf", "ws": "128"}));
    assert_eq!(column(&column(&result["windows"], "change"), "total_ns"), json!([0.0, 10.0, 0.0, 280.0]));
    let geomean = &result["geomeans"][1];
    assert_eq!((&geomean["params"], &geomean["field"]), (&json!({"ws": "128"}), &json!("latency")));
    assert_close(&geomean["change_percent"], 300.0);
}

#[test]
fn the_table_is_benchmarks_by_configurations() {
    let sandbox = grid();
    let rows = words(&sandbox.run(GRID).quietly().out);
    assert_eq!(rows[1], "bench ws=16 ws=128");
    assert_eq!(
        rows[3..6],
        ["gcc 10 ns 20 ns (+100.0%)", "mcf 40 ns 320 ns (+700.0%)", "geomean +0.0% +300.0%"]
    );
    assert!(rows.contains(&"mcf 8 8 (+0.0%)".to_owned()), "{rows:?}");
    sandbox.run(&format!("{GRID} -o table.tex")).quietly();
    assert!(sandbox.read("table.tex").contains(r"+300.0\%"));
}

#[test]
fn parameters_are_last_columns_and_settings_stay_columns() {
    let sandbox = grid();
    let job = "'{bench}/*.ws{ws}' --config general/total_cores";
    let csv = sandbox.run(&format!("{job} --format csv")).quietly().out;
    let lines: Vec<&str> = csv.lines().collect();
    assert!(
        lines[0].starts_with("dir,general/total_cores,") && lines[0].ends_with(",share_percent,bench,ws")
    );
    assert!(lines[1].ends_with(",dram,7.5,75.0,gcc,016"), "{csv}");
    assert!(words(&sandbox.run(job).quietly().out).contains(&"mcf 128 2 8 320.00 240.00 80.00".to_owned()));
    let summary = sandbox.run(&format!("{job} --summary")).quietly().out;
    assert!(summary.ends_with("latency,ns,1,320.0,,320.0,320.0,,,,,,,mcf,128,,\n"), "{summary}");
}

#[test]
fn a_pattern_makes_repeats_and_folders_named_one_by_one_do_not() {
    let sandbox = runs(&[("new-1", 20), ("new-2", 24), ("old-1", 9), ("old-2", 11)]);
    for baseline in ["--baseline 'old-*'", "--baseline old-1 --baseline old-2"] {
        let result = sandbox.json(&format!("'new-*' {baseline}"));
        let row = &result["summary"][0];
        assert_eq!(
            (&row["n"], &row["mean"], &row["baseline"]["mean"]),
            (&json!(2), &json!(22.0), &json!(10.0))
        );
        assert_close(&row["change_percent"], 120.0);
        assert_eq!(result["windows"][0]["change"]["components"], json!({"dram": 7.5, "noc": 2.5}));
    }
    assert_eq!(column(&sandbox.json("new-1 new-2")["summary"], "n"), json!([1, 1]));
}

#[test]
fn a_broken_baseline_leaves_its_benchmark_out_of_the_geometric_mean() {
    let sandbox = grid();
    sandbox.write("mcf/mcf.ws016/sim.stats.sqlite3", "");
    let run = sandbox.run(&format!("{GRID} --format json")).warns("is left out").warns("has no baseline");
    let result = run.warns("over 1 of 2").json();
    assert_close(&result["geomeans"][1]["change_percent"], 100.0);
    assert_eq!(result["windows"][2]["change"], json!(null));
    sandbox.run(&format!("{GRID} --format svg")).succeeds();
    sandbox.run("gcc/gcc.ws016 --baseline mcf/mcf.ws016").exits(1, "the baseline");
    sandbox.run("'{bench}/none'").exits(1, "no folder matches");
}

#[test]
fn a_sweeps_parent_folder_gets_a_pattern_that_works() {
    let layouts: [(&[&str], &str); 7] = [
        (&["gcc/gcc.ws016", "gcc/gcc.ws064", "mcf/mcf.ws016"], "out/{bench}/{bench}.ws{ws}"),
        (&["a/a.DW_01-WS_002.out", "b/b.DW_02-WS_004.out"], "out/{bench}/{bench}.DW_{dw}-WS_{ws}.out"),
        (&["lru/fft", "lru/lu.cont", "srrip/fft"], "out/{bench}/{config}"),
        (&["mutex.n4", "tas_cas.n8"], "out/{bench}.n{n}"),
        (&["a-", "a-b"], "out/{bench}"),
        (&["l3-2mb", "l3-8mb"], "out/l3-{l3}"),
        (&["{x}/only one"], "out/{bench}/only one"),
    ];
    for (dirs, pattern) in layouts {
        let dirs: Vec<String> = dirs.iter().map(|dir| format!("out/{dir}")).collect();
        let sandbox = runs(&dirs.iter().map(|dir| (dir.as_str(), 1)).collect::<Vec<_>>());
        sandbox.run("out").exits(1, &format!("try '{pattern}'"));
        assert_eq!(column(&sandbox.json(&format!("'{pattern}'"))["windows"], "dir"), json!(dirs));
    }
}

#[test]
fn a_suggested_pattern_says_which_runs_it_leaves_out() {
    let sandbox = runs(&[("out/a/n2", 1), ("out/a/n4", 1), ("out/extra/a/shared", 1)]);
    let hint = "to read 2 runs, try 'out/a/n{n}'; that leaves out 1 run at another depth, which 'out/extra/a/shared' finds";
    sandbox.run("out").exits(1, hint);
}

#[test]
fn a_file_of_a_run_stands_for_its_folder() {
    let sandbox = Sandbox::new();
    for (files, folders) in [
        ("l3-2mb/sim.stats.sqlite3", "l3-2mb"),
        ("l3-2mb/sim.* --baseline l3-8mb/expected.txt", "l3-2mb --baseline l3-8mb"),
        ("'sweep/{bench}/2mb/sim.cfg'", "'sweep/{bench}/2mb'"),
    ] {
        assert_eq!(sandbox.json(files)["windows"], sandbox.json(folders)["windows"]);
    }
    assert_eq!(
        sandbox.shell("cd l3-2mb; llcstack sim.cfg").quietly().out,
        sandbox.read("l3-2mb/expected.txt")
    );
    sandbox
        .write("stray/sim.out", "")
        .run("stray/sim.out")
        .exits(1, "no sim.cfg beside it; name a result folder");
    sandbox.run("l3-2mb/sim.cfg -o l3-2mb/sim.cfg").exits(1, "input");
}

#[test]
fn runs_with_other_settings_are_no_repeats() {
    let sandbox = runs(&[("r1", 10), ("r2", 20), ("r3", 70)]);
    for (dir, ways) in [("r1", 4), ("r2", 4), ("r3", 16)] {
        let own = format!(
            "[cache]\nways = {ways}\nseed = 1{dir}\n[hooks]\nscript0name = \"/{dir}/s.py\"\n[general]\noutput_dir = \"/{dir}\""
        );
        sandbox.edit(&format!("{dir}/sim.cfg"), "[general]", &own);
    }
    let summary = &sandbox.run("'r*' --format json").quietly().json()["summary"];
    assert_eq!(column(summary, "params"), json!([{"ways": "4"}, {"ways": "16"}]));
    assert_eq!((column(summary, "n"), column(summary, "mean")), (json!([2, 1]), json!([15.0, 70.0])));
    sandbox.run("r1 --baseline r2 --baseline r3").exits(1, "differ in cache/ways (4 and 16)");
    sandbox.run("r3 --baseline r1 --baseline r2").quietly();
}

#[test]
fn the_speed_up_of_a_rate_needs_its_direction() {
    let sandbox = Sandbox::new();
    let job = "sweep/hash/8mb --baseline sweep/hash/2mb --show speedup --fields m --metric";
    sandbox.run(&format!("{job} 'm={{instructions}}/{{time}}'")).exits(2, "--higher-is-better m");
    sandbox.run(&format!("{job} 'm={{cycles}}/{{time}}'")).exits(2, "--higher-is-better m");
    sandbox.run(&format!("{job} 'm={{time}}/{{instructions}}'")).quietly();
    sandbox.run(&format!("{job} 'm=1/{{ipc}}'")).quietly();
}
