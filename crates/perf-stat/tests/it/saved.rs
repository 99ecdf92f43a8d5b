//! Reading saved output.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, assert_close, column};

pub const HEADING: &str = "\n Performance counter stats for 'app':\n\n";

pub fn run(text: &str, flags: &str) -> Run {
    Sandbox::new().write("f", text).run(&format!("json --input f {flags}"))
}

#[track_caller]
pub fn counts(text: &str) -> Value {
    run(text, "").quietly().json()["rows"][0]["counts"].clone()
}

pub fn row(count: &str, event: &str) -> String {
    format!("{count:>18}      {event}\n")
}

#[test]
fn recorded_files_give_perfs_own_totals() {
    let sandbox = Sandbox::new();
    // perf's summary block, which must not be added to the intervals, has these sums.
    let total = &sandbox.json("--input intervals.txt")["rows"][0]["counts"];
    assert_eq!(
        [&total["cycles"], &total["instructions"], &total["context-switches"]],
        [4_344_777_929u64, 4536, 292]
    );
    let rows = &sandbox.json("--input intervals.txt --by interval")["rows"];
    assert_eq!((rows.as_array().unwrap().len(), &rows[0]["time_s"]), (20, &json!(0.200298175)));
    assert_eq!(sandbox.json("--input per-cpu-de.csv")["rows"][0]["counts"]["task-clock"], 205.4);
    assert_eq!(sandbox.json("--input de.json")["rows"][0]["counts"]["task-clock"], 1.253425);
}

#[test]
fn layouts_since_2010() {
    let texts = [
        format!(
            "{HEADING}       1.500000  task-clock-msecs         #      0.9 CPUs\n           2548  cycles  #  1.0 M/sec  (scaled from 40.00%)\n"
        ),
        format!(
            "{HEADING}          1.500000 task-clock                #    0.9 CPUs utilized\n             2,548 cycles   #  1.0 GHz  [40.00%]\n"
        ),
        format!(
            "{HEADING}          1,500000      task-clock (msec)\n             2.548      cpu-cycles  #  1 GHz\n    #  2 stalls  ( +-  1,38% )  (40,00%)\n"
        ),
        format!(
            "{HEADING}{}{}",
            row("1,500,000", "task-clock:u"),
            row("2 548", "cpu/event=cpu-cycles/u   (40.00%)")
        ),
        "1.50 ;msec ;task-clock ;1.2% ;9 ;100.00 ; ;\n2548 ; ;cycles:u ;0.1% ;9 ;40,00 ; ;\n".to_owned(),
    ];
    for text in texts {
        let row = &run(&text, "").quietly().json()["rows"][0];
        assert_eq!(
            (&row["counts"], &row["coverage_percent"]["cycles"]),
            (&json!({"cycles": 2548, "task-clock": 1.5}), &json!(40.0)),
            "{text}"
        );
    }
    assert_eq!(
        run("2548,cycles\n<not supported>,branches\n", "").json()["rows"][0]["counts"],
        json!({"cycles": 2548, "branches": null})
    );
    assert_eq!(
        counts(&format!("5      cycles\n{}", row("7", "cs"))),
        json!({"cycles": 5, "context-switches": 7})
    );
    assert_eq!(counts("2548,cycles,group\n7,cs,group\n"), json!({"cycles": 2548, "context-switches": 7}));
}

#[test]
fn the_workloads_output_is_no_row() {
    let noise = "1000 cycles\n  42 items processed\n7,cycles\n{\"event\": 1}\n12.5 MB/s\n";
    let expected = json!({"cycles": 5});
    assert_eq!(
        counts(&format!("{noise}{HEADING}{}\n  0,5 seconds time elapsed\n{noise}", row("5", "cycles"))),
        json!({"elapsed": 0.5, "cycles": 5})
    );
    assert_eq!(counts(&format!("{noise}5,,cycles,9,100.00,,\n{noise}")), expected);
    assert_eq!(counts(&format!("{noise}50% done     1.000000001 {}", row("5", "cycles")))["cycles"], 5);
    assert_eq!(
        run("hello5,,cycles,9,100.00,,\n", "").warns("f:1: other output runs into").json()["rows"][0]["counts"],
        expected
    );
    run("1000 cycles\n  42 items\n", "").exits(1, "no counter rows");
}

#[test]
fn a_damaged_row_is_not_lost_in_silence() {
    // A spreadsheet has split the decimal comma of `-x,` and saved with semicolons.
    run("5;;cycles;9;100;00;;\n102;68;msec;task-clock;9;100;00;;\n", "").warns("f:2: cannot read the row");
    run("5,,cycles,9,100,00,,\n102.0,68.0,msec,task-clock,9.0,100,00,,\n", "")
        .warns("f:2: cannot read the row");
    let rows = "CPU0,5,,cycles,9,100,,\nCPU1,1.5E+12,,cycles,9,99.5,,\n";
    assert_eq!(
        run(rows, "").warns("f:2: cannot read the row").json()["rows"][0]["counts"]["cycles"],
        Value::Null
    );
    run(&format!("{HEADING}{}{}", row("5", "cs"), row("1x5", "cycles")), "")
        .warns("f:5: cannot read the row");
}

#[test]
fn places_and_cgroups_are_summed_or_split() {
    let text = "S0-D0-C0,2,1,,cs,a,9,100.00\nS0-D0-C0,2,2,,cs,b,9,100.00\nS0-D0-C1,2,4,,cs,a,9,100.00\n";
    let by = |flags: &str| {
        column(&column(&run(text, flags).quietly().json()["rows"], "counts"), "context-switches")
    };
    assert_eq!(
        [by(""), by("--by place"), by("--by cgroup"), by("--by place,cgroup")],
        [json!([7]), json!([3, 4]), json!([5, 2]), json!([1, 2, 4])]
    );
    let threads =
        format!("{HEADING}     Web Content-12 {}     1 worker-13 {}", row("1,000", "cs"), row("2", "cs"));
    assert_eq!(
        column(&run(&threads, "--by place").json()["rows"], "place"),
        json!(["Web Content-12", "1 worker-13"])
    );
}

#[test]
fn each_appended_run_is_an_interval() {
    for events in [&["cycles"][..], &["cycles", "cs"]] {
        let one =
            |count| events.iter().map(|event| format!("{count},,{event},9,100.00,,\n")).collect::<String>();
        let rows = &run(&[1, 2, 4, 8].map(one).concat(), "--by interval").quietly().json()["rows"];
        assert_eq!(column(&column(rows, "counts"), "cycles"), json!([1, 2, 4, 8]));
    }
}

#[test]
fn only_counts_of_different_things_are_added() {
    let block = |rows: &[(&str, &str)]| {
        HEADING.to_owned() + &rows.iter().map(|(count, event)| row(count, event)).collect::<String>()
    };
    assert_eq!(
        counts(&block(&[("3", "cycles:u"), ("4", "cycles:k")])),
        json!({"cycles": 7, "cycles:u": 3, "cycles:k": 4})
    );
    assert_eq!(counts(&block(&[("3", "cycles:u"), ("9", "cycles")])), json!({"cycles": 9, "cycles:u": 3}));
    assert_eq!(
        counts(&block(&[("3", "armv8_pmuv3_0/cpu_cycles/"), ("9", "scf_0/cycles/")])),
        json!({"cycles": 3, "scf_0/cycles/": 9})
    );
    assert_eq!(counts(&block(&[("3", "cycles:G"), ("4", "cycles:H")]))["cycles"], 7);
    let twice = run(&block(&[("3", "cycles (40.00%)"), ("4", "cycles (60.00%)")]), "").warns("counted twice");
    assert_eq!(twice.json()["rows"][0]["counts"]["cycles"], 4);
}

#[test]
fn core_types_are_weighted_for_a_process_and_added_for_the_system() {
    let rows = row("1,000", "cpu_core/cycles/ (30.00%)") + &row("2,000", "cpu_atom/cycles/ (10.00%)");
    assert_eq!(counts(&format!("{HEADING}{rows}"))["cycles"], 1250);
    let system = run(&format!(" Performance counter stats for 'system wide':\n{rows}"), "").warns("10.00%");
    assert_eq!(system.json()["rows"][0]["counts"]["cycles"], 3000);
    assert_eq!(run(&rows, "").warns("would be a guess").json()["rows"][0]["counts"]["cycles"], Value::Null);
    assert_eq!(column(&run(&rows, "--by pmu").json()["rows"], "pmu"), json!(["cpu_core", "cpu_atom"]));
}

#[test]
fn a_ratio_divides_like_by_like() {
    let runs = |runs: &[&str]| runs.iter().map(|rows| format!("{HEADING}{rows}")).collect::<String>();
    let (cycles, instructions) = (row("100", "cycles"), row("200", "instructions"));
    let ipc = |run: Run| run.json()["rows"][0]["metrics"]["IPC"].clone();
    assert_close(
        &ipc(run(&runs(&[&(cycles.clone() + &instructions), &cycles]), "").warns("counted both sides")),
        2.0,
    );
    assert_close(&ipc(run(&runs(&[&cycles, &instructions]), "").warns("separate runs")), 2.0);
    assert_close(&ipc(run(&runs(&[&cycles, &cycles, &instructions]), "").warns("separate runs")), 2.0);
}

#[test]
fn counts_from_different_places_or_runs_are_not_passed_over() {
    let rows = "CPU0,5,,cycles,9,100.00\nCPU1,5,,cycles,9,100.00\nCPU0,9,,instructions,9,100.00\nCPU1,<not supported>,,instructions,0,100.00\n";
    assert_eq!(run(rows, "").warns("places").json()["rows"][0]["metrics"]["IPC"], Value::Null);
    run("1.000000001,100,,cs,9,100.00\n103,,cs,9,100.00\n", "").warns("differ from their sum");
}

#[test]
fn counts_are_exact_in_a_long_file() {
    let interval = |second| format!("{second:6}.000000001 {}", row("18,446,744,073,709,551,615", "cycles"));
    let text: String = (1..=20_000).map(interval).collect();
    let run = Sandbox::new().write("f", text).run("raw --input f --fields cycles");
    assert_eq!(run.quietly().out, format!(" {}", u128::from(u64::MAX) * 20_000));
}

#[test]
fn standard_input_serves_one_input_only() {
    Sandbox::new().run("--input - --baseline -").exits(2, "only one input");
}
