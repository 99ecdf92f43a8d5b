//! A recording, or a pattern of them, without a log.

use serde_json::{Value, json};

use crate::summary::{assert_shows, rows, texts};
use crate::support::{Run, Sandbox, assert_close, column};
use crate::text::{BANNER, table};

const NIGHT: [&str; 6] = ["23:40:00", "23:50:00", "00:00:00", "00:10:00", "00:20:00", "00:30:00"];

/// The nth sample has 0.03 n CPUs of `usr`, and 0.01 of `sys`.
fn dated(date: &str, stamps: &[&str]) -> String {
    BANNER.replace("2026-12-25", date) + &table(stamps)
}

fn show(recording: &str, flags: &str) -> Run {
    Sandbox::new().write("f", recording).shell(&format!("TZ=JST-9 extend-log f {flags}"))
}

fn timestamps(run: Run) -> Value {
    column(&run.json()["records"], "timestamp")
}

#[test]
fn its_table_is_the_mean_and_the_peak_of_every_sample() {
    let run = show(&dated("2026-12-25", &["12:00:00", "12:00:10", "12:00:20", "12:01:00"]), "").quietly();
    assert!(run.out.starts_with("Load in CPUs, 2026-12-25 12:00:00 to 12:01:00\n"));
    let run =
        show(&dated("2026-12-25", &["12:00:00", "12:00:10", "12:00:20", "12:01:00"]), "--fields busy,usr");
    assert_eq!(rows(run.quietly()), ["load busy usr", "mean 0.0850 0.07500", "peak 0.1000 0.09000"]);
}

#[test]
fn csv_and_json_have_a_row_for_each_sample_with_its_date() {
    let recording = dated("12/25/26", &["11:59:00 PM", "11:59:30 PM", "12:00:30 AM"]);
    let csv = show(&recording, "--format csv --idle-thresholds 96").quietly().out;
    let without_sums = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        [&cells[..4], &cells[7..]].concat().join(",")
    };
    let expected = [
        "file,sample,timestamp,length_s,sys,usr,nle96",
        "f,0,2026-12-25 23:59:30,30,0.01,0.03,0",
        "f,1,2026-12-26 00:00:30,60,0.01,0.06,1",
    ];
    assert_eq!(csv.lines().map(without_sums).collect::<Vec<_>>(), expected);
    let run = show(&recording, "--format json --skip-samples 1").quietly();
    let record = &run.json()["records"][0];
    assert_eq!(
        [&record["name"], &record["sample"], &record["length_s"]],
        [&json!("CPU load"), &json!(1), &json!(60)]
    );
    assert_close(&record["attribute"]["busy"], 0.07);
}

#[test]
fn absolute_stamps_are_shown_in_tz_and_others_as_printed() {
    let first = |recording: &str| timestamps(show(recording, "--format json").quietly())[0].clone();
    assert_eq!(first(&Sandbox::new().read("sysstat/sadf.json")), "2026-12-25 21:51:31");
    assert_eq!(first(&dated("03/04/26", &["1798200000", "1798200001"])), "2026-12-25 21:00:01");
    assert_eq!(first(&dated("03.04.2026", &NIGHT)), "2026-04-03 23:50:00");
}

#[test]
fn a_date_that_is_in_doubt_is_not_guessed() {
    let ambiguous = dated("03/04/26", &NIGHT[..3]);
    show(&ambiguous, "").quietly();
    assert_eq!(
        timestamps(show(&ambiguous, "--format json").warns("ambiguous")),
        json!(["23:50:00", "00:00:00"])
    );
    let told = show(&ambiguous, "--format json --from 2026-04-03").quietly();
    assert_eq!(timestamps(told), json!(["2026-04-03 23:50:00", "2026-04-04 00:00:00"]));
    show(&ambiguous, "--from 2026-01-01").exits(1, "its date is missing or ambiguous");

    let unsure = dated("2026-12-25", &["02:21:16.PD", "02:21:17.PD", "02:21:18.PD"]);
    assert_eq!(timestamps(show(&unsure, "--format json").warns("have none"))[0], "02:21:17.PD");
    show(&unsure, "--from 02:21").exits(1, "no sure times");
    assert!(show(&unsure, "--format svg").quietly().out.contains(">Sample<"));
}

#[test]
fn from_and_to_choose_the_samples_that_lie_wholly_between() {
    let parts = [
        ("--from 23:50", json!([1, 2, 3, 4])),
        ("--from 23:00", json!([0, 1, 2, 3, 4])),
        ("--from 0:05", json!([3, 4])),
        ("--to 00:10", json!([0, 1, 2])),
        ("--from 23:45 --to 00:19:59", json!([1, 2])),
        ("--to 2026-12-25", json!([0, 1])),
        ("--from 2026-12-26 --to 00:20", json!([2, 3])),
        ("--from '2026-12-25 23:50' --to 2026-12-25T15:10Z", json!([1, 2])),
    ];
    let night = dated("2026-12-25", &NIGHT);
    for (flags, samples) in parts {
        let run = show(&night, &format!("{flags} --format json")).quietly();
        assert_eq!(column(&run.json()["records"], "sample"), samples, "{flags}");
    }
    show(&night, "--from 12:00 --to 13:00").exits(1, "run from 2026-12-25 23:40:00 to 2026-12-26 00:30:00");
    show(&night, "--from noon").exits(2, "such as 14:30");
    show(&night, "f --from 12:00").exits(2, "cannot be used with");
    show(&night, "--join").exits(2, "RECORDINGS");
}

fn sweep() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("t02-a.txt", dated("2026-12-25", &NIGHT[..2]))
        .write("t02-b.txt", dated("2026-12-27", &NIGHT[..4]));
    sandbox.write("t10-a.txt", dated("2026-12-26", &NIGHT[2..]));
    sandbox
}

#[test]
fn a_pattern_names_configurations_whose_repeats_are_pooled() {
    let sandbox = sweep();
    let expected = [
        "t,load,samples,usr",
        "02,mean,4.0000,0.0525",
        "02,peak,4.0000,0.0900",
        "10,mean,3.0000,0.0600",
        "10,peak,3.0000,0.0900",
    ];
    let table =
        sandbox.run("'t{t}-*.txt' --fields samples,usr --show value --decimals 4 --format csv").quietly().out;
    assert_eq!(table.lines().collect::<Vec<_>>(), expected);
    let records = &sandbox.json("'t{t}-*.txt' --from 2026-12-27")["records"];
    assert_eq!((&records[2]["param"], &records[2]["file"]), (&json!({"t": "02"}), &json!("t02-b.txt")));
    assert_eq!(column(records, "sample"), json!([0, 1, 2]));
    sandbox.run("'t*.txt' --from 2027-01-01").exits(1, "no whole sample lies between");
    sandbox.run("'t*.txt' -o t10-a.txt").exits(1, "overwrite an input");
    sandbox.write("t10-b.txt", "Dear diary\n").run("'t*.txt'").warns("t10-b.txt: no whole sample");
}

#[test]
fn recordings_of_two_hosts_are_no_repeats() {
    let table =
        rows(sweep().edit("t02-b.txt", "(host)", "(db)").run("'t02-*.txt' --fields samples").quietly());
    assert_eq!(table, ["host load samples", "host mean 1", "host peak 1", "db mean 3", "db peak 3"]);
}

#[test]
fn its_chart_is_the_load_over_the_time_of_day() {
    let sandbox = sweep();
    let one = texts(&sandbox, "t10-a.txt");
    assert_shows(&one, &["usr", "sys", "00:20", "Time of day, on 2026-12-26"], &["idle", "iowait", "busy"]);
    assert_shows(&texts(&sandbox, "t10-a.txt --fields idle"), &["idle"], &["usr"]);
    assert_shows(
        &texts(&sandbox, "'t{t}-a.txt'"),
        &["busy (CPUs)", "Time of day, from 2026-12-25"],
        &["usr"],
    );
}

#[test]
fn a_view_shows_means_and_peaks_in_place_of_the_samples() {
    let sandbox = sweep();
    let table = sandbox.run("'t{t}-a.txt' --fields usr --rows t --columns load --decimals 2").quietly();
    assert_eq!(rows(table), ["t mean peak", "2 0.03 0.03", "10 0.06 0.09"]);
    let chart = |load| texts(&sandbox, &format!("'t{{t}}-a.txt' --chart bars --where load={load}"));
    assert_shows(&chart("mean"), &["busy (CPUs)", "usr", "sys"], &[]);
    assert_shows(&chart("peak"), &["busy (CPUs)"], &["usr", "sys"]);
    // A file that is left out is not read.
    let records = &sandbox
        .write("t3-a.txt", "")
        .run("'t{t}-a.txt' --where t=2 --format json")
        .quietly()
        .json()["records"];
    assert_eq!(column(records, "file"), json!(["t02-a.txt"]));
    sandbox.run("t10-a.txt --where t=2 --format csv").exits(2, "no such key");
}

#[test]
fn what_is_no_recording_gets_a_hint() {
    let sandbox = sweep();
    sandbox.run("log.txt").exits(1, "a log comes first, and its recordings after it");
    sandbox.run("mpstat").exits(1, "such as 'mpstat/{name}'");
    sandbox.run("sysstat/since-boot.txt").exits(1, "the mean since boot");
    let last = sandbox.read("t10-a.txt");
    sandbox.run("t*.txt").exits(1, "one quoted pattern");
    assert_eq!(sandbox.read("t10-a.txt"), last);
    assert_eq!(sandbox.run("- <t10-a.txt").quietly().out, sandbox.run("t10-a.txt").out);
}
