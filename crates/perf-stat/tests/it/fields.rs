//! The original's fields and flags, and the other formats.

use serde_json::json;

use crate::support::{Sandbox, assert_close};

const ALL: &str = "cycles,instructions,branches,branch-misses,cache-misses,cache-references,dTLB-load-misses,dTLB-loads,\
                   iTLB-load-misses,iTLB-loads,stalled-cycles-backend,memstall-load,memstall-store,IPC,BRANCH-MISS-RATIO,\
                   CACHE-MISS-RATIO,DTLB-LOAD-MISS-RATIO,ITLB-LOAD-MISS-RATIO,MPKI,SBPI,SBPC,MEMORY-BOUND,STORE-BOUND";

const SMALL: &str = "200,,cycles,9,100.00,,\n100,,instructions,9,100.00,,\n50,,stalled-cycles-backend,9,20.00,,\n\
                     0,,branches,9,100.00,,\n0,,branch-misses,9,100.00,,\n3,,cpu-migrations,9,100.00,,\n";

#[test]
fn all_23_fields_give_the_originals_bytes() {
    let sandbox = Sandbox::new();
    let expected = sandbox.read("before.expected.txt");
    sandbox.run(&format!("raw out --input before.txt --legacy-stall-ratios --fields {ALL}")).quietly();
    assert_eq!(sandbox.read("out"), expected);
    let values: Vec<&str> = expected.split_whitespace().collect();
    let five: String = [0, 1, 4, 18, 21].map(|field| format!("{}\n", values[field])).concat();
    assert_eq!(sandbox.run("data - --input before.txt").quietly().out, five);
}

#[test]
fn stall_ratios_have_their_intended_formulas() {
    let run = Sandbox::new().write("f", SMALL).run("raw --input f --fields SBPI,SBPC");
    assert_eq!(run.warns("SBPI, SBPC: coverage is as low as 20.00%").out, " 0.5 0.25");
}

#[test]
fn what_is_unavailable_is_minus_one_with_a_reason() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.run("raw --input vm.txt").warns("cycles, instructions: not supported").out,
        " -1 -1 -1 -1 -1"
    );
    let run = sandbox.write("f", SMALL).run("raw --input f --fields BRANCH-MISS-RATIO,MPKI");
    assert_eq!(run.warns("branches: a count of zero").warns("cache-misses: not recorded").out, " -1 -1");
}

#[test]
fn para_is_read_as_a_tune_reads_it() {
    let sandbox = Sandbox::new();
    let with = |para: &str| sandbox.write("f", SMALL).run(&format!("raw --input f --para '{para}'"));
    assert_eq!(
        with("--int 5;--fields=IPC --f migrations --nic=eth0 --device sda --fields=IPC stop --fields=x;more")
            .quietly()
            .out,
        " 0.5 3 0.5"
    );
    with("--fields=IPC").exits(2, "--fields does not belong");
    with("--interval=0;--fields=IPC").exits(2, "seconds");
    with(";--fields=ipc").exits(2, "unknown field 'ipc'");
}

#[test]
fn any_event_of_a_file_is_a_field_or_can_stand_for_one() {
    let sandbox = Sandbox::new();
    sandbox.write("f", "200;;cycles;9;100.00\n30;;cpu/event=1,umask=2/;9;100.00\n7;;r7005;9;100.00\n");
    let run = sandbox.run(
        "raw --input f --fields cpu/event=1,umask=2/,STORE-BOUND --event memstall-store=cpu/event=1,umask=2/",
    );
    assert_eq!(run.quietly().out, " 30 15.0");
}

#[test]
fn a_baseline_gives_the_change_in_percent() {
    let sandbox = Sandbox::new();
    sandbox.write("old", SMALL).write("new", SMALL.replace("200,", "250,"));
    let row = &sandbox.json("--input new --baseline old --fields cycles,IPC")["rows"][0];
    assert_eq!(row["baseline"], json!({"counts": {"cycles": 200}, "metrics": {"IPC": 0.5}}));
    assert_close(&row["change_percent"]["cycles"], 25.0);
    assert_close(&row["change_percent"]["IPC"], -20.0);
    sandbox.run("raw --input new --baseline old").exits(2, "--baseline");
}

#[test]
fn csv_has_a_line_for_each_value_and_the_chart_a_panel_for_each_field() {
    let sandbox = Sandbox::new();
    let csv = sandbox.run("csv --input per-cpu-de.csv --by place --fields task-clock").quietly().out;
    let lines = [
        "per-cpu-de.csv,,,CPU0,,,task-clock,ms,102.68,100.0",
        "per-cpu-de.csv,,,CPU1,,,task-clock,ms,102.72,100.0",
    ];
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), lines);
    let svg = sandbox.run("svg --input intervals.txt --fields IPC,task-clock").quietly().out;
    assert!(
        ["IPC (per cycle)", "task-clock in each interval", "Time (s)"]
            .iter()
            .all(|label| svg.contains(label))
    );
}

#[test]
fn an_interval_without_any_chosen_count_keeps_its_row() {
    let text = "1.000000000,70,,branches,1000,100.00,,\n1.000000000,30,,cycles,1000,100.00,,\n\
                2.000000000,80,,branches,1000,100.00,,\n";
    let run = Sandbox::new().write("f", text).run("--input f --by interval --fields cycles --format csv");
    let values: Vec<_> = run.out.lines().skip(1).map(|row| row.split(',').nth(8).unwrap()).collect();
    assert_eq!(values, ["30", ""]);
}
