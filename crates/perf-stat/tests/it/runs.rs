//! Running commands: rounds, their input and output, their processes, and signals. None of it needs perf.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{PROGRAM, Run, Sandbox, column};

/// Takes some 30 ms of CPU time.
const WORK: &str = "dd if=/dev/zero of=/dev/null bs=1M count=1000 status=none";

pub fn row<'a>(report: &'a Value, field: &str) -> &'a Value {
    report["summary"].as_array().unwrap().iter().find(|row| row["field"] == field).unwrap()
}

fn mean(report: &Value, field: &str) -> f64 {
    row(report, field)["mean"].as_f64().unwrap()
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[track_caller]
fn assert_gone(sandbox: &Sandbox, pid: &str) {
    sandbox.shell(&format!("kill -0 {pid}")).exits(1, "No such process");
}

#[test]
fn time_cpu_and_memory_need_no_perf_and_draw_no_warning() {
    let line = format!("PATH=/nowhere '{PROGRAM}' --strict -r 3 -- /bin/sleep 0.02");
    let sandbox = Sandbox::new();
    let table = sandbox.shell(&line).quietly().out;
    let fields: Vec<_> = table.lines().skip(3).map_while(|line| line.split_whitespace().next()).collect();
    assert_eq!(fields, ["elapsed", "task-clock", "user", "sys", "max-rss"]);
    let report = sandbox.shell(&line.replace("--strict", "--format json")).quietly().json();
    assert!(mean(&report, "elapsed") >= 0.02 && mean(&report, "page-faults") > 10.0);
    assert!(mean(&report, "context-switches") >= 1.0);
    let cpu_ms = (mean(&report, "user") + mean(&report, "sys")) * 1000.0;
    assert!((mean(&report, "task-clock") - cpu_ms).abs() < 1e-6);
    let line = format!("PATH=/nowhere '{PROGRAM}' --fields IPC -- /bin/touch ran");
    sandbox.shell(&line).exits(1, "do without cycles, instructions");
    assert!(!sandbox.dir.join("ran").exists());
}

#[test]
fn each_run_has_its_own_peak_memory() {
    let dd = "dd if=/dev/zero of=/dev/null count=1 status=none bs={m}M";
    let report = Sandbox::new().json(&format!("-r 3 --sweep m=200,1 --fields max-rss -- {dd}"));
    let [large, small] = [0, 1].map(|at| &report["summary"][at]);
    assert!(
        large["min"].as_f64().unwrap() > 200.0 * 1024.0 && small["max"].as_f64().unwrap() < 50.0 * 1024.0
    );
}

#[test]
fn every_run_gets_the_same_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("in", "skipped\nabc\n");
    let count = "--against \"sh -c 'wc -c >>log'\" -r 3 -- sh -c 'wc -c >>log'";
    for (line, bytes) in [
        (format!("(read line; perf-stat {count}) <in"), "4"),
        (format!("(read line; perf-stat --together {count}) <in"), "4"),
        (format!("cat in | perf-stat {count}"), "12"),
        (format!("head -c 20000000 /dev/zero | perf-stat --together {count}"), "20000000"),
    ] {
        sandbox.write("log", "").shell(&line).quietly();
        let log = sandbox.read("log");
        assert!(log.lines().count() >= 6 && log.lines().all(|line| line == bytes), "{line}: {log}");
    }
}

#[test]
fn waiting_for_a_slow_pipe_is_not_measured() {
    let sandbox = Sandbox::new();
    let line = "(echo a; sleep 2; echo b) | perf-stat -r 2 --format json -- sh -c 'wc -l >>log'";
    let report = sandbox.shell(line).quietly().json();
    assert!(sandbox.read("log").lines().all(|line| line == "2"));
    assert!(row(&report, "elapsed")["max"].as_f64().unwrap() < 1.5, "{report}");
}

#[test]
fn an_idle_or_endless_pipe_hangs_nothing() {
    let sandbox = Sandbox::new();
    let (idle, _writer) = std::io::pipe().unwrap();
    Run::from(sandbox.command("perf-stat -r 3 -- true").stdin(idle).output().unwrap()).quietly();
    sandbox.shell("yes | perf-stat -r 3 -- sh -c 'head -n 1 >>log'").quietly();
    assert!(sandbox.read("log").starts_with("y\ny\ny\n"));
}

#[test]
fn a_pipe_that_no_run_reads_is_left_to_the_shell() {
    for lines in [3, 100_000] {
        let line = format!("seq {lines} | {{ perf-stat -r 2 -o out -- sleep 0.05; wc -l; }}");
        assert_eq!(Sandbox::new().shell(&line).quietly().out, format!("{lines}\n"));
    }
}

#[test]
fn the_commands_output_stays_out_of_ours() {
    let sandbox = Sandbox::new();
    let talk = "-- sh -c 'echo OUT; echo ERR >&2' talk";
    let said = |flags: &str| {
        let run = sandbox.run(&format!("--fields elapsed {flags} {talk}")).succeeds();
        (run.out.lines().filter(|line| *line == "OUT").count(), run.err)
    };
    assert_eq!(said("-r 2"), (0, String::new()));
    assert_eq!(said(""), (1, "ERR\n".to_owned()));
    assert_eq!(said("-r 2 --show-output"), (2, "ERR\nERR\n".to_owned()));
    assert_eq!(said("-r 2 --show-output --capture 'x=(1)'"), (2, "ERR\nERR\n".to_owned()));
    assert_eq!(said("--format json"), (0, "OUT\nERR\n".to_owned()));
}

#[test]
fn a_failed_run_is_named_with_the_end_of_its_errors() {
    let sandbox = Sandbox::new();
    let second_fails = "sh -c 'echo >>log; [ $(wc -l <log) -lt 2 ] || { seq 1000 >&2; exit 7; }'";
    let run = sandbox.run(&format!("-r 5 -- {second_fails}"));
    run.exits(1, "sh (run 2) exited with status 7, after saying: 997 / 998 / 999 / 1000");
    assert_eq!(row(&sandbox.json("-r 3 --ignore-failure -- false"), "elapsed")["n"], 3);
    sandbox.run("-r 3 --ignore-failure -- sh -c 'kill -SEGV $$'").exits(1, "died of signal 11");
    sandbox.run("-r 3 --prepare false -- touch ran").exits(1, "--prepare false exited with status 1");
    assert!(!sandbox.dir.join("ran").exists());
}

#[test]
fn a_round_has_each_command_once_in_random_order_with_one_padding() {
    let sandbox = Sandbox::new();
    sandbox.write("note", "echo $1 ${#BENCHPOST_PADDING} >>log");
    let report = sandbox.json("-r 30 --warmup 2 --against 'sh note old' -- sh note new");
    assert_eq!([&row(&report, "elapsed")["n"], &row(&report, "elapsed")["baseline"]["n"]], [30, 30]);
    let log = sandbox.read("log");
    let runs: Vec<_> = log.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert!(
        runs.len() == 64 && runs.chunks(2).all(|round| round[0].0 != round[1].0 && round[0].1 == round[1].1)
    );
    let first = runs[0];
    assert!(runs.iter().step_by(2).any(|run| run.0 != first.0) && runs.iter().any(|run| run.1 != first.1));
}

#[test]
fn a_sweep_fills_in_every_combination_and_a_value_stays_one_word() {
    let sandbox = Sandbox::new();
    sandbox.write("note", "echo \"$#:$1\" >>log");
    let flags = "--sweep 'a=x y,{b}' --sweep b=1,2 --prepare 'sh note p{b}' --fields elapsed";
    let report = sandbox.json(&format!("{flags} -- sh note '{{a}}/{{b}}{{c}}'"));
    let expected = ["1:p1", "1:p1", "1:p2", "1:p2", "1:x y/1{c}", "1:x y/2{c}", "1:{b}/1{c}", "1:{b}/2{c}"];
    assert_eq!(sorted_lines(&sandbox.read("log")), expected);
    let params =
        [("x y", "1"), ("x y", "2"), ("{b}", "1"), ("{b}", "2")].map(|(a, b)| json!({"a": a, "b": b}));
    assert_eq!(column(&report["summary"], "params"), json!(params));
}

#[test]
fn a_preparation_is_not_measured_and_may_build_the_program() {
    let report = Sandbox::new().json("-r 1 --prepare \"sh -c 'sleep 1; ln -s /bin/true built'\" -- ./built");
    assert!(mean(&report, "elapsed") < 0.9);
}

#[test]
fn a_pair_shares_one_cpu_and_wall_time_comes_from_runs_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("note", "grep Cpus_allowed_list /proc/self/status >>$1; echo 7");
    let flags = "--together -r 4 --prepare \"sh -c 'echo >>prepared'\" --capture 'n=(7)'";
    let report = sandbox.json(&format!("{flags} --against 'sh note old' -- sh note new"));
    let runs = ["task-clock", "elapsed", "n"].map(|field| &row(&report, field)["n"]);
    assert_eq!(runs, [4, 3, 3]);
    assert_eq!(sandbox.read("prepared").len(), 4 + 2 * 3);
    let (cpus, all) = (sandbox.read("new"), sandbox.shell("grep Cpus_allowed_list /proc/self/status").out);
    assert_eq!(cpus, sandbox.read("old"));
    let new = report["runs"].as_array().unwrap().iter().filter(|run| run["side"] == "new");
    for (run, cpus) in new.zip(cpus.lines()) {
        assert!(
            if run["together"] == true { !cpus.contains(['-', ',']) } else { cpus == all.trim_end() },
            "{cpus}"
        );
    }
}

#[test]
fn waiting_trips_the_gate_of_pairs() {
    let line = "--together --against 'sleep 0.01' --fail-on-regression --threshold 50 -- sleep 0.2";
    assert!(Sandbox::new().run(line).exits(3, "").out.contains("Regression beyond 50%: elapsed"));
}

#[test]
fn auto_gives_up_when_its_budget_is_spent() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("--budget 0.01 -- sh -c 'echo >>log; sleep 0.02'").quietly();
    assert!(run.out.contains("The budget ran out"));
    assert_eq!(sandbox.read("log").len(), 3, "a warm-up, and the two runs that a spread needs");
}

#[test]
fn work_that_outlives_the_command_is_counted() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("-r 2 -- sh -c '(setsid sleep 0.2 &) &'");
    assert!(mean(&report, "elapsed") >= 0.2);
    let report = sandbox.json(&format!("--together -r 3 --against true -- sh -c '{WORK} &'"));
    let faults = row(&report, "page-faults");
    assert!(faults["min"].as_f64().unwrap() > 256.0 && faults["baseline"]["mean"].as_f64().unwrap() < 200.0);
    sandbox
        .run("--together --against true -- sh -c 'setsid sleep 1 & sleep 0.1'")
        .exits(1, "sleep has detached itself");
}

#[test]
fn a_server_that_the_command_leaves_is_refused_and_ended() {
    let sandbox = Sandbox::new();
    sandbox.run("-r 2 -- sh -c 'sleep 600 & echo $! >pid'").exits(1, "left sleep running");
    assert_gone(&sandbox, &sandbox.read("pid"));
}

#[test]
fn children_from_before_are_none_of_ours() {
    let sandbox = Sandbox::new();
    sandbox.shell("sleep 600 >/dev/null 2>&1 & echo $! >pid; exec perf-stat -r 2 -- true").quietly();
    sandbox.shell("kill $(cat pid)").quietly();
}

#[test]
fn a_signal_ends_all_processes_and_keeps_the_finished_rounds() {
    let stubborn = "trap '' TERM INT HUP USR1; setsid sleep 600 & echo $!; wait";
    for signal in [Signal::TERM, Signal::INT, Signal::USR1] {
        let sandbox = Sandbox::new();
        sandbox
            .write("out.json", "earlier")
            .write("third", format!("echo >>log; [ $(wc -l <log) -lt 3 ] && exit; {stubborn}"));
        let line = "mkdir tmp; TMPDIR=tmp exec perf-stat -r 9 --show-output -o out.json -- sh third";
        let mut tool = sandbox.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let orphan = BufReader::new(tool.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        kill_process(Pid::from_child(&tool), signal).unwrap();
        assert_eq!(tool.wait_with_output().unwrap().status.signal(), Some(signal.as_raw()));
        assert_gone(&sandbox, &orphan);
        assert_eq!(row(&sandbox.json("--input out.json.partial"), "elapsed")["n"], 2);
        assert_eq!(sandbox.read("out.json"), "earlier");
        assert_eq!(sandbox.shell("ls -A . tmp | grep '^[.].*[a-z]'").out, "");
    }
}

#[test]
fn every_usage_error_comes_before_the_first_run() {
    let sandbox = Sandbox::new();
    for (flags, message) in [
        ("--against 'a | b'", "sh -c 'a | b'"),
        ("--against 'true >x'", "sh -c"),
        ("--prepare 'true && true'", "sh -c"),
        ("--against true --against false", "--against takes one command"),
        ("--against \"'sleep 1'\"", "give its words apart"),
        ("--against 'A=1 true'", "begin with env"),
        ("--together", "--against"),
        ("-r 0", "or auto"),
        ("-r 60000", "limit of 50000 runs"),
        ("-r 3 --budget 5", "--budget is for -r auto"),
        ("--sweep n=1,2", "no command holds {n}"),
        ("--sweep n=1,1", "comes twice"),
        ("-r 2 --higher-is-better elapsd", "did you mean elapsed"),
        ("--fail-on-regression", "--against or --baseline"),
        ("--capture 'x=\\d+'", "parentheses"),
        ("--capture 'elapsed=(1)'", "a field named elapsed exists"),
        ("--capture 'x=(1)' --fields x --against true --fail-on-regression", "--higher-is-better x"),
        ("--fields ELAPSED-X", "unknown field"),
    ] {
        sandbox.run(&format!("{flags} -- touch ran")).exits(2, message);
        assert!(!sandbox.dir.join("ran").exists(), "{flags}");
    }
    sandbox.run("/bin/touch ran").exits(2, "write -- /bin/touch");
    sandbox.run("--against no-such-program -- touch ran").exits(1, "cannot run no-such-program");
    assert!(!sandbox.dir.join("ran").exists());
    sandbox.run(r#"-r 1 --against "echo '|' \"a;b\" \\&" -- true"#).quietly();
}

#[test]
fn a_capture_is_the_number_in_the_last_match() {
    let sandbox = Sandbox::new();
    let captured = |text: &str| {
        let line = r"-r 2 --capture 'ops=(\S+) ops' --metric 'TWICE=2*{ops}' --fields TWICE --format json -- cat text";
        let run = sandbox.write("text", text).run(line).succeeds();
        (row(&run.json(), "TWICE")["mean"].as_f64(), run.err.contains("no line of the output matches"))
    };
    assert_eq!(captured("1 ops\r2 ops, 3.5 ops\nend\n"), (Some(7.0), false));
    assert_eq!(captured("\x1b[1m-1,234.5\x1b[0m ops"), (Some(-2469.0), false));
    for text in ["none", "1,5 ops", "1.234,567 ops", "1 ops\nnan ops"] {
        assert_eq!(captured(text), (None, true), "{text}");
    }
}

#[test]
fn a_capture_with_a_direction_is_gated() {
    let sandbox = Sandbox::new();
    let gate = |flags: &str, new: &str| {
        let common = r"-r 3 --fail-on-regression --threshold 40 --capture 'ops=(\d+)' --higher-is-better ops";
        sandbox.run(&format!("{common} {flags} --against 'echo 100' -- echo {new}"))
    };
    for flags in ["", "--together", "--fields ops"] {
        assert!(gate(flags, "50").exits(3, "").out.contains("ops -50.0%"));
        gate(flags, "none").exits(1, "no match for ops");
    }
    gate("--fields ops", "200").quietly();
    let run = sandbox.run(r"-r 3 --fail-on-regression --capture 'ops=(\d+)' --against 'echo 2' -- echo 1");
    assert!(run.err.contains("ops is not gated; give --higher-is-better ops"), "{run:?}");
}

#[test]
fn a_measurement_replaces_nothing_that_it_needs_or_that_is_not_its_own() {
    let sandbox = Sandbox::new();
    sandbox
        .shell("cp /bin/true bench; gzip -k before.txt; printf 'PERFILE2....' >stat.data; echo 1 >in")
        .quietly();
    for (line, file, status) in [
        ("perf-stat -o bench -- ./bench", "bench", 1),
        ("PATH=.:$PATH perf-stat -o bench --against bench -- true", "bench", 1),
        ("perf-stat -o in -- cat <in", "in", 1),
        ("perf-stat -o in -- cat ./in", "in", 1),
        ("perf-stat csv before.txt.gz -- true", "before.txt.gz", 2),
        ("perf-stat json stat.data -- true", "stat.data", 2),
        ("perf-stat csv results-v1.json", "results-v1.json", 2),
    ] {
        let bytes = || std::fs::read(sandbox.dir.join(file)).unwrap();
        let before = bytes();
        sandbox.shell(line).exits(status, file);
        assert_eq!(bytes(), before);
    }
    sandbox.run("-o results-v1.json -- true").quietly();
}

#[test]
fn an_unfinished_result_is_as_private_as_its_output_and_replaces_no_earlier_one() {
    let sandbox = Sandbox::new();
    sandbox.write("out", "").write("out.partial", "earlier").shell("chmod 600 out").quietly();
    sandbox.run("-r 3 -o out -- mkdir once").exits(1, "is in out.partial.2");
    assert_eq!(sandbox.shell("stat -c %a out.partial.2; cat out.partial").out, "600\nearlier");
}

#[test]
fn a_signal_while_writing_leaves_no_file_beside_the_output() {
    let sandbox = Sandbox::new();
    let mut tool = sandbox
        .command("mkdir to; exec perf-stat --input - --by interval -o to/out.csv")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // A pipe holds less than this, so the tool is reading and writing once it has all been taken.
    let rows: String =
        (1..20_000).map(|second| format!("{second}.000000000,5,,cycles,9,100.00,,\n")).collect();
    std::io::Write::write_all(tool.stdin.as_mut().unwrap(), rows.as_bytes()).unwrap();
    kill_process(Pid::from_child(&tool), Signal::TERM).unwrap();
    assert_eq!(tool.wait().unwrap().code(), None);
    assert_eq!(sandbox.shell("ls -A to").out, "");
}
