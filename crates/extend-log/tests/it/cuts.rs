//! Files that stop anywhere, or are damaged anywhere.

use extend_log::model::record::Record;
use extend_log::model::sample::Sample;
use extend_log::model::sweep::Entry;
use extend_log::read::log;
use extend_log::read::source::Source;
use extend_log::read::sysstat::Reader;
use proptest::prelude::*;
use shared::base::Warnings;
use shared::io::input::Input;

use crate::support::{Sandbox, mangled, prefixes, seeded};

const JSON: &str = "mpstat/threads=1-value_size=100.json";
const MPSTAT: &str = "sysstat/mpstat-us.txt";
const SAR: &str = "sysstat/sar-de.txt";

/// The whole samples, and whether a loss was reported.
pub fn samples(text: &[u8]) -> (Vec<Sample>, bool) {
    let Ok(mut reader) = Reader::new(Input::new("f", text)) else { return (Vec::new(), true) };
    let (mut samples, mut warnings) = (Vec::new(), Warnings::default());
    loop {
        match reader.next_sample(&mut warnings) {
            Ok(Some(sample)) => samples.push(sample),
            end => return (samples, end.is_err() || !warnings.is_empty()),
        }
    }
}

/// The records as `--join` would write them, and whether there was a warning or an error.
fn records(text: &[u8]) -> (Vec<Record>, bool) {
    let source = Source::Folder("m".into(), "{threads}-{value_size}".parse().unwrap());
    let request = log::Request {
        source,
        skipped_names: Vec::new(),
        time_keys: None,
        needs_whole_lines: true,
        first_record_wins: false,
    };
    let (mut records, mut warnings) = (Vec::new(), Warnings::default());
    let scanned = log::scan(&mut Input::new("f", text), &request, &mut warnings, drop, |entry| {
        if let Entry::Record(record) = entry {
            records.push(Record::cast(record.text).unwrap());
        }
        Ok(())
    });
    (records, scanned.is_err() || !warnings.is_empty())
}

#[test]
fn every_cut_of_json_gives_its_whole_samples() {
    let text = Sandbox::new().read(JSON);
    let (all, _) = samples(text.as_bytes());
    // mpstat indents a sample's braces by four tabs.
    let count = |text: &str, brace: &str| text.matches(&format!("\n\t\t\t\t{brace}")).count();
    assert!(all.len() >= 3 && all.len() == count(&text, "}"));
    for cut in (0..=text.len()).map(|length| &text[..length]) {
        let (samples, has_lost) = samples(cut.as_bytes());
        assert_eq!(samples, all[..count(cut, "}")], "{cut}");
        assert_eq!(has_lost, count(cut, "{") > samples.len() || cut.is_empty(), "{cut}");
    }
}

#[test]
fn every_cut_of_text_gives_its_whole_samples() {
    for (file, count) in [(MPSTAT, 3), (SAR, 4)] {
        let text = Sandbox::new().read(file);
        let (all, _) = samples(text.as_bytes());
        // The first rows with a sample's stamp are its three: `all`, 0 and 1.
        let rows_of = |sample: &Sample| {
            let start = text.find(&format!("\n{} ", sample.timestamp.as_ref().unwrap())).unwrap() + 1;
            let ends: Vec<usize> = text[start..].match_indices('\n').map(|(at, _)| start + at).collect();
            (start, ends[0], ends[2])
        };
        let rows: Vec<_> = all.iter().map(rows_of).collect();
        assert_eq!(rows.len(), count);
        for length in 0..=text.len() {
            let cut = &text.as_bytes()[..length];
            let (samples, has_lost) = samples(cut);
            // Such a file is one of the aggregate row alone, and draws that warning.
            if (rows[0].1..=rows[0].1 + 1).contains(&length) || samples.iter().any(Sample::has_only_aggregate)
            {
                assert!(samples.len() == 1 && samples[0].has_only_aggregate() && length < rows[0].2);
                assert_eq!(samples[0].aggregate, all[0].aggregate);
                continue;
            }
            let whole = rows.iter().filter(|(_, _, end)| *end <= length).count();
            assert_eq!(samples, all[..whole], "{file} at {length}");
            let is_inside = rows.iter().any(|&(start, _, end)| start < length && length < end);
            assert!(has_lost || !is_inside, "{file} at {length}");
            assert!(!has_lost || is_inside || whole == 0 || !cut.ends_with(b"\n"), "{file} at {length}");
        }
    }
}

/// What `prefixes` and `mangled` start from.
fn original(file: &str) -> Vec<u8> {
    std::fs::read(crate::support::workspace().join("testdata/extend-log").join(file)).unwrap()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_prefix_of_a_log_gives_its_whole_records_or_a_warning((cut, whole_lines) in prefixes("log.txt")) {
        let (all, _) = records(&original("log.txt"));
        let whole = whole_lines.windows(4).filter(|mark| mark == b"[::]").count();
        let (records, has_warned) = records(&cut);
        prop_assert_eq!(&records[..whole], &all[..whole]);
        prop_assert!(records.len() == whole || has_warned);
    }

    #[test]
    fn any_prefix_of_a_recording_gives_its_first_samples_or_a_warning(
        (file, cut) in prop::sample::select(&[JSON, SAR, "sysstat/sadf.json", "sweep/mpstat.txt"][..])
            .prop_flat_map(|file| prefixes(file).prop_map(move |(cut, _)| (file, cut)))
    ) {
        let ((all, _), (found, has_lost)) = (samples(&original(file)), samples(&cut));
        prop_assume!(!found.iter().any(Sample::has_only_aggregate));
        prop_assert!(all.starts_with(&found));
        let begun = cut.windows(5).filter(|word| word == b"\"all\"").count();
        prop_assert!(has_lost || found.len() >= begun);
    }

    #[test]
    fn damage_costs_none_of_the_samples_before_it(
        (file, damaged) in prop::sample::select(&[JSON, MPSTAT, SAR][..])
            .prop_flat_map(|file| (mangled(file), 0..original(file).len()).prop_map(move |(text, at)| {
                (file, [&original(file)[..at], &text[at.min(text.len())..]].concat())
            }))
    ) {
        let intact = original(file).iter().zip(&damaged).take_while(|(a, b)| a == b).count();
        // Nothing marks where a sample of text ends, so the damage may belong to the last one.
        let (mut before, _) = samples(&damaged[..intact]);
        before.pop();
        prop_assert!(samples(&damaged).0.starts_with(&before));
    }

    #[test]
    fn damage_to_a_log_costs_only_the_lines_that_it_hits(damaged in mangled("log.txt")) {
        let text = original("log.txt");
        let lines = damaged.split(|&byte| byte == b'\n');
        let intact = lines.filter(|line| text.split(|&byte| byte == b'\n').any(|own| own == *line));
        let (expected, _) = records(&intact.flat_map(|line| [line, b"\n"].concat()).collect::<Vec<_>>());
        let (found, _) = records(&[&text[..], &damaged, b"\n"].concat());
        let mut found = found[8..].iter();
        prop_assert!(expected.iter().all(|record| found.any(|own| own == record)));
    }
}
