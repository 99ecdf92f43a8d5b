//! From a file of samples to their loads, with warnings of what is amiss in it.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use shared::base::Warnings;
use shared::base::text::counted;
use shared::io::input::Input;

use super::sysstat::{Reader, clock};
use crate::model::load::Meter;
use crate::model::sample::Sample;
use crate::model::stamp::Since;
use crate::model::sweep::Recording;

const SINCE_BOOT: &str = "without an interval, mpstat prints one sample, the mean since boot; \
                          record with mpstat -P ALL 1";

#[derive(Clone, Debug)]
pub struct Request {
    pub samples: Samples,
    pub idle_thresholds: Vec<f64>,
}

/// Which of a file's samples are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samples {
    AfterTheFirst(usize),
    /// All, with their stamps, for each record to choose its own.
    ByTime,
}

/// How many of the wanted samples were of each kind.
#[derive(Default)]
struct Tally {
    wanted: usize,
    only_aggregate: usize,
    lacking_a_number: usize,
    since_boot: usize,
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
        let skipped = match self.samples {
            Samples::AfterTheFirst(count) => count,
            Samples::ByTime => 0,
        };
        let mut reader = Reader::new(input)?;
        let mut meter = Meter::new(&self.idle_thresholds);
        let (mut recording, mut tally, mut samples) = (Recording::default(), Tally::default(), 0);
        while let Some(sample) = next_sample(&mut reader, samples, warnings) {
            if samples >= skipped {
                tally.add(&sample);
                if let Some(load) = meter.load(&sample, samples) {
                    recording.loads.push(load);
                    recording.stamps.extend((self.samples == Samples::ByTime).then_some(sample.stamp));
                }
            }
            samples += 1;
        }

        let name = reader.name();
        match samples {
            0 => bail!("{name}: no whole sample of CPU load"),
            // In JSON, nothing tells the mean since boot from one short interval.
            1 if skipped > 0 => {
                bail!("{name}: too short, with 1 sample and --skip-samples {skipped} ({SINCE_BOOT})")
            }
            _ if samples <= skipped => {
                bail!("{name}: too short, with {samples} samples and --skip-samples {skipped}")
            }
            _ => tally.report(name, recording.loads.len(), warnings)?,
        }
        let first_stamp = recording.loads.first().and_then(|load| load.timestamp.as_deref());
        recording.zone_word = first_stamp.and_then(clock::zone_word).map(str::to_owned);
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
fn next_sample(reader: &mut Reader<'_>, earlier: usize, warnings: &mut Warnings) -> Option<Sample> {
    reader.next_sample(warnings).unwrap_or_else(|error| {
        let kept = counted(earlier, "whole sample");
        warnings.add("cut or damaged files", format_args!("{error:#}; keeping the {kept} before it"));
        None
    })
}

impl Tally {
    fn add(&mut self, sample: &Sample) {
        self.wanted += 1;
        self.only_aggregate += usize::from(sample.has_only_aggregate());
        self.lacking_a_number += usize::from(sample.lacks_a_number());
        self.since_boot += usize::from(sample.stamp.since == Since::Boot);
    }

    /// Fails if none of the samples gave a load.
    fn report(&self, name: &str, loads: usize, warnings: &mut Warnings) -> Result<()> {
        if self.lacking_a_number > 0 {
            let samples = counted(self.lacking_a_number, "sample");
            let message = format_args!(
                "{name}: nan stands for a percentage in {samples}; what is summed from it has no value there"
            );
            warnings.add("files with nan", message);
        }
        if loads == 0 && self.only_aggregate > self.lacking_a_number {
            bail!(
                "{name}: only the row for all CPUs, and the number of CPUs is missing; \
                 keep sysstat's first line, which ends in (N CPU), or record with -P ALL"
            );
        }
        if loads == 0 {
            bail!("{name}: the samples hold no CPU load (record with mpstat -P ALL)");
        }
        if loads < self.wanted {
            let empty = counted(self.wanted - loads, "sample");
            warnings
                .add("files with empty samples", format_args!("{name}: skipped {empty} without CPU load"));
        }
        if self.only_aggregate > 0 {
            let message = format_args!(
                "{name}: only the aggregate row, so the load is scaled by the CPU count and has no nle counts; \
                 record with -P ALL"
            );
            warnings.add("files with only the aggregate row", message);
        }
        if self.since_boot > 0 {
            warnings.add("files with the mean since boot", format_args!("{name}: {SINCE_BOOT}"));
        }
        Ok(())
    }
}
