//! Reading reports.

use std::collections::BTreeMap;

use perf_summary::model::{Place, Profile, View};
use perf_summary::read::{self, Detail, Request};
use proptest::prelude::*;
use serde_json::{Value, json};
use shared::base::Warnings;
use shared::io::input::Input;

use crate::support::{Sandbox, assert_close, column, mangled, prefixes, seeded};

/// Rows of `(samples, thread, module, function)` in perf's default layout, without the header.
pub fn report<Text: AsRef<str>>(rows: &[(u64, Text, Text, Text)]) -> String {
    let total: u64 = rows.iter().map(|row| row.0).sum();
    let widths =
        rows.iter().fold((7, 13), |(a, b), row| (a.max(row.1.as_ref().len()), b.max(row.2.as_ref().len())));
    let padded =
        |text: &Text, width: usize| format!("{}{}", text.as_ref(), " ".repeat(width - text.as_ref().len()));
    let line = |(samples, thread, module, function): &(u64, Text, Text, Text)| {
        let (percent, function) = (*samples as f64 * 100.0 / total as f64, function.as_ref());
        format!(
            "{percent:9.2}%  {samples:12}  {}  {}  [.] {function}\n",
            padded(thread, widths.0),
            padded(module, widths.1)
        )
    };
    rows.iter().map(line).collect()
}

pub fn sums(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| (item[key].as_str().unwrap(), item["samples"].clone()))
        .collect()
}

/// The profile, and whether it drew a warning.
pub fn read_text(text: &[u8]) -> anyhow::Result<(Profile, bool)> {
    let mut warnings = Warnings::default();
    let measured =
        read::text(Input::new("f", text), Request { event: None, detail: Detail::Children }, &mut warnings)?;
    Ok((View::default().apply(measured)?.0, !warnings.is_empty()))
}

fn profile(text: &[u8]) -> anyhow::Result<Profile> {
    Ok(read_text(text)?.0)
}

#[test]
fn the_originals_command_line_gives_its_bytes() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(". pipeline").quietly().out, sandbox.read("pipeline.expected.txt"));
}

/// The sums are those that perf printed for the same recording, in `sums-by-*.txt`.
#[test]
fn every_layout_of_one_recording_gives_perfs_own_sums() {
    let sandbox = Sandbox::new();
    for layout in
        "plain call-graph folded colour separator period cpu-utilization by-pid symbol-first".split(' ')
    {
        for filter in ["cat", "grep -v '#' | grep % | sort -r"] {
            let run =
                sandbox.shell(&format!("({filter}) <layouts/{layout}.txt | perf-summary - --format json"));
            let summary = run.quietly().json();
            assert_eq!(sums(&summary["threads"], "thread"), json!({"dd": 81, "sha256sum": 17}), "{layout}");
            let modules = json!({"libc.so.6": 42, "[kernel.kallsyms]": 29, "sha256sum": 17, "dd": 10});
            assert_eq!(sums(&summary["modules"], "module"), modules, "{layout}");
            assert_eq!(sums(&summary["functions"], "function")["__GI___libc_write"], 22, "{layout}");
        }
    }
}

#[test]
fn what_a_report_lacks_is_null() {
    let sandbox = Sandbox::new();
    let summary = sandbox.run("layouts/no-samples.txt --format json").warns("perf report -n").json();
    assert_eq!(summary["total_samples"], Value::Null);
    assert_eq!(
        summary["functions"][0],
        json!({"module": "libc.so.6", "function": "__GI___libc_write", "samples": null, "percent": 22.45})
    );
    let summary =
        sandbox.run("layouts/sums-by-module.txt --format json").warns("names no threads or functions").json();
    assert_eq!((&summary["threads"], &summary["modules"][0]["samples"]), (&json!([]), &json!(42)));
}

#[test]
fn two_events_are_never_added() {
    let sandbox = Sandbox::new();
    for layout in ["layouts/two-events.txt", "layouts/group.txt"] {
        assert_eq!(
            sandbox.run(&format!("{layout} --format json")).warns("--event").json()["total_samples"],
            107
        );
        assert_eq!(sandbox.json(&format!("{layout} --event page-faults"))["total_samples"], 17);
        sandbox.run(&format!("{layout} --event cycles")).exits(1, "the report has cpu-clock, page-faults");
        sandbox.shell(&format!("grep % {layout} | sort -r | perf-summary -")).exits(1, "several events");
    }
    let in_turn = sandbox.shell("grep -v '^#' layouts/two-events.txt | perf-summary - --format json");
    assert_eq!(in_turn.warns("2 events").json()["total_samples"], 107);
}

#[test]
fn an_unclear_layout_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("dots", " 100.00% 5 t... lib.so.. [.].main\n").run("dots").exits(1, "-t");
    sandbox.run("layouts/hierarchy.txt").exits(1, "--hierarchy");
    sandbox.shell("grep % layouts/hierarchy.txt | perf-summary -").exits(1, "--hierarchy");
    sandbox
        .shell("grep % layouts/sums-by-thread.txt | perf-summary -")
        .exits(1, "could be threads or modules");
}

#[test]
fn old_perf_and_copies_of_the_interactive_view() {
    let texts = [
        "# Events: 4  cycles\n#\n# Overhead  Samples    Command      Shared Object  Symbol\n# ........ ..........  .......  .................  ......\n\
         \x20   75.00%          3  Web Content  libxul.so          [.] a b   \n    25.00%          1         perf  [kernel.kallsyms]  [k]    3f2a1\n",
        "    75.00%          3  Web Content  libxul.so          [.] a b\n    25.00%          1         perf  [kernel.kallsyms]  [k] 3f2a1\n",
        "# Overhead       Samples      Command:  Pid  Shared Object  Symbol\n# ........  ............  .................  .............  ......\n\
         \x20   75.00%             3  Web Content:  123  libxul.so      [.] a b\n    25.00%             1         perf:   45  [kernel]       [k] 3f2a1\n",
        "Samples: 4  of event 'cycles', Event count (approx.): 9\nOverhead  Samples  Command  Shared Object  Symbol\n\
         +   75,00%        3  Web Content  libxul.so          [.] a b\n+   25,00%        1  perf         [kernel.kallsyms]  [k] 3f2a1\n",
    ];
    for text in texts {
        let summary = Sandbox::new().write("r", text).json("r --merge-unresolved");
        assert_eq!(sums(&summary["threads"], "thread"), json!({"Web Content": 3, "perf": 1}), "{text}");
        assert_eq!(column(&summary["functions"], "function"), json!(["a b", "[unresolved]"]), "{text}");
    }
    let collapsed = Sandbox::new()
        .write("r", "75.00% 3 main app [.] f(int, int)\n25.00% 1 io libc.so.6 [.] read\n")
        .json("r");
    assert_eq!(sums(&collapsed["functions"], "function"), json!({"f(int, int)": 3, "read": 1}));
}

#[test]
fn rows_that_a_filter_dropped_are_missed() {
    let sandbox = Sandbox::new();
    sandbox.write("r.perf.txt", report(&[(60, "t", "m", "f"), (40, "t", "m", "{lambda()#1}")]));
    sandbox.run("r.perf.txt").quietly();
    sandbox.shell("grep -v '#' r.perf.txt | perf-summary -").warns("about 40.0% of the samples are missing");
    sandbox.write("r_db_bench.txt", "[ perf record: Captured and wrote 0.1 MB r.data (125 samples) ]\n");
    sandbox.run("r.perf.txt").warns("25 of 125 recorded samples (20.00%) are missing");
}

#[test]
fn options_merge_cut_and_weigh() {
    let sandbox = Sandbox::new();
    let rows = [
        (4, "low0", "m", "0x00a1"),
        (3, "low10", "m", "0x00b2"),
        (2, "GC Thread#0", "m", "add"),
        (1, "12345", "n", "0x00a1"),
    ];
    sandbox.write("r", report(&rows));
    assert_eq!(
        sums(&sandbox.json("r --group-threads")["threads"], "thread"),
        json!({"low": 7, "GC Thread": 2, "12345": 1})
    );
    assert_eq!(
        sums(&sandbox.json("r '--group-threads=^(.)'")["threads"], "thread"),
        json!({"l": 7, "G": 2, "1": 1})
    );
    assert_eq!(column(&sandbox.json("r --merge-unresolved")["functions"], "samples"), json!([7, 2, 1]));
    assert_eq!(column(&sandbox.json("r --top 2")["functions"], "samples"), json!([4, 3]));
    let csv = sandbox.run("r --format csv --top 1").out;
    assert_eq!(csv.lines().nth(1), Some("r,,low0,m,0x00a1,4,40.0,,,,,,"));

    sandbox
        .write("r", "    90.00%             1  t  m  [.] long\n    10.00%             3  t  m  [.] short\n");
    assert_close(&sandbox.json("r --weight samples")["functions"][0]["percent"], 75.0);
    assert_close(&sandbox.json("r --weight overhead")["functions"][0]["percent"], 90.0);
}

#[test]
fn rows_of_grouped_threads_are_one_in_csv() {
    let rows = [(3, "low0", "m", "f"), (1, "low1", "m", "f")];
    let csv = Sandbox::new().write("r", report(&rows)).run("r --format csv --group-threads").out;
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), ["r,,low,m,f,4,100.0,,,,,,"]);
}

#[test]
fn counts_that_overflow_are_refused() {
    let row = format!("    50.00%    {}  t  m  [.] f\n", u64::MAX);
    Sandbox::new().write("r", row.repeat(2)).run("r").exits(1, "r:2: the counts add up to more than 64 bits");
}

#[test]
fn a_long_report_is_summed_whole() {
    let rows: Vec<_> = (0..30_000u64)
        .map(|n| (1 + n % 2, format!("t{}", n % 4000), "m".to_owned(), format!("f{}", n % 3000)))
        .collect();
    let profile = profile(report(&rows).as_bytes()).unwrap();
    assert_eq!(
        (profile.total.samples, profile.threads().len(), profile.functions().len()),
        (45_000, 4000, 3000)
    );
    assert_eq!(
        (profile.functions()[0].0.name.as_deref(), profile.functions()[0].1.samples),
        (Some("f1"), 20)
    );
}

#[test]
fn rows_that_start_alike_are_each_counted_or_missed() {
    let rows: Vec<_> = (0..20_000)
        .map(|n| (2, format!("t{}", n / 15_000), "m".to_owned(), format!("f{}", n % 100)))
        .collect();
    let sandbox = Sandbox::new();
    let summary = sandbox.write("r", report(&rows)).json("r");
    assert_eq!(sums(&summary["threads"], "thread"), json!({"t0": 30_000, "t1": 10_000}));
    assert_eq!(column(&summary["functions"], "samples"), json!(vec![400; 100]));

    let header = "# Overhead  Command  Symbol\n# ........  .......  ......\n";
    let rows = ["[.] f", "no marker", "[k] f  "]
        .map(|cell| format!("    25.00%  t        {cell}\n  |--50.00%--main\n"));
    let run = sandbox.write("r", header.to_owned() + &rows.concat()).run("r --format json");
    let functions = &run.warns("r:5: cannot tell").json()["functions"];
    assert_eq!((column(functions, "function"), column(functions, "percent")), (json!(["f"]), json!([50.0])));
}

#[test]
fn callers_that_start_alike_take_no_weight_from_the_row_before() {
    let rows = [(5, "t", "m", "leaf"), (0, "t", "m", "caller"), (0, "t", "m", "main")];
    let summary = Sandbox::new().write("r", report(&rows)).json("r");
    assert_eq!(sums(&summary["functions"], "function"), json!({"leaf": 5}));
}

#[test]
fn colours_are_dropped_anywhere_in_a_long_report() {
    let rows: Vec<_> = (0..5000).map(|n| (1, "t", "m", ["f", "red"][usize::from(n % 701 == 700)])).collect();
    for ending in ["\n", "\r\n", "\r"] {
        let text = report(&rows).replace("red", "\x1b[31mred\x1b[m").replace('\n', ending);
        let profile = profile(text.as_bytes()).unwrap();
        let sums: Vec<_> = profile
            .functions()
            .into_iter()
            .map(|(function, sum)| (function.name.as_deref(), sum.samples))
            .collect();
        assert_eq!(sums, [(Some("f"), 4993), (Some("red"), 7)]);
    }
}

#[test]
fn a_copy_of_the_screen_loses_its_scroll_bar() {
    let text = "Samples: 4K of event 'cycles', Event count (approx.): 900\nOverhead  Command  Shared Object  Symbol\n\
                \x20 75,00%  app      app            [.] größe     ◆\n  25,00%  app      libc.so.6      [.] read      ▒ \n\
                \x20                                                  ▒\n";
    let summary = Sandbox::new().write("r", text).json("r");
    assert_eq!(column(&summary["functions"], "function"), json!(["größe", "read"]));
    assert_eq!(summary["summary"][0]["mean"], 900.0);
}

#[test]
fn rows_that_round_to_zero_are_not_missing() {
    let small: String = (0..500).map(|n| format!("     0.00%     0.00%  t  m.so  [.] f{n}\n")).collect();
    let report = |share| format!("    {share}.00%    {share}.00%  t  m.so  [.] hot\n{small}");
    let sandbox = Sandbox::new();
    assert!(!sandbox.write("r", report(98)).run("r").succeeds().err.contains("missing"));
    sandbox.write("r", report(97)).run("r").warns("3.0% of the samples are missing");
}

#[test]
fn a_cut_row_is_a_warning() {
    Sandbox::new().shell("head -c 1500 base.perf.txt | perf-summary -").warns("ends within this row");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn awkward_names_give_back_their_counts(
        rows in prop::collection::vec((
            1..5000u64,
            prop::sample::select(&["", "12345", "a  b", "50% [k] x", "GC Thread#0", "größe-λ", ":1234", "fifteen-letters", "-x"][..]),
            prop::sample::select(&["[kernel.kallsyms]", "[JIT] tid 12", "lib my codec.so", "libx.so (deleted)", "app"][..]),
            prop::sample::select(&["f", "operator%", "a<b, c>::{lambda()#1}", "x [.] y", "0x0000000000004a26"][..]),
        ), 1..30),
    ) {
        let mut expected = BTreeMap::new();
        for &(samples, thread, module, function) in &rows {
            *expected.entry([thread, module, function].map(|name| Some(name.into()))).or_insert(0) += samples;
        }
        let profile = profile(report(&rows).as_bytes()).unwrap();
        let names = |place: &Place| [place.thread.clone(), place.function.module.clone(), place.function.name.clone()];
        prop_assert_eq!(profile.rows().into_iter().map(|(place, weight)| (names(place), weight.samples)).collect::<BTreeMap<_, _>>(), expected);
    }

    #[test]
    fn a_prefix_gives_its_whole_rows_or_a_warning(
        (cut, whole_lines) in prop_oneof![prefixes("pipeline.perf.txt"), prefixes("layouts/call-graph.txt"), prefixes("layouts/symbol-first.txt"), prefixes("layouts/no-samples.txt")],
    ) {
        if let Ok((of_cut, false)) = read_text(&cut) {
            let of_whole_lines = profile(&whole_lines).unwrap();
            // A last row that completes 100% is taken to be whole, as in a file without a final newline.
            let completes = of_cut.total.share > 99_000_000 && of_cut.rows().len() <= of_whole_lines.rows().len() + 1;
            prop_assert!(completes || of_cut.rows() == of_whole_lines.rows());
        }
    }

    #[test]
    fn no_bytes_cause_a_panic(text in prop_oneof![mangled("layouts/group.txt"), mangled("layouts/separator.txt"), mangled("pipeline.perf.txt")]) {
        if let Ok(profile) = profile(&text) {
            prop_assert_eq!(profile.rows().iter().map(|(_, weight)| weight.samples).sum::<u64>(), profile.total.samples);
        }
    }
}
