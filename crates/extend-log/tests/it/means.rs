//! Which samples count, how much, and for which runs.

use serde_json::{Value, json};

use crate::joining::{BY_N, loads, mpstat};
use crate::support::{Run, Sandbox, assert_close, column};
use crate::text::{BANNER, assert_usr, read, table};
use crate::window::{NOON, joined, run, usr};

fn mean_usr(recording: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("log", "[::] a | |\n").write("f", recording);
    usr(sandbox.run("log f --join --skip-samples 0 --format json").quietly())
}

fn stamped(stamps: &[&str]) -> String {
    BANNER.to_owned() + &table(stamps)
}

/// From noon on. As in every `table`, the nth sample has 0.03 n CPUs of `usr`.
fn at_seconds(seconds: impl IntoIterator<Item = u32>) -> String {
    let stamps: Vec<String> =
        seconds.into_iter().map(|at| format!("12:{:02}:{:02}", at / 60, at % 60)).collect();
    stamped(&stamps.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn a_sample_whose_percentages_cannot_be_true_is_no_load() {
    let (all, last) = ("all    3.00    0.50    0.00   96.50", "4.00    0.50    0.00   95.50");
    let rows = [
        (last, "0.00    0.00    0.00 2871.40"),
        (last, "4.00    0.50 429496729.60   95.50"),
        (last, "60.00   60.00    0.00   60.00"),
        (last, "40.00  -35.50    0.00   95.50"),
        (all, "all    0.00    0.00    0.00    0.00"),
    ];
    for (row, impossible) in rows {
        let text = at_seconds(0..4).replace(row, impossible);
        assert_usr(read(text).warns("skipped 1 sample whose percentages are impossible"), &[0.03, 0.09]);
    }
    assert_usr(read(at_seconds(0..4).replace("95.50", "97.50")).quietly(), &[0.03, 0.06, 0.09]);
    let (real, zeros) = ([("0", 10.0, 90.0)], [("0", 0.0, 0.0)]);
    assert_usr(read(mpstat(&[&real, &zeros, &[("all", 0.0, 500.0)]])).warns("skipped 2 samples"), &[0.1]);
    read(mpstat(&[&zeros])).exits(1, "no sample is possible");
}

#[test]
fn a_sample_of_no_length_is_no_load() {
    for seconds in [[0, 0, 60, 120], [0, 60, 60, 120]] {
        let run = read(at_seconds(seconds)).warns("skipped 1 sample whose interval has no length");
        assert!(!run.err.contains("boot"));
        assert_usr(run, &[if seconds[1] == 0 { 0.06 } else { 0.03 }, 0.09]);
    }
    let sadf = Sandbox::new().read("sysstat/sadf.json").replacen("\"interval\": 1", "\"interval\": 0", 1);
    assert_eq!(column(&read(sadf).warns("no length").json()["records"], "sample"), json!([1, 2]));
}

#[test]
fn the_mean_since_boot_is_no_load() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "[::] a | | s=1798227213 e=1798227299\n");
    for flags in ["", "--skip-samples 0", "--window s,e"] {
        sandbox.run(&format!("log sysstat/since-boot.txt {flags}")).exits(1, "the mean since boot");
    }
    let once = sandbox.read("sysstat/since-boot.txt").replace("(vm)", "(host)");
    assert_usr(read(once + &at_seconds(0..2)).warns("no length"), &[0.03]);
    // A loop around `mpstat -o JSON`.
    sandbox.write("f", format!("{}]}}]}}}}\n", mpstat(&[&[("0", 10.0, 90.0)]])).repeat(3));
    sandbox.run("log f").exits(1, "the mean since boot");
}

#[test]
fn samples_weigh_by_their_length() {
    assert_close(&mean_usr(&at_seconds([0, 1, 2, 60])), (0.03 + 0.06 + 58.0 * 0.09) / 60.0);
    let two_intervals = at_seconds([0, 1, 2]) + &at_seconds([10, 12]);
    assert_close(&mean_usr(&two_intervals), (0.03 + 0.06 + 2.0 * 0.03) / 4.0);
    let midnight = stamped(&["23:59:00", "23:59:10", "00:00:10"]);
    assert_close(&mean_usr(&midnight), (10.0 * 0.03 + 60.0 * 0.06) / 70.0);
}

#[test]
fn what_the_clock_alone_does_changes_no_weight() {
    let recordings = [
        at_seconds([0, 1, 3, 4, 5]),
        at_seconds([0, 1, 3, 3, 4]),
        at_seconds([0, 600, 1201, 1800, 2400]),
        stamped(&["01:59:58", "01:59:59", "03:00:00", "03:00:01", "03:00:02"]),
        stamped(&["02:59:58", "02:59:59", "02:00:00", "02:00:01", "02:00:02"]),
    ];
    recordings.iter().for_each(|recording| assert_close(&mean_usr(recording), 0.075));
}

fn between(recording: &str, start: i64, end: i64) -> Run {
    joined("UTC", recording, &(NOON + start).to_string(), &(NOON + end).to_string())
}

#[test]
fn samples_that_cover_less_than_half_of_a_run_give_it_no_load() {
    let ten = at_seconds(0..=10);
    assert_close(&usr(between(&ten, 0, 20).quietly()), 0.165);
    between(&ten, 0, 21).exits(1, "log:1: the samples cover only 10 s of the run's 21 s");
    between(&ten, -100, 11).exits(1, "cover only 10 s");
    between(&(at_seconds(0..=3) + &at_seconds(97..=100)), 0, 101).exits(1, "cover only 6 s");
    // The long sample ends after the run, so that three seconds would stand for all of it.
    between(&at_seconds([0, 1, 2, 3, 70]), 0, 60).exits(1, "cover only");
    // A full recording may have a single whole sample in a run.
    assert_close(&usr(between(&at_seconds([0, 60, 120, 180]), 1, 179).quietly()), 0.06);
}

#[test]
fn long_runs_that_overlap_get_the_plain_mean_of_their_samples() {
    let percent = |second: i64| (second * second % 97) as f64;
    let row = |at| format!("{} all {:.2} {:.2}\n", NOON + at, percent(at), 100.0 - percent(at));
    let recording = format!("{BANNER}{NOON} CPU %usr %idle\n") + &(1..3000).map(row).collect::<String>();
    let runs = [(0, 3000), (1, 2049), (63, 1025), (64, 2561), (1023, 1537), (700, 2999)];
    let log = runs.map(|(start, end)| format!("[::] a | | s={} e={}", NOON + start, NOON + end)).join("\n");
    let records = &run("UTC", &recording, &log, "--join --format json").succeeds().json()["records"];
    for (position, (start, end)) in runs.into_iter().enumerate() {
        let mean = (start + 1..end).map(percent).sum::<f64>() / (end - start - 1) as f64;
        assert_close(&records[position]["attribute"]["cpu_usr"], mean / 50.0);
    }
}

#[test]
fn a_file_that_configurations_share_gives_none_of_them_a_load() {
    let sandbox = Sandbox::new();
    sandbox.write("m/1.json", loads(50.0, 50.0)).write("m/2.json", loads(25.0, 25.0));
    sandbox.write("log", "[::] a | n=1 numa=0 |\n[::] a | n=1 numa=1 |\n[::] a | n=2 numa=0 |\n");
    let usr = |flags, key| {
        let run = sandbox.run(&format!("{BY_N} --format json {flags}")).warns("differs in numa");
        column(&column(&run.json()["records"], "attribute"), key)
    };
    assert_eq!(usr("--join", "cpu_usr"), json!([null, null, 0.25]));
    assert_eq!(usr("", "usr"), json!([0.25, 0.25]));
    sandbox.run("sweep/log.txt sweep/mpstat.txt --join").exits(1, "with --window START,END");

    let other = "[::] a | n_dpus=8 e_mode=PUSH n_elements=256 numa=1 |\n";
    sandbox.write("log", sandbox.read("upmem/log.txt") + other);
    let original = sandbox.run("log upmem/mpstat").warns("only the first is written");
    assert_eq!(original.out, sandbox.read("upmem/expected.txt"));
    sandbox.run("log upmem/mpstat --join").warns("such records get no load");
}

#[test]
fn every_recording_of_a_json_file_is_read() {
    let (first, second) = (loads(10.0, 20.0), loads(30.0, 40.0));
    let sandbox = Sandbox::new();
    let read =
        |text: String| sandbox.write("log", "[::] a | |\n").write("f", text).run("log f --format json");
    for between in ["", ",\n", "]}]}}", "]}]}}\n== run 2 ==\n", "\nTerminated\n"] {
        assert_usr(read(format!("{first}{between}{second}{between}")).quietly(), &[0.1, 0.2, 0.3, 0.4]);
    }
    let last_sample = first.rfind("{\"timestamp").unwrap();
    for length in last_sample..first.len() {
        let (samples, _) = crate::cuts::samples(format!("{}{second}", &first[..length]).as_bytes());
        let usr: Vec<f64> = samples.iter().filter_map(|sample| sample.per_cpu.first().copied()).collect();
        // The last brace alone takes nothing from a sample.
        let kept: &[f64] = if length == first.len() - 1 { &[1.0, 10.0, 20.0] } else { &[1.0, 10.0] };
        assert_eq!(usr, [kept, &[1.0, 30.0, 40.0]].concat(), "{}", &first[..length]);
    }
    assert_usr(
        read(format!("{}{second}", &first[..first.len() - 9])).warns("f:7: the JSON is cut"),
        &[0.1, 0.3, 0.4],
    );
}

#[test]
fn a_second_host_is_refused() {
    let json = Sandbox::new().read("sysstat/sadf.json");
    let other = json.replace("\"vm\"", "\"db\"");
    read(format!("{json}{other}")).exits(1, "two hosts, vm and db");
    let (hosts, more) = (json.rsplit_once(']').unwrap().0, other.split_once('[').unwrap().1);
    read(format!("{hosts},{more}")).exits(1, "two hosts, vm and db");
    let unnamed = loads(1.0, 1.0);
    read(format!("{unnamed}]}},{}", unnamed.split_once('[').unwrap().1)).exits(1, "two hosts");
    read(at_seconds(0..3) + &at_seconds(0..3).replace("(host)", "(db)")).exits(1, "two hosts, host and db");
}

#[test]
fn times_that_come_twice_count_only_if_they_are_of_two_recordings() {
    assert_close(&usr(between(&at_seconds(0..=4).repeat(2), 0, 5).warns("come twice")), 0.075);
    let set_back = at_seconds([0, 1, 2, 3, 2, 3, 4, 5]);
    assert_close(&usr(between(&set_back, 0, 6).warns("clock goes back")), (0.03 + 0.06 + 0.18 + 0.21) / 4.0);
}

#[test]
fn past_the_limit_on_parameters_a_log_is_refused() {
    let params: String = (0..20_000).map(|n| format!(" p{n}=")).collect();
    let log: Vec<String> = (0..101).map(|n| format!("[::] a | n={n}{params} | s=1 e=2")).collect();
    run("UTC", &at_seconds(0..3), &log.join("\n"), "").exits(1, "log:100: more than the limit of");
}
