//! `sadf -d`, stamped lines, notes around a sample, and the programs that are named instead of read.

use serde_json::{Value, json};

use crate::cuts::samples;
use crate::support::{Run, Sandbox, column};
use crate::text::{BANNER, assert_usr, read, table};
use crate::window::{joined, usr};

const SADF: &str = "sysstat/sadf-d.csv";

fn records(run: Run) -> Value {
    run.json()["records"].clone()
}

fn loads(run: Run) -> Value {
    column(&records(run), "attribute")
}

#[test]
fn sadfs_lines_and_json_of_one_data_file_give_the_same_load() {
    let sandbox = Sandbox::new();
    let (lines, json) = (sandbox.read(SADF), sandbox.read("sysstat/sadf-d.json"));
    let expected = loads(read(&json).quietly());
    assert_eq!(expected.as_array().unwrap().len(), 3);
    let comment = "vm;-1;2026-12-29 11:35:58 UTC;COM 1;2\nvm;1;2026-12-29 11:35:58 UTC;-1";
    let forms = [
        lines.clone(),
        lines.replace('.', ","),
        lines.replace(';', ","),
        lines.replace(".00", ""),
        lines.replace(" UTC", ""),
        lines.replace("2026-12-29 11:35:5", "179854415").replace(" UTC", ""),
        lines.replacen("vm;1;2026-12-29 11:35:58 UTC;-1", comment, 1),
    ];
    forms.iter().for_each(|form| assert_eq!(loads(read(form).quietly()), expected, "{form}"));
    let in_tokyo = |text| usr(joined("JST-9", text, "2026-12-29T20:35:57", "2026-12-29T20:35:59").quietly());
    assert_eq!(
        [in_tokyo(&lines), in_tokyo(&json)],
        [json!(0.09 + 71.29 / 100.0), json!(0.09 + 71.29 / 100.0)]
    );
}

#[test]
fn sadfs_row_for_all_cpus_needs_their_number() {
    let lines = Sandbox::new().read(SADF);
    let all: String =
        lines.split_inclusive('\n').filter(|line| line.contains(";-1;") || line.contains("CPU")).collect();
    read(&all).exits(1, "sadf -d FILE -- -u -P ALL");
    let restarted = format!("vm;-1;2026-12-29 11:35:00 UTC;LINUX-RESTART\t(4 CPU)\n{all}");
    assert_usr(read(restarted).warns("-P ALL"), &[0.3032, 1.612, 1.7912]);
}

#[test]
fn every_cut_of_sadfs_lines_gives_whole_samples_alone() {
    let text = Sandbox::new().read(SADF);
    let (all, _) = samples(text.as_bytes());
    let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    for length in 0..=text.len() {
        let (mut found, has_lost) = samples(&text.as_bytes()[..length]);
        // Without a number of CPUs, the row for all of them gives no load.
        let is_refused = found.pop_if(|sample| sample.has_only_aggregate()).is_some();
        let whole = [3, 6, 9].into_iter().filter(|&line| ends[line] <= length).count();
        assert!(all[..whole].starts_with(&found), "{length}");
        // Only the next sample shows that the first has all its rows.
        assert!(found.len() == whole || (whole == 1 && has_lost), "{length}");
        let is_inside = [0, 3, 6].into_iter().any(|line| ends[line] + 1 < length && length < ends[line + 3]);
        assert!(has_lost || is_refused || !is_inside, "{length}");
    }
}

/// Each line gets another number where the prefix has a `#`.
fn with_prefix(prefix: &str, text: &str) -> String {
    let stamp =
        |(number, line): (usize, &str)| format!("{} {line}\n", prefix.replace('#', &format!("{number:02}")));
    text.lines().enumerate().map(stamp).collect()
}

const PREFIXES: [&str; 7] = [
    "2026-12-25T11:00:00.1000#000Z",
    "web-1  | 2026-12-25T11:00:#.100000000Z",
    "Dec 25 11:00:# host mpstat[4711]:",
    "2026-12-25T11:00:#+0100 HOST sh[1]:",
    "Dec 25 11:00:#",
    "[ 1234.5678#]",
    "17982000#.25",
];

#[test]
fn what_stands_before_each_line_changes_neither_load_nor_times() {
    for stamps in [["12:00:00", "12:00:01", "12:00:02"], ["12:00:00 PM", "12:00:01 PM", "12:00:02 PM"]] {
        let text = BANNER.to_owned() + &table(&stamps) + &table(&["Average:", "Average:"]);
        for text in PREFIXES.map(|prefix| with_prefix(prefix, &text)) {
            assert_usr(read(&text).quietly(), &[0.03, 0.06]);
            assert_eq!(usr(joined("UTC", &text, "1798200001", "1798200003").quietly()), json!(0.06));
        }
    }
}

#[test]
fn every_cut_of_stamped_lines_gives_whole_samples_alone() {
    let text = BANNER.to_owned() + &table(&["12:00:00", "12:00:01", "12:00:02"]);
    for text in [PREFIXES[0], PREFIXES[2]].map(|prefix| with_prefix(prefix, &text)) {
        let (all, _) = samples(text.as_bytes());
        let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        for length in ends[4]..=text.len() {
            let whole = [5, 8].into_iter().filter(|&line| ends[line] <= length).count();
            assert_eq!(samples(&text.as_bytes()[..length]).0, all[..whole], "{}", &text[..length]);
        }
    }
}

#[test]
fn a_sample_without_a_banner_is_whole_if_text_follows_and_the_row_all_agrees() {
    let sample = table(&["12:00:00", "12:00:05"])
        .replace("1.50    0.50    0.00   98.00", "21.50    0.50    0.00   78.00");
    let sample = sample.replace("2.00    0.50    0.00   97.50", "42.00    0.50    0.00   57.50");
    let first_cpu: String = sample.split_inclusive('\n').take(3).collect();
    for after in ["\n", "Rerun this tomorrow.", "\n\n3 clients were connected.\n"] {
        assert_usr(read(format!("Notes:\n{sample}{after}")).quietly(), &[0.43]);
        read(format!("{first_cpu}{after}")).exits(1, "ends inside a sample");
    }
    read(&sample).exits(1, "ends inside a sample");
    read(format!("{sample}12:00:0")).exits(1, "ends inside a sample");
}

#[test]
fn other_programs_are_named_with_the_command_to_use() {
    let sandbox = Sandbox::new();
    let iostat_json =
        r#"{"sysstat": {"hosts": [{"statistics": [{"avg-cpu": {"user": 64.58, "idle": 35.42}}]}]}}"#;
    let stamped_json = with_prefix(PREFIXES[0], &sandbox.read("sysstat/sadf.json"));
    let files = [
        (&*sandbox.read("sysstat/iostat.txt"), "iostat's output"),
        (iostat_json, "iostat's output"),
        (
            "AIX db 1 7 00F6 03/04/26\n\n10:00:00 %usr %sys %wio %idle physc\n10:00:01 1 2 0 97 0.10\n",
            "another system",
        ),
        ("CPU minf mjf xcal intr usr sys wt idl\n  0 1 0 2 3 4 5 0 91\n", "another system"),
        ("10:00:00  %usr  %nice   %sys   %idle\n10:00:01     3      0      4     93\n", "another system"),
        ("vm\t1\t2026-12-29 11:35:57 UTC\tall\t%idle\t80.81\n", "sadf -j FILE"),
        (
            "# hostname;interval;timestamp;CPU;%user;%idle[...]\nvm;1;1798544157;-1;7.58;92.42;0;1.00;99.00\n",
            "sadf -j",
        ),
        (" r  b   swpd   free us sy id\n 1  0      0 240888  0  1 99\n", "vmstat's"),
        ("%Cpu(s):  3.0 us,  1.0 sy, 96.0 id\n", "top's"),
        ("10:00:00 UID PID %usr %system %CPU CPU Command\n10:00:01 0 7 1.00 0.00 1.00 0 xz\n", "pidstat"),
        ("{\"log\":\"10:00:00 CPU %usr %idle\\n\",\"stream\":\"stdout\"}\n", "docker logs"),
        (&stamped_json, "a prefix before each line"),
        ("[::] a | n=1 | t=2\n", "a benchmark's log"),
    ];
    files.into_iter().for_each(|(text, named)| drop(read(text).exits(1, named)));
    let beside =
        sandbox.read("sysstat/iostat.txt").replace("(vm)", "(host)") + &table(&["12:00:00", "12:00:01"]);
    assert_usr(read(beside).quietly(), &[0.03]);
}
