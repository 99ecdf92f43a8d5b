//! One recording for a whole sweep.

use serde_json::{Value, json};

use crate::joining::mpstat;
use crate::support::{Run, Sandbox, assert_close, column};
use crate::text::{BANNER, table};

/// 2026-12-25T12:00:00Z.
pub const NOON: i64 = 1_798_200_000;
const BERLIN: &str = "CET-1CEST,M3.5.0,M10.5.0/3";

/// Nine samples from noon on, whose `usr` is 0.03 times the second of their stamp.
fn from_noon() -> String {
    let stamps: Vec<String> = (0..10).map(|second| format!("12:00:0{second}")).collect();
    BANNER.to_owned() + &table(&stamps.iter().map(String::as_str).collect::<Vec<_>>())
}

pub fn run(zone: &str, recording: &str, log: &str, flags: &str) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("f", recording).write("log", format!("{log}\n"));
    sandbox.shell(&format!("TZ={zone} extend-log log f --window s,e {flags}"))
}

pub fn joined(zone: &str, recording: &str, start: &str, end: &str) -> Run {
    run(zone, recording, &format!("[::] a | | s={start} e={end}"), "--join --format json")
}

pub fn usr(run: Run) -> Value {
    run.json()["records"][0]["attribute"]["cpu_usr"].clone()
}

#[test]
fn a_record_gets_the_samples_that_lie_wholly_inside() {
    let windows = [
        (2.0, 6.0, json!(["12:00:03", "12:00:04", "12:00:05"])),
        (2.001, 5.999, json!(["12:00:04"])),
        (-1.0, 2.0, json!(["12:00:01"])),
        (7.5, 10.0, json!(["12:00:09"])),
    ];
    for (start, end, stamps) in windows {
        let log = format!("[::] a | | s={} e={}", NOON as f64 + start, NOON as f64 + end);
        let run = run("UTC", &from_noon(), &log, "--skip-samples 5 --format json").quietly();
        assert_eq!(column(&run.json()["records"], "timestamp"), stamps);
    }
}

#[test]
fn times_may_be_written_in_several_ways() {
    let times = [
        ("UTC", "1798200002", "1798200006"),
        ("JST-9", "1798167601,5", "1798167606.000000001"),
        ("JST-9", "2026-12-25T12:00:02", "2026-12-25T12:00:06.5"),
        ("JST-9", "2026-12-25T03:00:02Z", "2026-12-25T04:00:06,5+01:00"),
    ];
    for (zone, start, end) in times {
        assert_close(&usr(joined(zone, &from_noon(), start, end).quietly()), 0.12);
    }
}

#[test]
fn twelve_hour_clocks_and_midnight_are_followed() {
    let clocks = [
        ["23:59:58", "23:59:59", "00:00:00", "00:00:01", "00:00:02"],
        ["11:59:58 PM", "11:59:59 PM", "12:00:00 AM", "12:00:01 AM", "12:00:02 AM"],
        ["11:59:58 pm UTC", "11:59:59 pm UTC", "12:00:00 am UTC", "12:00:01 am UTC", "12:00:02 am UTC"],
        [
            "下午 11時59分58秒",
            "下午 11時59分59秒",
            "上午 12時00分00秒",
            "上午 12時00分01秒",
            "上午 12時00分02秒",
        ],
        ["1798243198", "1798243199", "1798243200", "1798243201", "1798243202"],
    ];
    for stamps in clocks {
        let recording = BANNER.to_owned() + &table(&stamps);
        assert_close(&usr(joined("UTC", &recording, "2026-12-25T23:59:59", "1798243202").quietly()), 0.075);
    }
}

#[test]
fn json_that_begins_just_before_midnight_has_the_day_befores_date() {
    let samples = [10.0, 20.0, 40.0].map(|usr| [("0", usr, 100.0 - usr)]);
    let json = mpstat(&samples.each_ref().map(|rows| &rows[..]))
        .replace("\"number-of", "\"date\": \"12/25/26\", \"number-of");
    // The first sample has no stamp before it, and so lies in no window.
    assert_close(&usr(joined("UTC", &json, "2026-12-25T11:59:59", "2026-12-25T12:00:03").quietly()), 0.3);
    let json = json.replace("\"12:00:", "\"00:00:");
    assert_close(&usr(joined("UTC", &json, "2026-12-26T00:00:01", "2026-12-26T00:00:03").quietly()), 0.4);
}

#[test]
fn sadfs_times_are_in_utc_and_sars_are_local() {
    let sandbox = Sandbox::new();
    let (text, json) = (sandbox.read("sysstat/sar-de.txt"), sandbox.read("sysstat/sar-de.json"));
    let load = |zone, recording, hour| {
        let (start, end) = (format!("2026-12-25T{hour}:11:00"), format!("2026-12-25T{hour}:11:04"));
        joined(zone, recording, &start, &end).quietly().json()["records"][0]["attribute"]["cpu_steal"].clone()
    };
    for steal in [load("UTC", &text, 21), load("UTC", &json, 21), load("CET-1", &json, 22)] {
        assert_close(&steal, (0.0102 + 0.02 + 0.02) / 3.0);
    }
}

#[test]
fn the_log_says_which_way_a_date_is_meant() {
    let dated = |date| from_noon().replace("2026-12-25", date);
    let dates = [
        ("03/11/22", "2022-03-11"),
        ("03/11/22", "2022-11-03"),
        ("22/11/03", "2022-11-03"),
        ("03.11.2022", "2022-11-03"),
        ("2022年11月03日", "2022-11-03"),
        ("Thursday 03 November 2022", "2022-11-03"),
    ];
    for (printed, day) in dates {
        let run = joined("UTC", &dated(printed), &format!("{day}T12:00:02"), &format!("{day}T12:00:06"));
        assert_close(&usr(run.quietly()), 0.12);
    }
    joined("UTC", &dated("03/11/22"), "2022-01-01T00:00:00", "2022-12-31T00:00:00")
        .exits(1, "date is ambiguous");
}

#[test]
fn times_that_stay_open_are_refused_with_the_cause() {
    let refused =
        |recording: &str, cause| joined("UTC", recording, "1798200002", "1798200006").exits(1, cause);
    refused(&from_noon().replace(BANNER, ""), "its date is missing");
    refused(&(BANNER.to_owned() + &table(&["02:21:16.PD", "02:21:17.PD"])), "'02:21:17.PD' is no sure time");
    refused(&(BANNER.to_owned() + &table(&["kl. 02.21 +0530", "kl. 02.21 +0530"])), "S_TIME_FORMAT=ISO");
    joined("No/Where", &from_noon(), "1", "2").exits(1, "TZ=No/Where");
}

#[test]
fn the_hour_that_comes_twice_is_told_apart() {
    let stamps = ["01:59:00", "02:10:00", "02:50:00", "02:10:00", "02:50:00", "03:10:00"];
    let recording = BANNER.replace("12-25", "10-25") + &table(&stamps);
    let between =
        |start, end| joined(BERLIN, &recording, &format!("2026-10-25T{start}"), &format!("2026-10-25T{end}"));
    assert_close(&usr(between("00:05:00Z", "00:55:00Z").quietly()), 0.06);
    assert_close(&usr(between("01:05:00Z", "01:55:00Z").quietly()), 0.12);
    between("02:05:00", "02:55:00").exits(1, "repeat or skip this time");
    joined("UTC", &recording, "2026-10-25T02:05:00", "2026-10-25T02:55:00").exits(1, "the clock goes back");
}

#[test]
fn days_may_be_joined_in_any_order() {
    let days = from_noon()
        + &from_noon()
            .replace("12-25", "12-24")
            .replace("4.00    0.50    0.00   95.50", "34.00    0.50    0.00   65.50");
    assert_close(&usr(joined("UTC", &days, "2026-12-24T12:00:01", "2026-12-24T12:00:03").quietly()), 0.36);
    assert_close(&usr(joined("UTC", &days, "2026-12-25T12:00:01", "2026-12-25T12:00:03").quietly()), 0.06);
}

#[test]
fn a_wrong_time_zone_shows_both_ranges() {
    joined("JST-9", &from_noon(), "1798200002", "1798200006")
        .exits(1, "records run from 2026-12-25 21:00:02 JST to 2026-12-25 21:00:06 JST")
        .exits(1, "samples from 2026-12-25 12:00:00 JST to 2026-12-25 12:00:09 JST")
        .exits(1, "set TZ");
    let indian = BANNER.to_owned() + &table(&["12:00:00 PM IST", "12:00:01 PM IST"]);
    joined("UTC", &indian, "1798200000", "1798200002").exits(1, "its times say IST, but TZ says UTC");
    joined("UTC", &indian, "2026-12-25T12:00:00", "2026-12-25T12:00:02").quietly();
    assert_close(&usr(joined("IST-5:30", &indian, "1798180200", "1798180202").quietly()), 0.03);
    let universal = indian.replace("IST", "UTC");
    assert_close(&usr(joined("JST-9", &universal, "1798200000", "1798200002").quietly()), 0.03);
}

#[test]
fn a_record_without_a_whole_sample_gets_no_load() {
    let times = ["s=1798200002 e=1798200006", "s=1798200002 e=1798200003.9", "s=1", "s=x e=2", "s=3 e=2"];
    let log = times.map(|times| format!("[::] a | | {times}")).join("\n");
    let run = run("UTC", &from_noon(), &log, "--join")
        .warns("log:2: no whole sample")
        .warns("log:3: the record gets no load: it has no e")
        .warns("log:4: the record gets no load: s=x")
        .warns("log:5: the record gets no load: its e is before its s");
    let has_load: Vec<bool> = run.out.lines().map(|line| line.contains("cpu_usr")).collect();
    assert_eq!(has_load, [true, false, false, false, false]);
}

#[test]
fn the_time_keys_make_no_configurations() {
    let record = |(n, start, end)| format!("[::] a | n={n} s={} e={} | ops={end}", NOON + start, NOON + end);
    let log = [("1.0", 0, 3), ("2", 3, 6), ("1", 6, 9), ("1", 6, 8)].map(record).join("\n");
    let table =
        run("UTC", &from_noon(), &log, "--join --fields samples,usr,ops --format table").quietly().out;
    let rows: Vec<Vec<&str>> = table.lines().skip(3).map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows, [["1.0", "4", "0.1350", "6.667"], ["2", "2", "0.1350", "6.000"]]);
    let records = &run("UTC", &from_noon(), &log, "--format json").quietly().json()["records"];
    assert_eq!(
        (column(records, "sample"), &records[5]["param"]),
        (json!([0, 1, 6, 7, 3, 4]), &json!({"n": 2}))
    );
}

#[test]
fn one_file_without_a_window_points_to_it() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep/log.txt sweep/mpstat.txt").exits(1, "differs in threads, so such records get no load");
    sandbox.run("sweep/log.txt sweep/mpstat.txt --mpstat-file x").exits(1, "not a folder");
    sandbox.run("sweep/log.txt sweep/mpstat.txt --window start").exits(2, "such as start,end");
    sandbox.run("sweep/log.txt sweep/mpstat.txt --window from,to").exits(1, "it has no from among its keys");
    sandbox.run("- - --window start,end").exits(2, "standard input");
}

#[test]
fn a_window_also_works_in_a_folder_and_on_standard_input() {
    let sandbox = Sandbox::new();
    let output = |args| sandbox.run(&format!("{args} --window start,end --join")).quietly().out;
    let expected = output("sweep/log.txt sweep/mpstat.txt");
    assert_eq!(expected.matches("cpu_usr").count(), 6);
    assert_eq!(output("sweep/log.txt sweep --mpstat-file mpstat.txt"), expected);
    assert_eq!(output("sweep/log.txt - <sweep/mpstat.txt"), expected);
    assert_eq!(output("- sweep/mpstat.txt <sweep/log.txt"), expected);
}
