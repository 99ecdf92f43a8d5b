//! What holds for any input, tried on seeded samples.

use std::collections::BTreeMap;

use perf_stat::compute::fields::Fields;
use perf_stat::compute::row::{Number, Row};
use perf_stat::compute::tally::{Rules, Split};
use perf_stat::model::amount::Amount;
use proptest::prelude::*;
use shared::base::Warnings;
use shared::experiment::Incomplete;
use shared::io::input::Input;

use crate::saved::HEADING;
use crate::support::{Sandbox, mangled, prefixes, seeded};

const FILES: [&str; 9] = [
    "before.txt",
    "de.json",
    "intervals.txt",
    "per-cpu-de.csv",
    "per-cpu-intervals.csv",
    "percore.txt",
    "repeated.txt",
    "usual-metrics.txt",
    "vm.txt",
];

/// Each field that has a value, with its coverage.
pub type Values = BTreeMap<String, (Number, Option<u16>)>;

pub fn read(text: &[u8]) -> anyhow::Result<(Values, Warnings)> {
    let fields = Fields::new(&Default::default(), Vec::new(), false)?;
    let rules = Rules { fields, split: Split::default(), needs_samples: true, shows_rows: true };
    let (mut values, mut warnings) = (Values::new(), Warnings::default());
    let mut keep = |row: &Row| {
        let known = row.values.iter().filter_map(|value| Some((value, value.known()?)));
        values.extend(known.map(|(value, number)| (value.field.name.to_string(), (number, value.coverage))));
        Ok(())
    };
    let all = perf_stat::job::saved::read(
        Input::new("f", text),
        &rules,
        Incomplete::Warn,
        &mut keep,
        &mut warnings,
    )?;
    all.iter().flat_map(|(_, recording)| &recording.rows).try_for_each(keep)?;
    Ok((values, warnings))
}

fn warns_of_a_cut(warnings: &Warnings) -> bool {
    warnings.messages().iter().any(|message| message.contains("cut short"))
}

/// `sizes` are those of the last group and of the others.
fn grouped(count: u64, mark: &str, sizes: (usize, usize)) -> String {
    let (mut text, mut size) = (count.to_string(), sizes.0);
    let mut end = text.len();
    while end > size {
        end -= size;
        text.insert_str(end, mark);
        size = sizes.1;
    }
    text
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_layout_and_locale_gives_the_same_metrics(
        counts in [any::<u64>(), any::<u64>()], shifts in [0..63u32, 0..63u32], clock in 1..10_000_000u64, is_timed: bool,
        (group, sizes, decimal) in prop::sample::select(&[
            ("", (3, 3), "."), (",", (3, 3), "."), (".", (3, 3), ","), ("\u{202f}", (3, 3), ","), ("\u{2019}", (3, 3), "."),
            (" ", (3, 3), ","), (",", (3, 2), "."), (",", (4, 4), "."), ("\u{66c}", (3, 3), "\u{66b}"),
        ][..]),
        separator in prop::sample::select(&[",", ";", "\t", "|", " ", "::", " ;"][..]),
    ) {
        let [cycles, instructions] = [0, 1].map(|index| (counts[index] >> shifts[index]).max(1));
        let rows = [(cycles, "", "", "cycles"), (instructions, "", "", "instructions"), (clock, "25", "msec", "task-clock")];
        let (mut text, mut csv, mut json) = (HEADING.to_owned(), String::new(), String::new());
        for (whole, fraction, unit, event) in rows {
            let time = |after: &str| if is_timed { format!("     1.000000001{after}") } else { String::new() };
            let decimals = if fraction.is_empty() { String::new() } else { format!("{decimal}{fraction}") };
            text += &format!("{}{:>18} {unit:4} {event}   (50{decimal}00%)\n", time(" "), grouped(whole, group, sizes) + &decimals);
            csv += &(time(separator) + &[&format!("{whole}{decimals}"), unit, event, "77", &format!("50{decimal}00"), "", "\n"].join(separator));
            json += &format!("{{\"counter-value\" : \"{whole}{decimal}{fraction:0<6}\", \"unit\" : \"{unit}\", \"event\" : \"{event}\", \"pcnt-running\" : 50{decimal}00, \"metric-value\" : nan}}\n");
        }
        let count = |whole: u64, billionths| Some(Number::Count(Amount::new(whole.into(), billionths)));
        let ipc = Some(Number::Real(instructions as f64 / cycles as f64));
        let expected = [count(cycles, 0), count(instructions, 0), count(clock, 250_000_000), ipc];
        for layout in [text, csv, json] {
            let (values, _) = read(layout.as_bytes()).unwrap();
            let numbers = ["cycles", "instructions", "task-clock", "IPC"].map(|field| Some(values.get(field)?.0));
            prop_assert_eq!(numbers, expected, "{}", layout);
        }
    }

    #[test]
    fn damage_causes_no_panic_and_leaves_the_rows_before_it_alone(
        text in prop::sample::select(&FILES[..]).prop_flat_map(mangled)
    ) {
        if let Err(error) = read(&text) {
            prop_assert!(format!("{error:#}").starts_with("f:"), "{error:#}");
        }
        // Far enough from the start that the damage cannot make the file look binary.
        let sound = format!("{HEADING}{:>18}      sound-row\n   1.5 seconds time elapsed\n{:600}\n", "1,234", "");
        let (values, _) = read(&[sound.as_bytes(), &text].concat()).unwrap();
        prop_assert_eq!(values["sound-row"], (Number::Count(Amount::new(1234, 0)), Some(10_000)));
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    /// A row whose only missing part is padding or perf's comment counts as whole.
    #[test]
    fn any_prefix_gives_the_values_of_its_whole_rows_or_a_warning(
        (file, (cut, whole_lines)) in prop::sample::select(&FILES[..]).prop_flat_map(|file| (Just(file), prefixes(file)))
    ) {
        let Ok((values, warnings)) = read(&cut) else {
            prop_assert!(read(&whole_lines).is_err());
            return Ok(());
        };
        let original = std::fs::read(crate::support::workspace().join("testdata/perf-stat").join(file)).unwrap();
        let line_end = cut.len() + original[cut.len()..].iter().take_while(|&&byte| byte != b'\n').count();
        let with_that_row = [&original[..line_end], b"\n"].concat();
        let is_like = |whole: &[u8]| read(whole).is_ok_and(|(expected, _)| expected == values);
        prop_assert!(
            warns_of_a_cut(&warnings) || is_like(&whole_lines) || is_like(&with_that_row),
            "{}", String::from_utf8_lossy(&cut[whole_lines.len()..])
        );
    }
}

#[test]
fn a_missing_final_newline_alone_draws_no_warning() {
    let sandbox = Sandbox::new();
    for file in FILES {
        let text = sandbox.read(file);
        let (values, warnings) = read(text.trim_end().as_bytes()).unwrap();
        assert!(!warns_of_a_cut(&warnings), "{file}");
        assert_eq!(values, read(text.as_bytes()).unwrap().0, "{file}");
    }
}

#[test]
fn the_shortcut_for_rows_of_a_known_shape_reads_what_the_parser_does() {
    let text = Sandbox::new().read("per-cpu-intervals.csv").replace("100.00", "46.00");
    // A colour code at the start of a line keeps it from the shortcut.
    let parsed: String = text.lines().map(|line| format!("\x1b[0m{line}\n")).collect();
    let (values, _) = read(text.as_bytes()).unwrap();
    let switches =
        text.lines().filter(|line| line.contains(",cs,")).map(|line| line.split(',').nth(2).unwrap());
    let sum: u128 = switches.map(|count| count.parse::<u128>().unwrap()).sum();
    assert_eq!(values["context-switches"], (Number::Count(Amount::new(sum, 0)), Some(4600)));
    assert_eq!(values, read(parsed.as_bytes()).unwrap().0);
}
