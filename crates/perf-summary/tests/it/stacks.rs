//! Reading the text of `perf script`, and folded stacks.

use proptest::prelude::*;
use serde_json::json;

use crate::layouts::{read_text, sums};
use crate::support::{Sandbox, assert_close, column, mangled, prefixes, seeded};

pub const SCRIPT: &str = "stacks/service.script.txt";

/// The `children` files are what `perf report -n --children` made of the same recordings.
#[test]
fn a_script_gives_the_figures_of_perfs_report() {
    let sandbox = Sandbox::new();
    for name in ["service", "dwarf"] {
        let figures = |input: &str| {
            let summary = sandbox.json(&format!("stacks/{name}.{input}.txt --children --top 0"));
            let functions = summary["functions"].as_array().unwrap().iter();
            // The report has a row for each place where `mix` is inlined, and so no one total for it.
            // The script calls getppid inlined, and so has neither its real name nor its module.
            let is_comparable = |function: &str| {
                name == "service" || !["mix", "getppid"].iter().any(|part| function.contains(part))
            };
            let functions = functions.filter(|one| is_comparable(one["function"].as_str().unwrap()));
            let mut rows: Vec<_> = functions
                .map(|one| json!([one["function"], one["samples"], one["total_samples"]]).to_string())
                .collect();
            rows.sort();
            (
                rows,
                sums(&summary["threads"], "thread"),
                (name == "service").then(|| sums(&summary["modules"], "module")),
            )
        };
        assert_eq!(figures("script"), figures("children"), "{name}");
    }
}

#[test]
fn any_choice_of_fields_gives_the_same_names() {
    let headings = [
        "io worker 1   533  1915.655345:    1001001 cpu-clock:pppH: ",
        "io worker 1   530/533   [002] U      1915.655345123: cpu-clock:pppH: ",
        "io worker 1  1915.655345: ",
        "io worker 1   533    1001001 ",
        "io worker 1 cpu-clock: ",
        "io worker 1 ",
    ];
    let frames = ["f(int) const+0x1a (/lib/my lib.so (deleted))", "f(int) const"];
    for (heading, frame) in headings.into_iter().flat_map(|heading| frames.map(|frame| (heading, frame))) {
        let with_stack = format!("{heading}\n\t            11ed {frame}\n  f.c:12\n\n");
        for sample in [with_stack, format!("     {heading}     5624342cf14f {frame}\n")] {
            let summary = Sandbox::new().write("s", sample.repeat(2)).run("s --format json").quietly().json();
            assert_eq!(sums(&summary["threads"], "thread"), json!({"io worker 1": 2}), "{sample}");
            let module = (frame != frames[1]).then_some("my lib.so (deleted)");
            let function = json!([{"module": module, "function": frames[1], "samples": 2, "percent": 100.0}]);
            assert_eq!(summary["functions"], function, "{sample}");
        }
    }
}

#[test]
fn threads_modules_and_addresses_are_named_as_in_a_report() {
    let samples = [
        ("dd", "[unknown] (/usr/bin/dd)"),
        ("12345", "run (/tmp/perf-77.map)"),
        ("tmux: server", "read (/lib/modules/6.1/kernel/dm-mod.ko.xz)"),
    ];
    let line = |(thread, frame)| format!("{thread:>16}    77       1000 cycles:              4a26 {frame}\n");
    let summary = Sandbox::new().write("s", samples.map(line).concat()).json("s");
    assert_eq!(column(&summary["threads"], "thread"), json!(["dd", "12345", "tmux: server"]));
    assert_eq!(column(&summary["functions"], "module"), json!(["dd", "[JIT] tid 77", "[dm_mod]"]));
    assert_eq!(summary["functions"][0]["function"], "0x0000000000004a26");
}

#[test]
fn events_are_kept_apart_and_periods_can_weigh() {
    let sample = |period, event, function| {
        format!("app  4242  1915.655345: {period:10} {event}: \n\t    11ed {function} (/app)\n\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write(
        "s",
        sample(900, "cycles:P", "f") + &sample(1, "page-faults", "g") + &sample(100, "cycles:P", "h"),
    );
    assert_eq!(sandbox.run("s --format json").warns("2 events").json()["functions"][0]["percent"], 90.0);
    assert_eq!(sandbox.json("s --event cycles --weight samples")["functions"][0]["percent"], 50.0);
    assert_eq!(sums(&sandbox.json("s --event page-faults")["functions"], "function"), json!({"g": 1}));
    sandbox.run("s --event branches").exits(1, "has cycles:P, page-faults");
}

#[test]
fn a_script_as_people_save_it_gives_the_same_result() {
    let sandbox = Sandbox::new();
    let (text, clean) = (sandbox.read(SCRIPT), sandbox.run(&format!("{SCRIPT} --format folded")).out);
    let variants = [
        text.replace('\n', "\r\n"),
        text.replace('\t', "    "),
        format!("Run 3 of the night\n{text}"),
        text.trim_end().to_owned(),
    ];
    for variant in variants {
        assert_eq!(sandbox.write("s", variant).run("s --format folded").quietly().out, clean);
    }
}

#[test]
fn a_damaged_or_cut_sample_stays_in_the_total() {
    let sandbox = Sandbox::new();
    let lines: Vec<String> = sandbox.read(SCRIPT).lines().map(|line| format!("{line}\n")).collect();
    let second = lines.iter().position(|line| line == "\n").unwrap() + 1;
    for (at, damage) in
        [(second, "serv\n"), (second + 1, "\t   11ed check\n"), (second + 2, "Segmentation fault\n")]
    {
        let text = [&lines[..at].concat(), damage, &lines[at + 1..].concat()].concat();
        let run =
            sandbox.write("s", text).run("s --format json").warns(&format!("s:{}: cannot read", at + 1));
        assert_eq!(run.json()["total_samples"], 42);
    }
    sandbox.write("s", lines[..lines.len() - 2].concat()).run("s").warns("may lack its outer frames");
    for cut in [&lines[second][..40], &format!("{}\t    11ed che", lines[second])] {
        let run =
            sandbox.write("s", lines[..second].concat() + cut).run("s --format json").warns("was it cut?");
        assert_eq!(sums(&run.json()["functions"], "function")["[unknown]"], 1, "{cut}");
        assert_eq!(column(&run.json()["functions"], "percent"), json!([50.0, 50.0]), "{cut}");
    }
    sandbox.write("s", "a;b 5\na;b\n").run("s").warns("s:2: 'a;b' does not end in a whole number");
}

#[test]
fn folded_stacks_of_any_profiler_are_read() {
    let sandbox = Sandbox::new();
    sandbox
        .write("s", "main;eval;eval;apply (interp.py:40) 550\nmain;eval 50.0\nmain;read_[k] 400\nidle 0\n");
    let summary = sandbox.run("s --children --format json").quietly().json();
    assert_eq!(
        column(&summary["functions"], "function"),
        json!(["main", "eval", "apply (interp.py:40)", "read_[k]"])
    );
    assert_eq!(column(&summary["functions"], "total_samples"), json!([1000, 600, 550, 400]));
    assert_eq!(summary["threads"], json!([]));
}

#[test]
fn many_samples_and_deep_stacks_are_counted_whole() {
    let sandbox = Sandbox::new();
    let many: String = (0..60_000).map(|n| format!("main;f{};leaf 1\n", n % 3)).collect();
    let folded = sandbox.write("s", many).run("s --format folded").quietly().out;
    assert_eq!(folded, "main;f0;leaf 20000\nmain;f1;leaf 20000\nmain;f2;leaf 20000\n");
    let deep = sandbox.write("s", format!("main;{}leaf 7\n", "f;".repeat(5000))).run("s --format folded");
    assert_eq!(deep.quietly().out, format!("main;{}leaf 7\n", "f;".repeat(5000)));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_prefix_gives_its_whole_samples_or_a_warning(
        (file, (cut, _)) in prop::sample::select(&[SCRIPT, "stacks/dwarf.script.txt", "stacks/flat.script.txt", "stacks/service.folded"][..])
            .prop_flat_map(|file| (Just(file), prefixes(file))),
    ) {
        if let Ok((of_cut, false)) = read_text(&cut) {
            // The sample in which the cut falls must be whole, or else not yet begun.
            let all = std::fs::read_to_string(crate::support::workspace().join("testdata/perf-summary").join(file)).unwrap();
            let end = if all.contains("\n\n") { "\n\n" } else { "\n" };
            let whole = cut.trim_ascii_end().len();
            prop_assert!(all[whole..].trim_start_matches(' ').starts_with(end) || !of_cut.columns.function);
            if of_cut.columns.function {
                let (expected, _) = read_text(format!("{}{end}", &all[..whole]).as_bytes()).unwrap();
                prop_assert_eq!(of_cut.rows(), expected.rows());
            }
        }
    }

    #[test]
    fn no_bytes_cause_a_panic(text in prop_oneof![mangled("stacks/dwarf.script.txt"), mangled("stacks/flat.script.txt"), mangled("stacks/service.folded")]) {
        if let Ok((profile, _)) = read_text(&text) {
            prop_assert_eq!(profile.rows().iter().map(|(_, weight)| weight.samples).sum::<u64>(), profile.total.samples);
        }
    }
}

#[test]
fn folded_stacks_with_two_counts_or_fractions_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("f", "a;b 10 20\na;c 30 5\n").run("f --format csv").exits(1, "two counts");
    sandbox.write("f", "a;b 62.5\na;c 10\n").run("f").exits(1, "f:1: 'a;b 62.5' ends in a fraction");
    sandbox.write("f", "a;worker 1 20\na;c 5\n").run("f --format csv").quietly();
}

#[test]
fn folded_sums_of_periods_are_no_samples() {
    let sandbox = Sandbox::new();
    let read = |counts: &[u64]| {
        let lines: String =
            counts.iter().enumerate().map(|(at, count)| format!("main;f{at} {count}\n")).collect();
        let summary = sandbox.write("f", lines).run("f --format json").quietly().json();
        let percent = counts[0] as f64 * 100.0 / counts.iter().sum::<u64>() as f64;
        assert_close(&summary["functions"][0]["percent"], percent);
        summary["total_samples"].clone()
    };
    // 99 Hz, and `-c 1000`.
    assert_eq!(read(&[15, 9, 1].map(|samples| samples * 10_101_010)), 25);
    assert_eq!(read(&[90, 41, 23, 17, 8, 5, 3, 2, 1].map(|samples| samples * 1000)), 190);
    // Cycles, whose period varies.
    assert_eq!(read(&[912_345_671, 88_000_213, 9, 1]), json!(null));
    assert_eq!(read(&[5000, 3000, 2000]), 10_000);
    assert_eq!(read(&[12_345]), 12_345);
}
