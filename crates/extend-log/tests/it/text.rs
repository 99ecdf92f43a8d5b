//! The plain text of mpstat and sar.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, assert_close, column};

pub const BANNER: &str = "Linux 6.1.0 (host) \t2026-12-25 \t_x86_64_\t(2 CPU)\n\n";

/// A heading, and a sample for each further stamp. In the nth, the two CPUs have n and 2n percent of `usr`.
pub fn table(stamps: &[&str]) -> String {
    let mut text = format!("{:11}  CPU    %usr    %sys %iowait   %idle\n", stamps[0]);
    for (n, stamp) in stamps.iter().enumerate().skip(1) {
        for (cpu, share) in [("all", 1.5), ("0", 1.0), ("1", 2.0)] {
            let usr = share * n as f64;
            text += &format!("{stamp:11} {cpu:>4} {usr:7.2}    0.50    0.00 {:7.2}\n", 99.5 - usr);
        }
    }
    text
}

fn three_samples() -> String {
    BANNER.to_owned() + &table(&["12:00:00", "12:00:01", "12:00:02", "12:00:03"])
}

pub fn read(text: impl AsRef<[u8]>) -> Run {
    Sandbox::new().write("log", "[::] a | |\n").write("f", text).run("log f --skip-samples 0 --format json")
}

fn loads(run: Run) -> Value {
    column(&run.json()["records"], "attribute")
}

#[track_caller]
pub fn assert_usr(run: Run, expected: &[f64]) {
    let usr = column(&loads(run), "usr");
    assert_eq!(usr.as_array().unwrap().len(), expected.len(), "{usr}");
    expected.iter().enumerate().for_each(|(index, &cpus)| assert_close(&usr[index], cpus));
}

#[test]
fn text_and_json_of_one_data_file_give_the_same_load() {
    let sandbox = Sandbox::new();
    let of = |file| loads(read(sandbox.read(file)).quietly());
    // German, with other tables and a restart between its samples.
    let text = of("sysstat/sar-de.txt");
    assert_eq!((text.as_array().unwrap().len(), &text), (4, &of("sysstat/sar-de.json")));
}

#[test]
fn topology_columns_and_the_table_of_nodes_are_no_load() {
    let records = &read(Sandbox::new().read("sysstat/mpstat-us.txt")).quietly().json()["records"];
    assert_eq!(column(records, "timestamp"), json!(["09:11:05 PM", "09:11:06 PM", "09:11:07 PM"]));
    assert_close(&records[0]["attribute"]["idle"], 1.9804);
    assert_eq!(records[0]["attribute"].as_object().unwrap().len(), 13);
}

#[test]
fn any_locales_stamps_are_samples_and_its_averages_are_none() {
    let locales = [
        ("03:16:1# PM", "Average:"),
        ("03:16:1# PM IST", "Average:"),
        ("15.16.1#", "Keskiarvo:"),
        ("15:16:1#", "Moyenne\u{a0}:"),
        ("15:16:1#", "Trung bình:"),
        ("15:16:1#", "Konačno"),
        ("18時25分1#秒", "平均値:"),
        ("18시 25분 1#초", "평균:"),
        ("下午 06時25分1#秒 HKT", "平均時間："),
        ("۰۲:۲۱:۱#", "Minimum:"),
        ("179822721#", "Average:"),
        ("web-1 | 15:16:1#", "web-1 | Average:"),
    ];
    for (stamp, average) in locales {
        let [a, b, c] = ["0", "1", "2"].map(|second| stamp.replace('#', second));
        let text = BANNER.to_owned() + &table(&[&a, &b, &c, average]) + &table(&[average, average]);
        let run = read(text.replace(".50", ",50").replace(".00", ",00")).quietly();
        assert_eq!(column(&run.json()["records"], "timestamp"), json!([b, c]));
        assert_usr(run, &[0.03, 0.06]);
    }
}

#[test]
fn other_ways_of_printing_give_the_same_load() {
    let text = three_samples();
    let forms = [
        text.replace("%usr", "%user").replace("%sys", "%system"),
        text.replace("0\n", "0   1380.14\n").replace("%idle", "%idle    intr/s"),
        text.replace(".50", ".5%").replace(".00", ".0%"),
        text.replace(" all", "\x1b[32;22m all\x1b[0m").replace("0.50", "\x1b[34;1m0.50\x1b[0m"),
        text.replace("12:00:02       0", "....12:00:02       0"),
        text.replace("  ", "\t"),
        text.replace('\n', "\r\n\r\n"),
        text.trim_end().to_owned(),
        text.replace(BANNER, ""),
    ];
    for form in forms {
        assert_ne!(form, text);
        assert_eq!(loads(read(&form).quietly()), loads(read(&text)), "{form}");
    }
    assert_usr(read(text), &[0.03, 0.06, 0.09]);
}

#[test]
fn other_tables_are_no_load() {
    let tables = [
        ("INTR       all", "0      4.00"),
        ("CPU       MHz", "0   2596.14"),
        ("TEMP      degC     %temp     DEVICE", "1     45.00     50.00     coretemp"),
        ("runq-sz  plist-sz   ldavg-1   ldavg-5  ldavg-15", "2       140      1.91      1.34      1.10"),
        ("NODE    %usr    %sys %iowait   %idle", "all    9.00    0.50    0.00   90.50"),
    ];
    for (heading, row) in tables {
        let other = format!("\n12:00:02  {heading}\n12:00:03  {row}\n\n");
        let text = three_samples() + &other + &table(&["12:00:03", "12:00:04"]);
        assert_usr(read(text).quietly(), &[0.03, 0.06, 0.09, 0.03]);
    }
}

#[test]
fn a_harnesss_lines_change_nothing() {
    let lines = [
        "12:00:01 all done",
        "12:00:01 4 threads started",
        "12:00:01 wrote 80 MB/s",
        "12:00:01 starting the CPU test",
        "load average: 0.10 0.20 0.30",
        "12:00:01 read 80 MB/s wrote 20 MB/s",
        "Linux host 6.1.0 #1 SMP (2024-01-01) x86_64",
        "[::] a | n=1 | x=1",
    ];
    for line in lines {
        assert_usr(
            read(three_samples().replace('\n', &format!("\n{line}\n"))).quietly(),
            &[0.03, 0.06, 0.09],
        );
    }
}

#[test]
fn a_row_that_another_program_wrote_into_costs_its_sample() {
    let row = "12:00:02       1    4.00    0.50    0.00   95.50";
    for at in 1..row.len() {
        let text = three_samples().replace(row, &format!("{}done\n{}", &row[..at], &row[at..]));
        let run = read(&text).succeeds();
        // Text within the stamp may leave the row whole.
        if run.err.is_empty() {
            assert_usr(run, &[0.03, 0.06, 0.09]);
        } else {
            assert_usr(run.warns("mixed with other output"), &[0.03, 0.09]);
        }
    }
}

#[test]
fn a_short_last_number_is_a_cut_even_before_a_newline() {
    let text = three_samples();
    assert_usr(read(format!("{}\n", &text[..text.len() - 5])).warns("ends inside a sample"), &[0.03, 0.06]);
}

#[test]
fn rows_without_their_heading_are_a_warning() {
    let two_tables = table(&["12:00:00", "12:00:01"]) + &table(&["12:00:01", "12:00:02", "12:00:03"]);
    assert_usr(read(two_tables.split_once('\n').unwrap().1).warns("f:1: the sample is cut"), &[0.03, 0.06]);
    let damaged = three_samples() + &two_tables.replacen("%idle", "%idledone", 1);
    assert_usr(read(damaged).warns("f:14: the sample is cut"), &[0.03, 0.06, 0.09, 0.03, 0.06]);
}

#[test]
fn fewer_cpus_are_no_damage() {
    let without =
        |rows: &str| three_samples().lines().filter(|row| !row.contains(rows)).collect::<Vec<_>>().join("\n");
    assert_usr(read(without("12:00:02       1")).quietly(), &[0.03, 0.02, 0.09]);
    assert_usr(read(without("       1 ")).quietly(), &[0.01, 0.02, 0.03]);
    let one_sample = BANNER.to_owned() + &table(&["12:00:00", "12:00:01", "Average:"]);
    assert_usr(
        read(one_sample.replace("12:00:01       1    2.00    0.50    0.00   97.50\n", "")).quietly(),
        &[0.01],
    );
}

#[test]
fn a_tickless_cpu_may_lack_a_column() {
    let text = three_samples().replace("4.00    0.50    0.00   95.50", "0.00    0.00  100.00");
    assert_close(&loads(read(text).quietly())[1]["idle"], 1.975);
}

#[test]
fn recordings_may_follow_each_other() {
    let text = three_samples();
    assert_usr(read(text.repeat(2)).quietly(), &[0.03, 0.06, 0.09, 0.03, 0.06, 0.09]);
    let killed = &text[..text.len() - 20];
    assert_usr(
        read(format!("{killed}{text}")).warns("f:11: the sample is cut"),
        &[0.03, 0.06, 0.03, 0.06, 0.09],
    );
}

#[test]
fn the_aggregate_row_alone_needs_the_number_of_cpus() {
    let rows = table(&["12:00:00", "12:00:01"]).lines().take(2).collect::<Vec<_>>().join("\n") + "\n";
    let restarted = format!("{BANNER}{rows}\n11:00:00  LINUX RESTART\t(8 CPU)\n\n{rows}");
    assert_usr(read(restarted).warns("-P ALL"), &[0.03, 0.12]);
    read(&rows).exits(1, "the number of CPUs is missing");
    read(format!("Linux 2.6.18 (host) \t08/30/2010\n\n{rows}")).exits(1, "the number of CPUs is missing");
}

#[test]
fn nan_costs_one_value_and_is_named() {
    let load = &loads(read(three_samples().replace("1    4.00", "1    -nan")).warns("nan"))[1];
    assert_eq!((load.get("usr"), &load["sys"]), (None, &json!(0.01)));
}

#[test]
fn a_harnesss_lines_are_neither_rows_nor_banners() {
    let before_last_cpu =
        |line: &str| three_samples().replace("12:00:02       1", &format!("{line}\n12:00:02       1"));
    let vmstat = " 1  0      0 24088888   6320 484628    0    0     0     0   81  128  0  1 99  0  0";
    assert_usr(read(before_last_cpu(vmstat)).quietly(), &[0.03, 0.06, 0.09]);
    assert_usr(read(before_last_cpu("Linux perf (v6) started")).quietly(), &[0.03, 0.06, 0.09]);
    // This one may be a damaged heading, after which the columns are unknown.
    assert_usr(read(before_last_cpu("[12:00:02] CPU busy, %idle low")).warns("is skipped"), &[0.03]);
}

#[test]
fn sars_own_data_file_is_named() {
    read(b"\x96\xd5\x75\x21\x0c\x06\x01\x00").exits(1, "sar -f");
}
