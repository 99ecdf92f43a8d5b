//! Finds and reads each configuration's mpstat file, while the log is still being read.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::{Result, anyhow, bail};
use shared::input::Input;
use shared::text::counted;
use shared::warning::Warnings;

use crate::load::Load;
use crate::mpstat::Reader;

/// Files are read in turn until they add up to this; only then is a thread pool worth starting.
const WORTH_THREADS_BYTES: u64 = 1 << 20;

/// Where the mpstat files are, and what to make of them.
#[derive(Clone, Debug)]
pub struct Source {
    pub folder: PathBuf,
    pub skipped_samples: usize,
    pub idle_thresholds: Vec<f64>,
}

#[derive(Debug, Default)]
pub struct Measurement {
    pub file: Option<PathBuf>,
    /// Empty if the file is missing or unusable.
    pub loads: Vec<Load>,
    warnings: Warnings,
}

/// Reads files in the background and hands them back in the order asked.
pub struct Measurer {
    source: Arc<Source>,
    started: usize,
    bytes: u64,
    sender: Sender<(usize, Measurement)>,
    results: Receiver<(usize, Measurement)>,
}

impl Measurer {
    pub fn new(source: Source) -> Self {
        let (sender, results) = channel();
        Self { source: Arc::new(source), started: 0, bytes: 0, sender, results }
    }

    /// Starts on the first of `file_names` that exists.
    pub fn start(&mut self, file_names: Vec<PathBuf>) {
        let paths: Vec<PathBuf> = file_names.iter().map(|name| self.source.folder.join(name)).collect();
        let found = paths.iter().find_map(|path| Some((path, path.metadata().ok()?.len())));
        self.bytes += found.map_or(0, |(_, bytes)| bytes);
        let file = found.map(|(path, _)| path).or(paths.first()).cloned();

        let (source, sender, index) = (Arc::clone(&self.source), self.sender.clone(), self.started);
        self.started += 1;
        // Sending fails only when the run has failed already.
        let job = move || drop(sender.send((index, source.measure(file))));
        if found.is_some() && self.bytes > WORTH_THREADS_BYTES { rayon::spawn(job) } else { job() }
    }

    pub fn finish(self, warnings: &mut Warnings) -> Vec<Measurement> {
        drop(self.sender);
        let mut results: Vec<_> = self.results.into_iter().collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        let report = |(_, mut measurement): (usize, Measurement)| {
            warnings.append(std::mem::take(&mut measurement.warnings));
            measurement
        };
        results.into_iter().map(report).collect()
    }
}

impl Source {
    fn measure(&self, file: Option<PathBuf>) -> Measurement {
        let mut warnings = Warnings::default();
        let loads = file.as_ref().map_or(Ok(Vec::new()), |path| {
            let missing = || anyhow!("{}: the mpstat file is missing", path.display());
            self.read(Input::open_if_exists(path)?.ok_or_else(missing)?, &mut warnings)
        });
        let loads = loads.unwrap_or_else(|error| {
            warnings.add(
                "configurations without load",
                format_args!("{error:#}; its configuration gets no load"),
            );
            Vec::new()
        });
        Measurement { file, loads, warnings }
    }

    fn read(&self, input: Input<'_>, warnings: &mut Warnings) -> Result<Vec<Load>> {
        let mut reader = Reader::new(input)?;
        let (mut loads, mut samples) = (Vec::new(), 0);
        loop {
            match reader.next_sample() {
                Ok(Some(_)) if samples < self.skipped_samples => {}
                Ok(Some(sample)) => {
                    loads.extend(Load::new(
                        &sample,
                        samples,
                        reader.cpus,
                        &self.idle_thresholds,
                        loads.last(),
                    ));
                }
                Ok(None) => break,
                Err(error) => {
                    let kept = counted(samples, "whole sample");
                    warnings
                        .add("cut or damaged files", format_args!("{error:#}; keeping the {kept} before it"));
                    break;
                }
            }
            samples += 1;
        }

        let name = reader.name();
        let wanted = samples.saturating_sub(self.skipped_samples);
        if wanted == 0 {
            let (samples, skipped) = (counted(samples, "sample"), self.skipped_samples);
            bail!("{name}: too short, with {samples} and --skip-samples {skipped}");
        }
        if loads.is_empty() {
            bail!("{name}: the samples hold no CPU load (record with mpstat -P ALL)");
        }
        if loads.len() < wanted {
            let empty = counted(wanted - loads.len(), "sample");
            warnings
                .add("files with empty samples", format_args!("{name}: skipped {empty} without CPU load"));
        }
        if loads.iter().any(|load| load.is_scaled) {
            let message = format_args!(
                "{name}: only the aggregate row, so the load is scaled by the CPU count and has no nle counts; \
                 record with mpstat -P ALL"
            );
            warnings.add("files with only the aggregate row", message);
        }
        Ok(loads)
    }
}
