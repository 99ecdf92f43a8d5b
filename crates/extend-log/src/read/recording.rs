//! From a file of samples to their loads, with warnings of what is amiss in it.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use shared::base::Warnings;
use shared::base::text::{counted, excerpt};
use shared::io::input::Input;

use super::sysstat::{Reader, clock};
use crate::model::length::lengths;
use crate::model::load::Meter;
use crate::model::recording::Recording;
use crate::model::sample::Sample;

/// A sample takes some 400 bytes. This many are 23 days at one a second.
const MAX_SAMPLES: usize = 2_000_000;
const SINCE_BOOT: &str = "without an interval, mpstat prints one sample, the mean since boot; \
                          record with mpstat -P ALL 1";

#[derive(Clone, Debug)]
pub struct Request {
    /// How many of a file's first samples are not wanted.
    pub skipped_samples: usize,
    pub idle_thresholds: Vec<f64>,
    pub keeps_stamps: bool,
}

/// How many of a file's samples were of each kind.
#[derive(Default)]
struct Tally {
    all: usize,
    with_rows: usize,
    /// The rest count only among these.
    wanted: usize,
    impossible: usize,
    without_load: usize,
    without_length: usize,
    only_aggregate: usize,
    lacking_a_number: usize,
}

impl Request {
    /// A file that cannot be used is a warning, and gives no loads.
    pub fn read_file(&self, file: PathBuf, warnings: &mut Warnings) -> Recording {
        let recording = open(&file).and_then(|input| self.read(input, warnings)).unwrap_or_else(|error| {
            warnings.add("files without load", format_args!("{error:#}; its records get no load"));
            Recording::default()
        });
        Recording { file: Some(file), ..recording }
    }

    pub fn read(&self, input: Input<'_>, warnings: &mut Warnings) -> Result<Recording> {
        let mut reader = Reader::new(input)?;
        let mut meter = Meter::new(&self.idle_thresholds);
        let (mut recording, mut tally, mut stamps) = (Recording::default(), Tally::default(), Vec::new());
        let mut in_document = 0;
        while let Some(sample) = next_sample(&mut reader, warnings) {
            check_one_host(&mut recording.host, &sample, reader.name())?;
            if tally.all == MAX_SAMPLES {
                bail!("{}: more than the limit of {MAX_SAMPLES} samples; split the file", reader.name());
            }
            in_document = if sample.opens_a_document { 1 } else { in_document + 1 };
            if in_document > self.skipped_samples && tally.admits(&sample) {
                let load = meter.load(&sample, tally.all);
                tally.without_load += usize::from(load.is_none());
                recording.loads.extend(load);
            }
            tally.all += 1;
            tally.with_rows += usize::from(sample.aggregate.is_some() || !sample.per_cpu.is_empty());
            stamps.push(sample.stamp);
        }
        if let Some(what) = (tally.with_rows == 0).then(|| reader.foreign_layout()).flatten() {
            bail!("{}: {what}", reader.name());
        }

        let (lengths, loads) = (lengths(&stamps), &mut recording.loads);
        loads.iter_mut().for_each(|load| load.length = lengths[load.index]);
        tally.without_length = loads.extract_if(.., |load| load.length == Some(0)).count();
        if loads.is_empty() {
            bail!("{}: {}", reader.name(), tally.why_no_load(self.skipped_samples));
        }
        tally.warn(reader.name(), warnings);
        if self.keeps_stamps {
            let mut kept = loads.iter().map(|load| load.index).peekable();
            let mut indices = 0..;
            stamps.retain(|_| indices.next().is_some_and(|index| kept.next_if_eq(&index).is_some()));
            recording.stamps = stamps;
        }
        recording.zone_word = loads[0].timestamp.as_deref().and_then(clock::zone_word).map(str::to_owned);
        Ok(recording)
    }
}

fn open(file: &Path) -> Result<Input<'static>> {
    if file == Path::new("-") {
        return Input::open(file);
    }
    Input::open_if_exists(file)?.ok_or_else(|| anyhow!("{}: the mpstat file is missing", file.display()))
}

/// Damage ends a file, but costs none of the samples before it.
fn next_sample(reader: &mut Reader<'_>, warnings: &mut Warnings) -> Option<Sample> {
    reader.next_sample(warnings).unwrap_or_else(|error| {
        warnings.add("cut or damaged files", format_args!("{error:#}; the whole samples before it are kept"));
        None
    })
}

fn check_one_host(known: &mut Option<String>, sample: &Sample, file: &str) -> Result<()> {
    match (&known, &sample.host) {
        (Some(first), Some(second)) if first != second => {
            let (first, second) = (excerpt(first), excerpt(second));
            bail!(
                "{file}: the samples are of two hosts, {first} and {second}; keep each host in a file of its own"
            )
        }
        (None, host) => known.clone_from(host),
        _ => {}
    }
    Ok(())
}

impl Tally {
    /// Counts a wanted sample, and returns whether it can be true.
    fn admits(&mut self, sample: &Sample) -> bool {
        self.wanted += 1;
        if sample.is_impossible() {
            self.impossible += 1;
            return false;
        }
        self.only_aggregate += usize::from(sample.has_only_aggregate());
        self.lacking_a_number += usize::from(sample.lacks_a_number());
        true
    }

    fn why_no_load(&self, skipped: usize) -> String {
        match self.all {
            0 => "no whole sample of mpstat's or sar's CPU load; record with mpstat -P ALL 1".to_owned(),
            // In JSON, nothing tells the mean since boot from one short interval.
            1 if self.wanted == 0 => {
                format!("too short, with 1 sample and --skip-samples {skipped} ({SINCE_BOOT})")
            }
            all if self.wanted == 0 && all > skipped => {
                format!("each of its recordings is too short for --skip-samples {skipped} ({SINCE_BOOT})")
            }
            all if self.wanted == 0 => format!("too short, with {all} samples and --skip-samples {skipped}"),
            _ if self.without_length > 0 => format!("no sample has a length ({SINCE_BOOT})"),
            _ if self.only_aggregate > self.lacking_a_number => {
                "only the row for all CPUs, and the number of CPUs is missing; keep sysstat's first line, \
                 which ends in (N CPU), or ask for every CPU, as in mpstat -P ALL 1 or sadf -d FILE -- -u -P ALL"
                    .to_owned()
            }
            _ if self.impossible > 0 => "no sample is possible, with percentages that add up to 100".to_owned(),
            _ => "the samples hold no CPU load (record with mpstat -P ALL)".to_owned(),
        }
    }

    fn warn(&self, name: &str, warnings: &mut Warnings) {
        let skipped = [
            (self.impossible, "whose percentages are impossible, as after a reboot or a counter that fell"),
            (self.without_length, "whose interval has no length"),
            (self.without_load, "without CPU load, or without the number of CPUs"),
        ];
        for (count, why) in skipped.into_iter().filter(|(count, _)| *count > 0) {
            let samples = counted(count, "sample");
            warnings.add("files with skipped samples", format_args!("{name}: skipped {samples} {why}"));
        }
        if self.lacking_a_number > 0 {
            let samples = counted(self.lacking_a_number, "sample");
            let message = format_args!(
                "{name}: nan stands for a percentage in {samples}; what is summed from it has no value there"
            );
            warnings.add("files with nan", message);
        }
        if self.only_aggregate > 0 {
            let message = format_args!(
                "{name}: only the aggregate row, so the load is scaled by the CPU count and has no nle counts; \
                 record with -P ALL"
            );
            warnings.add("files with only the aggregate row", message);
        }
    }
}
