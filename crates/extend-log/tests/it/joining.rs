//! From records to files, and what is written.

use serde_json::json;

use crate::support::{Sandbox, assert_close, column};

/// An mpstat file with a sample for each list of `(cpu, usr, idle)` rows.
pub fn mpstat(samples: &[&[(&str, f64, f64)]]) -> String {
    let row = |(cpu, usr, idle): &(&str, f64, f64)| {
        format!(r#"{{"cpu": "{cpu}", "usr": {usr:.2}, "idle": {idle:.2}}}"#)
    };
    let sample = |(second, rows): (usize, &&[_])| {
        format!(
            "{{\"timestamp\": \"12:00:0{second}\", \"cpu-load\": [\n{}]}}",
            rows.iter().map(row).collect::<Vec<_>>().join(",\n")
        )
    };
    let samples: Vec<String> = samples.iter().enumerate().map(sample).collect();
    format!(
        "{{\"sysstat\": {{\"hosts\": [{{\"number-of-cpus\": 4, \"statistics\": [\n{}",
        samples.join(",\n")
    )
}

/// One CPU, whose load after the first sample is these.
pub fn loads(first: f64, second: f64) -> String {
    mpstat(&[&[("0", 1.0, 99.0)], &[("0", first, 100.0 - first)], &[("0", second, 100.0 - second)]])
}

pub const BY_N: &str = "log m --mpstat-file {n}.json";

#[test]
fn the_originals_command_line_gives_its_bytes() {
    let sandbox = Sandbox::new();
    sandbox.shell("cd upmem; cp log.txt.xz log.txz").succeeds();
    for log in ["upmem/log.txt", "upmem/log.txt.xz", "upmem/log.txz", "- <upmem/log.txt"] {
        sandbox.run(&format!("{log} upmem/mpstat out")).quietly();
        assert_eq!(sandbox.read("out"), sandbox.read("upmem/expected.txt"), "{log}");
    }
}

#[test]
fn a_value_finds_its_file_as_cast_or_as_typed() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "[::] a | n=08 k=01 |\n[::] a | n=09 k=01 |\n");
    sandbox
        .write("m/8/1.json", loads(10.0, 10.0))
        .write("m/08/01.json", loads(99.0, 99.0))
        .write("m/09/1.json", loads(20.0, 20.0));
    let records = &sandbox.json("log m --mpstat-file {n}/{k}.json")["records"];
    assert_eq!(column(&column(records, "attribute"), "usr"), json!([0.1, 0.1, 0.2, 0.2]));
}

#[test]
fn no_value_leads_outside_the_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.json", loads(1.0, 1.0)).write("m/x", "");
    for value in ["../secret", "x/../../secret", "/secret"] {
        sandbox
            .write("log", format!("[::] a | n={value} |\n"))
            .run(BY_N)
            .exits(1, "log:1: the record's values lead outside");
    }
    sandbox.run("log m --mpstat-file ../{n}.json").exits(2, "inside the folder");
}

#[test]
fn join_adds_the_mean_load_and_keeps_every_record() {
    let sandbox = Sandbox::new();
    sandbox.write("m/1.json", loads(50.0, 100.0));
    sandbox.write(
        "log",
        "[::] NMC-reconfiguration | n=1 | t=1\n[::] a | n=1 | t=2\n[::] a | n=2 | t=3\n[::] b | | t=x\n",
    );
    let run = sandbox
        .run("- m --mpstat-file {n}.json --join --idle-thresholds 10 <log")
        .warns("m/2.json: the mpstat file is missing");
    let expected = "[::] NMC-reconfiguration | n=1 | t=1.0\n[::] a | n=1 | cpu_idle=0.25 cpu_nle10=0.5 cpu_usr=0.75 t=2.0\n\
                    [::] a | n=2 | t=3.0\n[::] b |  | t=x\n";
    assert_eq!(run.out, expected);
}

#[test]
fn a_joined_record_keeps_nothing_of_the_one_before() {
    let sandbox = Sandbox::new();
    sandbox.write("m/1.json", loads(50.0, 50.0)).write("m/2.json", loads(25.0, 25.0));
    let records = [
        "a | n=1 | t=1 u=2",
        "a | n=1 | t=x u=",
        "a | n=1 | t=3",
        "a | n=2 | t=4",
        "b | n=2 | t=5",
        "b | n=2 | v=6 v=7",
        "b | n=2 | v=8 v=9",
    ];
    sandbox.write("log", records.map(|record| format!("[::] {record}\n")).concat());
    let csv = sandbox.run(&format!("{BY_N} --join --idle-thresholds 50 --format csv")).quietly().out;
    let expected = [
        "name,n,cpu_idle,cpu_nle50,cpu_usr,t,u,v",
        "a,1,0.5,1.0,0.5,1.0,2.0,",
        "a,1,0.5,1.0,0.5,x,,",
        "a,1,0.5,1.0,0.5,3.0,,",
        "a,2,0.75,0.0,0.25,4.0,,",
        "b,2,0.75,0.0,0.25,5.0,,",
        "b,2,0.75,0.0,0.25,,,7.0",
        "b,2,0.75,0.0,0.25,,,9.0",
    ];
    assert_eq!(csv.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn join_replaces_none_of_the_logs_values() {
    let sandbox = Sandbox::new();
    sandbox
        .write("m/1.json", loads(50.0, 50.0))
        .write("log", "[::] read | n=1 | ops=100 cpu_usr=7\n[::] write | n=1 | ops=10\n");
    let records =
        &sandbox.run(&format!("{BY_N} --join --format json")).warns("their own cpu_usr").json()["records"];
    assert_eq!(column(&column(records, "attribute"), "cpu_usr"), json!([7.0, 0.5]));
}

#[test]
fn options_choose_names_samples_and_thresholds() {
    let sandbox = Sandbox::new();
    sandbox.write("m/1.json", loads(50.0, 100.0)).write("log", "[::] warm-up | n=9 |\n[::] a | n=1 |\n");
    let run = sandbox
        .run(&format!("{BY_N} --name load --skip-name warm-up --skip-samples 2 --idle-thresholds 0,99.5"));
    assert_eq!(run.quietly().out, "[::] load | n=1 | idle=0.0 nle0=1 nle99.5=1 usr=1.0\n");
}

#[test]
fn the_work_is_accounted_for() {
    let sandbox = Sandbox::new();
    sandbox.write("m/0.json", loads(1.0, 1.0)).write("m/2.json", mpstat(&[&[("0", 1.0, 99.0)]]));
    sandbox.write(
        "log",
        "[::] a | n=0 numa=0 |\n[::] a | n=1 |\n[::] a | n=2 |\n[::] a | n=3 | cut\n[::] a | n=4",
    );
    let run = sandbox
        .run(BY_N)
        .warns("1.json: the mpstat file is missing")
        .warns("2.json: too short")
        .warns("log:4: 'cut'")
        .warns("log:5: ");
    assert_eq!(run.out.lines().count(), 2);
    assert_eq!(sandbox.run(&format!("{BY_N} --strict")).exits(1, "--strict").out, "");
    sandbox.run("log m").exits(1, "the first has n, numa. Say how the files are named with --mpstat-file");
    sandbox
        .run("log mpstat --mpstat-file {n}.json")
        .exits(1, "no record of the log has a usable mpstat file");
}

#[test]
fn json_and_csv_carry_numbers_index_and_timestamp() {
    let sandbox = Sandbox::new();
    sandbox
        .write("m/1.json", loads(50.0, 25.0))
        .write("log", "[::] a | n=1 name==x r=1.50 |\n[::] a | n=1 name=-x r=1.50 |\n");
    let record = &sandbox.json(BY_N)["records"][1];
    assert_eq!((&record["param"], &record["sample"]), (&json!({"n": 1, "name": "-x", "r": 1.5}), &json!(2)));
    let csv = sandbox.run(&format!("{BY_N} --format csv --name L --idle-thresholds 60")).out;
    assert_eq!(
        csv,
        "name,sample,timestamp,n,param_name,r,idle,nle60,usr\nL,1,12:00:01,1,'-x,1.5,0.5,1,0.5\nL,2,12:00:02,1,'-x,1.5,0.75,0,0.25\n"
    );
}

#[test]
fn files_read_in_parallel_keep_the_logs_order() {
    let sandbox = Sandbox::new();
    for n in 0..30 {
        sandbox.write(&format!("m/{n}.json"), " ".repeat(300_000 / (n + 1)) + &loads(n as f64, n as f64));
    }
    sandbox.write("log", (0..30).map(|n| format!("[::] a | n={n} |\n")).collect::<String>());
    let records = &sandbox.json(&format!("{BY_N} --skip-samples 2"))["records"];
    (0..30).for_each(|n| assert_close(&records[n]["attribute"]["usr"], n as f64 / 100.0));
}

#[test]
fn join_keeps_trace_lines_in_their_place() {
    let sandbox = Sandbox::new();
    let log = "[>>] run | n=1\n[--] no trace\n[::] a @ main.c:3 | n=1 |\n[--] run | n=01\n[<<] run | n=1\n";
    sandbox.write("m/1.json", loads(50.0, 50.0)).write("log", log);
    let record = "[::] a @ main.c:3 | n=1 | cpu_idle=0.5 cpu_nle50=1.0 cpu_usr=0.5";
    assert_eq!(
        sandbox.run(&format!("{BY_N} --join --idle-thresholds 50")).quietly().out,
        format!("[>>] run | n=1\n{record}\n[--] run | n=01\n[<<] run | n=1\n")
    );
    assert_eq!(column(&sandbox.json(&format!("{BY_N} --join"))["records"], "name"), json!(["a @ main.c:3"]));
}

#[test]
fn parameters_that_dfatool_takes_for_equal_do_not_differ() {
    let sandbox = Sandbox::new();
    sandbox.write("m/1.json", loads(50.0, 50.0));
    let with = |a, b| sandbox.write("log", format!("[::] a | n=1 r={a} |\n[::] a | n=1 r={b} |\n")).run(BY_N);
    for (a, b) in [("0.50", ".5"), ("2.0", "02"), ("-0.0", "0"), ("1.0e3", "1000")] {
        with(a, b).quietly();
    }
    for (a, b) in [("0.5", "0.51"), ("1e3", "1000"), ("1.2.0", "1.2.00")] {
        with(a, b).exits(1, "differs in r");
    }
}

#[test]
fn a_last_value_that_may_be_cut_is_left_out_where_it_is_used() {
    let sandbox = Sandbox::new();
    sandbox
        .write("m/1.json", loads(50.0, 50.0))
        .write("log", "[::] a | n=1 | ops=1234\n[::] a | n=1 | t=1 ops=12");
    let run = sandbox.run(&format!("{BY_N} --join")).warns("log:2: the last line has no newline");
    assert!(run.out.ends_with("cpu_usr=0.5 t=1.0\n"));
    sandbox.run(BY_N).quietly();
}
