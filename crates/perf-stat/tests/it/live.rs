//! Measuring: with a stand-in for perf, and with the real one.

use std::fs::Permissions;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::support::{PROGRAM, Run, Sandbox, column};

/// Software events under the names of hardware ones, so that any machine can count them.
const EVENTS: &str =
    "--event cycles=software/config=0,name=cycles/ --event instructions=software/config=2,name=instructions/";

/// Runs with a perf that notes its arguments in `args`, and then does `script`.
fn with_mock(sandbox: &Sandbox, script: &str, args: &str) -> Run {
    let listing = "[ $1 = list ] && echo cycle_activity.stalls_mem_any exe_activity.bound_on_stores && exit";
    // Written by a shell: a file that this process had open for writing can be busy when it is run.
    sandbox.write("mock", format!("#!/bin/sh\n{listing}\necho \"$LC_ALL $*\" >args\n{script}\n"));
    sandbox.shell(&format!(
        "mkdir -p bin; cp mock bin/perf; chmod +x bin/perf; PATH=bin:$PATH exec perf-stat {args}"
    ))
}

#[test]
fn perf_is_asked_for_what_the_fields_need() {
    let sandbox = Sandbox::new();
    let rows = [
        "200;;cycles",
        "100;;instructions",
        "1;;cache-misses",
        "30;;cycle_activity.stalls_mem_any",
        "20;;exe_activity.bound_on_stores",
    ];
    let script: String = rows.map(|row| format!("echo '5.000000001;{row};9;100.00;;' >&2\n")).concat();
    assert_eq!(with_mock(&sandbox, &script, "raw -").quietly().out, " 200 100 1 10.0 25.0");
    let expected = "C stat -a -e cycles,instructions,cache-misses,cycle_activity.stalls_mem_any,exe_activity.bound_on_stores,\
                    task-clock,page-faults,context-switches,cpu-migrations -x; --interval-print 5000 --interval-count 1\n";
    assert_eq!(sandbox.read("args"), expected);
}

#[test]
fn flags_are_checked_before_measuring() {
    let sandbox = Sandbox::new();
    for (args, status) in
        [("xml out", 2), ("raw out --fields IPX", 2), ("--interval 0", 2), ("raw no/such/folder", 1)]
    {
        with_mock(&sandbox, "", args).exits(status, "error");
        assert!(!sandbox.dir.join("args").exists(), "{args}");
    }
}

#[test]
fn a_failure_of_perf_comes_with_its_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("out", "earlier");
    with_mock(&sandbox, "echo 'adjust /proc/sys/kernel/perf_event_paranoid' >&2; exit 255", "raw out")
        .exits(1, "sysctl");
    with_mock(&sandbox, "echo 'event syntax error' >&2; exit 129", "raw out -- touch ran")
        .exits(1, "event syntax error");
    sandbox.shell(&format!("PATH=/nowhere '{PROGRAM}' raw out")).exits(1, "linux-perf");
    assert!(sandbox.read("out") == "earlier" && !sandbox.dir.join("ran").exists());
}

#[test]
#[ignore = "needs perf"]
fn the_system_is_counted() {
    let rows = &Sandbox::new().json(&format!("{EVENTS} --interval 0.2 --count 2"))["rows"];
    assert_eq!(column(rows, "interval"), json!([1, 2]));
    let counts = &rows[1]["counts"];
    // These "cycles" are nanoseconds of each CPU.
    assert!(counts["cycles"].as_f64().unwrap() > 1.5e8);
    assert_eq!(
        rows[1]["metrics"]["IPC"],
        counts["instructions"].as_f64().unwrap() / counts["cycles"].as_f64().unwrap()
    );
}

#[test]
#[ignore = "needs perf"]
fn a_process_is_counted() {
    let run = Sandbox::new()
        .shell("yes >/dev/null & perf-stat raw -p $! --interval 0.3 --fields task-clock; kill $!");
    assert!((10.0..400.0).contains(&run.quietly().out.trim().parse::<f64>().unwrap()));
}

#[test]
#[ignore = "needs perf"]
fn a_command_is_counted_and_keeps_its_output_and_failure() {
    let sandbox = Sandbox::new();
    let run = sandbox.shell(
        "echo in | perf-stat raw out --fields page-faults -- sh -c 'cat; echo 5,,faults,9,100.00 >&2'",
    );
    assert_eq!((run.status, &*run.out, &*run.err), (Some(0), "in\n", "5,,faults,9,100.00\n"));
    let faults = sandbox.read("out");
    assert!(faults.trim().parse::<u64>().unwrap() > 50);
    for flags in ["", "--interval 0.1"] {
        sandbox.run(&format!("raw out {flags} -- sh -c 'exit 7'")).exits(1, "sh exited with status 7");
        assert!(
            sandbox
                .run(&format!("{flags} -- sh -c 'kill -9 $$'"))
                .exits(1, "sh died of signal 9")
                .out
                .contains("task-clock")
        );
    }
    assert_eq!(sandbox.run("-- no-such-program").exits(1, "cannot run no-such-program").out, "");
    assert_eq!(sandbox.read("out"), faults);
}

#[test]
#[ignore = "needs perf and pgrep"]
fn an_interval_is_printed_as_it_ends_and_ctrl_c_leaves_no_perf() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("exec perf-stat raw --interval 0.1 --count 6000 --fields task-clock");
    let mut tool = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(tool.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().trim().parse::<f64>().unwrap() > 0.0);
    let perf = sandbox.shell(&format!("pgrep -P {}", tool.id())).succeeds().out;
    kill_process(Pid::from_child(&tool), Signal::INT).unwrap();
    assert_eq!(tool.wait().unwrap().code(), None);
    sandbox.shell(&format!("kill -0 {perf}")).exits(1, "No such process");
}

#[test]
fn saved_output_is_never_taken_for_the_place_to_write() {
    let sandbox = Sandbox::new();
    with_mock(&sandbox, "", "before.txt").exits(2, "--input before.txt");
    with_mock(&sandbox, "", "--input sweep/old/threads1-*.txt").exits(2, "quote it");
    for file in ["before.txt", "de.json", "per-cpu-de.csv", "vm.txt"] {
        let saved = sandbox.read(file);
        with_mock(&sandbox, "", &format!("csv {file}")).exits(2, &format!("use --input {file}"));
        assert!(sandbox.read(file) == saved && !sandbox.dir.join("args").exists());
    }
    // This program's own output may be replaced.
    let row = "echo '5.000000001;200;;cycles;9;100.00;;' >&2";
    for format in ["raw", "data", "table", "markdown", "latex", "csv", "json", "svg"] {
        sandbox.run(&format!("{format} out --input intervals.txt --by interval")).succeeds();
        with_mock(&sandbox, row, "raw out --fields cycles").quietly();
        assert_eq!(sandbox.read("out"), " 200");
    }
}

#[test]
fn named_events_are_asked_of_perf_and_top_down_as_a_group() {
    let sandbox = Sandbox::new();
    let flags = "raw --fields major-faults,RETIRING,X,cycles:k --metric 'X={msr/tsc/}/{elapsed}'";
    with_mock(&sandbox, "echo '2.000000000;8;;msr/tsc/;9;100.00;;' >&2", flags).succeeds();
    let events = "task-clock,page-faults,context-switches,msr/tsc/,major-faults,cycles:k,\
                  {slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound},cpu-migrations ";
    assert!(sandbox.read("args").contains(events), "{}", sandbox.read("args"));
}

#[test]
#[ignore = "needs perf"]
fn an_output_that_cannot_be_replaced_is_found_before_the_command_runs() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkdir folder; perf-stat -o folder -- touch ran").exits(1, "folder");
    assert!(!sandbox.dir.join("ran").exists());
}

#[test]
#[ignore = "needs perf"]
fn any_event_of_perfs_is_a_field_and_a_command_has_its_times() {
    let sandbox = Sandbox::new();
    let work = "dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none";
    let flags = "--fields minor-faults,HALF,elapsed,user,sys,task-clock --metric 'HALF={minor-faults}/2'";
    let row = &sandbox.json(&format!("{flags} -- sh -c 'sleep 0.2; {work}'"))["rows"][0];
    let count = |name: &str| row["counts"][name].as_f64().unwrap();
    assert_eq!(row["metrics"]["HALF"], count("minor-faults") / 2.0);
    let (cpu, clock) = (count("user") + count("sys"), count("task-clock") / 1000.0);
    assert!(count("elapsed") > 0.2 + clock * 0.9 && cpu > clock * 0.5 && cpu < clock * 2.0 + 0.02, "{row}");
    sandbox.run("--fields no-such-event -- touch ran").exits(2, "no-such-event is no field");
    assert!(!sandbox.dir.join("ran").exists());
}

#[test]
#[ignore = "needs perf"]
fn each_side_of_a_pair_has_its_own_counts_and_the_gate_judges_them() {
    let sandbox = Sandbox::new();
    // Page faults follow the number of processes, however busy the machine is.
    let (small, more) = ("sleep 0", "sh -c 'sleep 0; sleep 0 &'");
    let gate = "--together -r 8 --fields minor-faults --fail-on-regression --against";
    assert!(
        sandbox.run(&format!("{gate} '{small}' -- {more}")).exits(3, "").out.contains("Regression beyond 5%")
    );
    assert!(sandbox.run(&format!("{gate} \"{more}\" -- {small}")).succeeds().out.contains("No regression"));
}

#[test]
#[ignore = "needs perf"]
fn events_that_stood_for_fields_do_so_in_saved_results() {
    let sandbox = Sandbox::new();
    sandbox
        .run("-r 2 --event cycles=minor-faults --event instructions=cs -o out.json -- sleep 0.01")
        .quietly();
    let saved: serde_json::Value = serde_json::from_str(&sandbox.read("out.json")).unwrap();
    assert!(crate::runs::row(&saved, "IPC")["mean"].as_f64().unwrap() > 0.0);
    assert_eq!(sandbox.json("--input out.json")["summary"], saved["summary"]);
}

#[test]
#[ignore = "needs perf"]
fn a_reader_that_leaves_ends_the_command_too() {
    let sandbox = Sandbox::new();
    let line = "perf-stat raw --interval 0.05 --count 6000 --fields elapsed -- sh -c 'echo $$ >pid; exec sleep 600 >&-' | head -n 3";
    assert_eq!(sandbox.shell(line).quietly().out.lines().count(), 3);
    sandbox.shell("kill -0 $(cat pid)").exits(1, "No such process");
}

#[test]
#[ignore = "needs perf and pgrep"]
fn a_signal_keeps_the_finished_intervals_and_leaves_no_perf() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let sandbox = Sandbox::new();
        sandbox.write("out", "earlier");
        // The command tells when it has been counted for some intervals.
        let line = "exec perf-stat json out --interval 0.05 --count 6000 --fields elapsed -- sh -c 'sleep 0.3; echo; exec sleep 60'";
        let mut tool = sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(tool.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let perf = sandbox.shell(&format!("pgrep -x -P {} perf", tool.id())).succeeds().out;
        kill_process(Pid::from_child(&tool), signal).unwrap();
        let run = Run::from(tool.wait_with_output().unwrap());
        assert!(run.status.is_none() && run.err.contains("is in out.partial"), "{run:?}");
        let kept: serde_json::Value = serde_json::from_str(&sandbox.read("out.partial")).unwrap();
        assert_eq!((&kept["rows"][0]["interval"], &*sandbox.read("out")), (&json!(1), "earlier"));
        sandbox.shell(&format!("kill -0 {perf}")).exits(1, "No such process");
    }
}

#[test]
#[ignore = "needs perf"]
fn a_command_that_times_out_still_has_its_counts() {
    let run = Sandbox::new()
        .shell("timeout 2 perf-stat raw --fields page-faults -- sleep 60")
        .exits(124, "interrupted");
    assert!(run.out.trim().parse::<u64>().unwrap() > 10);
}

#[test]
#[ignore = "needs perf"]
fn a_process_that_ends_early_is_mentioned() {
    let line = "sleep 1.5 & perf-stat raw -p $! --interval 0.2 --count 300 --fields elapsed & wait";
    Sandbox::new().shell(line).warns("ended while it was measured");
}

#[test]
#[ignore = "needs perf, setpriv, and root to become another user"]
fn an_ordinary_user_gets_no_count_of_what_the_kernel_does() {
    // The program may lie in a folder that the user cannot enter.
    let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap();
    let sandbox = Sandbox::new();
    let copy = folder.path().join("perf-stat").display().to_string();
    sandbox.shell(&format!("cp '{PROGRAM}' '{copy}'")).quietly();
    let as_nobody = |args: &str| {
        sandbox.shell(&format!(
            "cd /; setpriv --reuid=65534 --regid=65534 --clear-groups '{copy}' {args} -- sleep 0.01"
        ))
    };
    let paranoid: i32 =
        std::fs::read_to_string("/proc/sys/kernel/perf_event_paranoid").unwrap().trim().parse().unwrap();
    // The kernel's accounting of a whole run is open to anybody.
    assert!(as_nobody("raw --fields context-switches").quietly().out.trim().parse::<u64>().unwrap() >= 1);
    let named = as_nobody("raw --fields context-switches --interval 1");
    match paranoid {
        ..=1 => assert!(named.quietly().out.trim().parse::<u64>().unwrap() >= 1),
        // Past 2, only Debian's and Ubuntu's kernels refuse.
        3.. if named.status == Some(1) => _ = named.exits(1, "refused permission"),
        _ => {
            assert_eq!(named.warns("only user mode").out, " -1");
            let table = as_nobody("--interval 1").succeeds().out;
            assert!(
                table.contains("user mode only") && table.contains("No context-switches, cpu-migrations"),
                "{table}"
            );
        }
    }
}
