//! Measuring: with a stand-in for perf, and with the real one.

use std::io::{BufRead, BufReader};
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
