//! Status and instruction counts.

use cpu2017_collector::read::{result_log, sde, specinvoke};
use proptest::prelude::*;
use serde_json::{Value, json};
use shared::io::input::Input;

use crate::TEXT_INPUTS;
use crate::finding::add_run;
use crate::support::{Sandbox, column, mangled, seeded};

#[test]
fn each_workload_has_its_status_and_count() {
    let sandbox = Sandbox::new();
    let workloads = &sandbox.json("cpu2017 --size test --status --instructions")["workloads"];
    assert_eq!(
        column(workloads, "name"),
        json!(["505.mcf_r", "548.exchange2_r", "503.bwaves_r", "605.mcf_s"])
    );
    assert_eq!(column(workloads, "status"), json!(["ok", "build-error", "invalid", "run-error"]));
    assert_eq!(column(workloads, "instructions"), json!([26_000_000_000u64, null, 12_000_000_000u64, null]));
    assert!(!sandbox.run("cpu2017 --size test").warns("exited with status 139").out.contains("548"));
}

#[test]
fn the_newest_log_about_this_very_run_decides() {
    let log = |label: &str, size: &str, line: &str| {
        format!("Tune = base,peak\nLabel = {label}\nSize = {size}\n{line}\n")
    };
    let success = log("x", "test", " Success 505.mcf_r base test ratio=1");
    let wrong = " Error 505.mcf_r base test ratio=0, errorcode=VE";
    let failed_build = log("x", "test", "*** Error building 505.mcf_r base");
    let cases = [
        (vec![], "not-run"),
        (vec![log("x", "test", wrong), success.clone()], "ok"),
        (vec![success.clone(), success.clone() + wrong], "invalid"),
        (
            vec![
                success.clone(),
                log("x-m64", "test", wrong),
                log("x", "train", "*** Error building 505.mcf_r base"),
            ],
            "ok",
        ),
        (
            vec![
                success.clone(),
                log("x", "test", &wrong.replace("base", "peak")),
                log("x", "test", &wrong.replace("505", "605")),
            ],
            "ok",
        ),
        (
            vec![
                success.clone(),
                log("x", "test", &format!("Setting up 505.mcf_r test base x: run_base_test_x.0001\n{wrong}")),
            ],
            "ok",
        ),
        (vec![success.clone(), failed_build.clone()], "build-error"),
        (vec![failed_build, log("x", "test", "Build successes for intrate: 505.mcf_r(base)")], "not-run"),
        (vec![log("x", "test", "Setup errors: 502.gcc_r(base), 505.mcf_r(base)")], "setup-error"),
        (vec![success + "%% Fake commands from benchmark_run"], "not-run"),
    ];
    for (logs, expected) in cases {
        let sandbox = Sandbox::new();
        add_run(&sandbox, "505.mcf_r", "run_base_test_x.0000");
        for (number, text) in (999..).zip(&logs) {
            sandbox.write(&format!("t/result/CPU2017.{number}.log"), text);
        }
        assert_eq!(
            sandbox.json("t --status --workloads 505")["workloads"][0]["status"],
            expected,
            "{logs:?}"
        );
    }
}

#[test]
fn what_only_the_log_knows_is_a_warning() {
    let sandbox = Sandbox::new();
    add_run(&sandbox, "433.milc", "run_base_ref_p9.0000");
    let error = " Error 433.milc base ref ratio=18360.00, runtime=0.500000\n";
    for (cause, status, warning) in [
        (
            "433.milc: copy 0 non-zero return code (exit code=0, signal=11)",
            "run-error",
            "failed while it ran",
        ),
        ("*** Miscompare of su3imp.out; for details see", "invalid", "gave wrong output"),
    ] {
        let log = format!("Ext = p9\n  Running (#1) 433.milc ref base p9 default\n{cause}\n{error}");
        sandbox.write("t/result/CPU2006.004.log", log);
        sandbox.run("t --workloads 433 --strict").exits(1, &format!("CPU2006.004.log: 433.milc {warning}"));
        assert_eq!(sandbox.json("t --status")["workloads"][0]["status"], status);
    }
    sandbox.write("t/result/CPU2006.004.log", "").run("t --workloads 433 --strict").quietly();
    sandbox.run("t --workloads 433 --status").warns("the log is ignored");
}

#[test]
fn a_stamp_before_each_line_changes_nothing() {
    let sandbox = Sandbox::new();
    let (log, job) = (sandbox.read(TEXT_INPUTS[3]), "cpu2017 --size test --status");
    let plain = sandbox.json(job);
    for stamp in
        ["2026-12-25 12:00:01(1.25): ", "[1798200001.25] ", "Dec 25 12:00:01 host runcpu[7]: ", "spec-1  | "]
    {
        sandbox.write(TEXT_INPUTS[3], log.lines().map(|line| format!("{stamp}{line}\n")).collect::<String>());
        assert_eq!(sandbox.json(job), plain, "{stamp}");
    }
}

#[test]
fn a_log_cut_before_its_verdict_vouches_for_nothing() {
    let sandbox = Sandbox::new();
    let status = |action: &str, lines: &str| {
        let header = format!("Action = {action}\nTune = base\nLabel = gcc-m64\nSize = test\n");
        let run = sandbox.write(TEXT_INPUTS[3], header + lines).run(&format!("{} --format json", crate::JOB));
        (
            run.json()["workloads"][0]["status"].clone(),
            run.err.contains("CPU2017.001.log: the log breaks off"),
        )
    };
    let (set_up, running) = (
        "  Setting up 505.mcf_r test base gcc-m64 (1 copy)\n",
        "  Running (#1) 505.mcf_r test base gcc-m64\n",
    );
    let success = " Success 505.mcf_r base test ratio=-0.00, runtime=0.980000\n";
    let second_iteration = [running, success, running].concat();
    for lines in ["Benchmarks selected: 505.mcf_r\n", set_up, running, &second_iteration, &success[..40]] {
        assert_eq!(status("validate", lines), (Value::Null, true), "{lines}");
    }
    // Set up by runcpu, and run by hand.
    assert_eq!(status("runsetup", set_up), (json!("ok"), false));
}

#[test]
fn a_run_that_left_files_is_not_called_not_run() {
    for file in ["a.out", "a.err", "speccmds.stdout", "compare.out"] {
        let sandbox = Sandbox::new();
        let dir = add_run(&sandbox, "505.mcf_r", "run_base_test_x.0000");
        sandbox.write(&format!("{dir}/compare.cmd"), "");
        assert!(sandbox.run("t --workloads 505 --status").quietly().out.ends_with(",not-run\r\n"));
        sandbox.write(&format!("{dir}/{file}"), "").run("t --workloads 505").quietly();
        assert!(
            sandbox.run("t --workloads 505 --status").warns("no status for 505").out.ends_with("a.err,\r\n")
        );
    }
}

#[test]
fn where_nothing_was_built_the_log_names_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("t/benchspec/CPU2006/403.gcc/build/list", "");
    sandbox
        .write("t/result/CPU2006.002.log", "Tune = base\nExt = x\nSize = ref\n*** Error building 403.gcc\n");
    assert!(sandbox.run("t --status --workloads 403").quietly().out.ends_with("403.gcc,,,build-error\r\n"));
    sandbox.run("t").exits(1, "--status shows what failed to build");
}

#[test]
fn a_child_that_failed_or_never_finished_is_a_warning() {
    let sandbox = Sandbox::new();
    let dir = add_run(&sandbox, "505.mcf_r", "run_base_test_x.0000");
    for (end, warning) in
        [("child finished: 0, pid=1, rc=139\nspecinvoke exit: rc=0\n", "signal 11"), ("", "has not finished")]
    {
        sandbox.write(
            &format!("{dir}/speccmds.out"),
            format!("child started: 0, 1, 2, pid=1, 'prog rc=0'\n{end}"),
        );
        assert!(sandbox.run("t --status").warns(warning).out.ends_with(",run-error\r\n"));
    }
}

#[test]
fn a_run_that_broke_off_between_commands_is_not_ok() {
    let sandbox = Sandbox::new();
    let file = TEXT_INPUTS[1].replace("505.mcf_r", "503.bwaves_r");
    sandbox.write(&file, sandbox.read(&file).split_inclusive('\n').take(4).collect::<String>());
    let run = sandbox.run("cpu2017 --size test --workloads 503 --status");
    assert!(run.warns("has not finished").out.ends_with(",run-error\r\n"));
}

#[test]
fn a_workload_that_never_built_can_be_asked_for_alone() {
    let run = Sandbox::new().run("cpu2017 --size test --workloads 548 --status");
    assert!(run.quietly().out.ends_with("548.exchange2_r,,,build-error\r\n"));
}

#[test]
fn a_count_needs_exactly_one_whole_report_a_command() {
    let sandbox = Sandbox::new();
    let (file, job) = (TEXT_INPUTS[2], format!("{} --format json", crate::JOB));
    let report = sandbox.read(file);
    let cases = [
        (report.replace("# END_GLOBAL_DYNAMIC_STATS\n", ""), "unfinished"),
        (report.clone() + "# Mix output version 10\n", "unfinished"),
        (report.repeat(2), "2 SDE reports for 1 command"),
        ("just the program's own\n".to_owned(), "no SDE instruction mix"),
    ];
    for (text, warning) in cases {
        assert_eq!(
            sandbox.write(file, text).run(&job).warns(warning).json()["workloads"][0]["instructions"],
            Value::Null
        );
    }
    sandbox.edit(TEXT_INPUTS[0], "/dev/stderr", "mix.txt").write(&file.replace("inp.err", "mix.txt"), report);
    assert_eq!(sandbox.run(&job).quietly().json()["workloads"][0]["instructions"], 26_000_000_000u64);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_bytes_cause_a_panic(out in mangled(TEXT_INPUTS[1]), mix in mangled(TEXT_INPUTS[2]), log in mangled(TEXT_INPUTS[3])) {
        let errors = [
            specinvoke::read(Input::new("f", &out[..]), 1).err(),
            sde::instructions(Input::new("f", &mix[..]), 1).err(),
            result_log::read(Input::new("f", &log[..]), None).err(),
        ];
        prop_assert!(errors.iter().flatten().all(|error| error.to_string().starts_with("f:")));
    }
}
