//! Finding runs.

use serde_json::json;

use crate::support::{Sandbox, column};

/// Adds a run folder below `t/benchspec`, and returns its path in the sandbox.
pub fn add_run(sandbox: &Sandbox, workload: &str, folder: &str) -> String {
    let home = if workload.starts_with('4') { "CPU2006" } else { "CPU" };
    let (dir, name) =
        (format!("t/benchspec/{home}/{workload}/run/{folder}"), folder.rsplit('/').next().unwrap());
    sandbox.write(&format!("{dir}/speccmds.cmd"), format!("-o a.out -e a.err ../{name}/prog in\n"));
    dir
}

/// The run folders that are found, below `benchspec`.
fn found(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let dirs = column(&sandbox.json(&format!("t {flags}"))["workloads"], "dir");
    dirs.as_array()
        .unwrap()
        .iter()
        .map(|dir| dir.as_str().unwrap().split_once("/run/").unwrap().1.to_owned())
        .collect()
}

#[test]
fn the_originals_command_line_gives_its_bytes() {
    let sandbox = Sandbox::new();
    let expected = sandbox.read("expected.csv").replace("@ROOT@", sandbox.dir.to_str().unwrap());
    for args in [
        "cpu2017 --size test --label gcc-m64 --classes -o out",
        "./cpu2017/result/.. --s test --l=gcc-m64 --c --n 0000 --t base --o out",
    ] {
        let run = sandbox.run(args).warns("for 30 workloads");
        assert_eq!((sandbox.read("out"), run.err.matches("no run with").count()), (expected.clone(), 1));
    }
}

#[test]
fn ref_finds_every_suites_reference_runs() {
    let sandbox = Sandbox::new();
    for (workload, size) in [
        ("602.gcc_s", "refspeed"),
        ("505.mcf_r", "refrate"),
        ("777.zstd_r", "refrate"),
        ("760.rocksdb_r", "refrate"),
        ("429.mcf", "ref"),
    ] {
        add_run(&sandbox, workload, &format!("run_base_{size}_x.0000"));
    }
    add_run(&sandbox, "505.mcf_r.bak", "run_base_refrate_x.0000");
    add_run(&sandbox, "999.specrand_ir", "run_base_refrate_x.0000");
    for flags in ["", "--size ref --label x"] {
        let workloads = &sandbox.json(&format!("t {flags}"))["workloads"];
        assert_eq!(
            column(workloads, "name"),
            json!(["505.mcf_r", "602.gcc_s", "777.zstd_r", "760.rocksdb_r", "429.mcf"])
        );
        assert_eq!(column(workloads, "class"), json!(["int_rate", "int_speed", "int_rate", null, "int"]));
    }
    assert_eq!(found(&sandbox, "--size refspeed"), ["run_base_refspeed_x.0000"]);
    sandbox.run("t --workloads gcc_r").exits(2, "502.gcc_r, 721.gcc_r");
}

#[test]
fn workloads_have_short_names_and_keep_their_order() {
    let sandbox = Sandbox::new();
    let names =
        |flags: &str| column(&sandbox.json(&format!("cpu2017 --size test {flags}"))["workloads"], "name");
    assert_eq!(
        names("--workloads mcf_s,503,505.mcf_r,505"),
        json!(["605.mcf_s", "503.bwaves_r", "505.mcf_r"])
    );
    assert_eq!(names("--f speed"), json!(["605.mcf_s"]));
    sandbox.run("cpu2017 --workloads mcf_r,bogus --filter rate").exits(2, "unknown workload 'bogus'");
}

#[test]
fn what_is_left_out_must_be_the_only_fit() {
    let sandbox = Sandbox::new();
    for folder in ["run_base_test_a[1].x_y.0000", "run_base_train_b.0000", "run_peak_test_c.0003"] {
        add_run(&sandbox, "505.mcf_r", folder);
    }
    sandbox.run("t").exits(1, "choose one with --label: a[1].x_y, b");
    assert_eq!(found(&sandbox, "--size test"), ["run_base_test_a[1].x_y.0000"]);
    assert_eq!(found(&sandbox, "--tune peak --num 3"), ["run_peak_test_c.0003"]);
    sandbox.run("t --label 'a*'").exits(1, "--label c --size test --tune peak --num 3 (1 workload)");
    assert_eq!(column(&sandbox.json("t --list")["runs"], "label"), json!(["a[1].x_y", "b", "c"]));
}

#[test]
fn latest_goes_by_time_and_not_by_number() {
    let sandbox = Sandbox::new();
    for (number, started) in [(0, 200), (1, 300), (2, 100)] {
        let dir = add_run(&sandbox, "505.mcf_r", &format!("run_base_test_x.000{number}"));
        sandbox.write(&format!("{dir}/speccmds.out"), format!("runs started at\t{started}, 5, Thu\n"));
    }
    assert_eq!(found(&sandbox, "--num latest"), ["run_base_test_x.0001"]);
}

#[test]
fn experiments_are_not_mixed() {
    let sandbox = Sandbox::new();
    add_run(&sandbox, "505.mcf_r", "one/run_base_test_x.0000");
    assert_eq!(found(&sandbox, "--size test --label x"), ["one/run_base_test_x.0000"]);
    add_run(&sandbox, "557.xz_r", "two/run_base_test_x.0000");
    sandbox.run("t").exits(1, "--expid: one, two");
    assert_eq!(found(&sandbox, "--expid two"), ["two/run_base_test_x.0000"]);
}

#[test]
fn nothing_of_the_tree_is_overwritten() {
    let sandbox = Sandbox::new();
    let beside = |name| crate::VITAL_INPUTS[0].replace("speccmds.cmd", name);
    let of_the_run = ["mcf_r_base.gcc-m64", "inp.in", "inp.err", "compare.cmd"].map(beside);
    let results = ["cpu2017/result/CPU2017.001.log", "cpu2017/result/CPU2017.001.intrate.test.rsf"];
    for file in of_the_run.iter().map(String::as_str).chain(results).chain([crate::VITAL_INPUTS[0]]) {
        sandbox.shell(&format!("echo '#' >> {file}")).quietly();
        let before = sandbox.read(file);
        for flags in ["--size test", "--size ref", "--list", "--times", "--size test --jobs"] {
            sandbox.run(&format!("cpu2017 {flags} -o {file}")).exits(1, "overwrite an input");
        }
        assert_eq!(sandbox.read(file), before);
    }
    let own = beside("runs.txt");
    sandbox.write(&own, "earlier").run(&format!("cpu2017 --list -o {own}")).quietly();
}

#[test]
fn workloads_are_found_below_any_folder() {
    let sandbox = Sandbox::new();
    let recorded = "/old/benchspec/CPU/605.mcf_s/run/run_base_test_x.0000";
    let commands = format!("-C {recorded}\n-e a.err ../run_base_test_x.0000/prog {recorded}/in\n");
    let folders =
        ["kept/int/605.mcf_s/run_base_test_x.0000", "kept/fp/deep/619.lbm_s/run/run_base_test_x.0000"];
    for folder in folders {
        sandbox.write(&format!("{folder}/speccmds.cmd"), &commands);
    }
    sandbox.write("kept/result/CPU2017.001.log", "Label = x\n Error 619.lbm_s base test errorcode=VE\n");
    sandbox.shell("ln -s .. kept/loop").quietly();
    let paths = folders.map(|folder| format!("{}/{folder}", sandbox.dir.display()));
    let workloads = &sandbox.json("kept --status")["workloads"];
    assert_eq!(column(workloads, "dir"), json!(paths));
    assert_eq!(column(workloads, "status"), json!(["not-run", "invalid"]));
    assert_eq!(workloads[0]["commands"][0]["args"], json!([format!("{}/in", paths[0])]));
    for root in ["kept/int --size test --label x", "kept/int/605.mcf_s", folders[0]] {
        assert_eq!(column(&sandbox.json(root)["workloads"], "dir"), json!([paths[0]]), "{root}");
    }
}

#[test]
fn a_folder_above_or_within_a_tree_finds_its_logs() {
    let sandbox = Sandbox::new();
    for root in [".", "cpu2017/benchspec", "cpu2017/benchspec/CPU", "cpu2017/benchspec/CPU/503.bwaves_r/run"]
    {
        let workloads = &sandbox.json(&format!("{root} --size test --workloads 503 --status"))["workloads"];
        assert_eq!(column(workloads, "status"), json!(["invalid"]), "{root}");
    }
    sandbox.shell("cp -r cpu2017 copy").quietly();
    sandbox.run(". --size test --label gcc-m64").exits(1, "name a folder that holds only one");
    sandbox.run("results").exits(1, "add --times");
    sandbox.run(crate::times::LOG).exits(1, "add --times");
}

#[test]
fn a_suite_can_be_named_and_one_never_run_is_not_missed() {
    let sandbox = Sandbox::new();
    let intrate = "500.perlbench_r 502.gcc_r 505.mcf_r 520.omnetpp_r 523.xalancbmk_r 525.x264_r \
                   531.deepsjeng_r 541.leela_r 548.exchange2_r 557.xz_r";
    let folders: Vec<_> =
        intrate.split(' ').map(|name| add_run(&sandbox, name, "run_base_test_x.0000")).collect();
    let whole = sandbox.run("t --strict").quietly().out;
    for suite in ["intrate", "int_rate,505"] {
        assert_eq!(sandbox.run(&format!("t --w {suite}")).quietly().out, whole);
    }
    sandbox.run("t --workloads intrate,fprate").warns("for 13 workloads: 503.bwaves_r");
    std::fs::remove_dir_all(sandbox.dir.join(&folders[1])).unwrap();
    sandbox.run("t").warns("for 1 workload: 502.gcc_r");
}

#[test]
fn one_bad_workload_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    let bad = add_run(&sandbox, "502.gcc_r", "run_base_test_x,y.0000");
    add_run(&sandbox, "505.mcf_r", "run_base_test_x,y.0000");
    let run = sandbox.write(&format!("{bad}/speccmds.cmd"), "-N C\n").run("t");
    assert_eq!(run.warns("502.gcc_r is left out").warns("a comma in a path").out.lines().count(), 2);
}

#[test]
fn a_workloads_own_folder_may_be_its_run_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("a/403.gcc/speccmds.cmd", "-E X y_peak.z\n-o o -e e ./gcc_base.lab in\n");
    sandbox.write("b/429.mcf/speccmds.cmd", "-o o -e e ../run_base_ref_x.0003/mcf_base.x in\n");
    for (flags, exe) in [
        ("a", "a/403.gcc/gcc_base.lab"),
        ("a/403.gcc --label lab", "a/403.gcc/gcc_base.lab"),
        ("b --size ref --label x", "b/429.mcf/mcf_base.x"),
    ] {
        let command = &sandbox.json(flags)["workloads"][0]["commands"][0];
        assert_eq!(json!([command["exe"], command["args"]]), json!([sandbox.dir.join(exe), ["in"]]));
    }
    sandbox.run("a --size ref").exits(1, "it has --label lab (1 workload)");
}
