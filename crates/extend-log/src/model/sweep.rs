//! A log's configurations, and the recordings of their load.

use std::ops::{Index, Range};

use shared::io::logfile::RecordText;

use super::record::Fields;
use super::recording::Recording;
use super::stamp::Period;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConfigurationId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordingId(pub usize);

#[derive(Debug)]
pub struct Sweep {
    /// For messages.
    pub log_name: String,
    pub configurations: Vec<Configuration>,
    pub recordings: Vec<Recording>,
    /// The parameters that tell the configurations apart.
    pub key_params: Vec<Vec<u8>>,
    /// The keys that hold a record's times, and so no result.
    pub time_keys: Vec<Vec<u8>>,
    /// Some record's times are Unix seconds or have an offset, so that the recordings' time zone matters.
    pub has_absolute_times: bool,
}

/// The records that share a recording and, with `--window`, all parameters but their times.
#[derive(Debug)]
pub struct Configuration {
    /// Those of the first such record.
    pub params: Fields,
    pub recording: RecordingId,
    /// From the start of its first record to the end of its last.
    pub period: Option<Period>,
    /// Its records differ in a parameter, and nothing says when each ran, so that none has a known load.
    pub is_mixed: bool,
    /// The samples of all its records.
    pub samples: Selection,
}

/// A line of the log that `--join` keeps.
#[derive(Clone, Copy, Debug)]
pub enum Entry<'a> {
    Record(LoggedRecord<'a>),
    /// One of dfatool's `[>>]`, `[--]` and `[<<]` lines.
    Trace(&'a [u8]),
}

#[derive(Clone, Copy, Debug)]
pub struct LoggedRecord<'a> {
    pub text: RecordText<'a>,
    pub line: u64,
    /// `None` for a record that gets no load.
    pub configuration: Option<ConfigurationId>,
    /// The whole seconds between its times.
    pub window: Option<Period>,
}

impl Index<ConfigurationId> for Sweep {
    type Output = Configuration;

    fn index(&self, id: ConfigurationId) -> &Configuration {
        &self.configurations[id.0]
    }
}

impl Index<RecordingId> for Sweep {
    type Output = Recording;

    fn index(&self, id: RecordingId) -> &Recording {
        &self.recordings[id.0]
    }
}

impl Sweep {
    /// The positions of a record's samples in its configuration's recording.
    /// Samples that stand for less than half of a run do not give its load.
    pub fn samples_in(&self, configuration: ConfigurationId, window: Option<Period>) -> Range<usize> {
        let recording = &self[self[configuration].recording];
        let Some(window) = window else {
            return 0..if self[configuration].is_mixed { 0 } else { recording.loads.len() };
        };
        let samples = recording.samples_in(window);
        let is_covered = 2 * recording.seconds_covered(samples.clone(), window) >= window.end - window.start;
        if is_covered { samples } else { 0..0 }
    }

    /// Gives each configuration the whole of its recording.
    pub fn select_all_samples(&mut self) {
        for id in 0..self.configurations.len() {
            let samples = self.samples_in(ConfigurationId(id), None);
            self.configurations[id].samples.add(samples);
        }
    }

    pub fn has_load(&self) -> bool {
        self.configurations.iter().any(|configuration| !configuration.samples.ranges.is_empty())
    }
}

/// Positions in a recording, each once and in order.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    ranges: Vec<Range<usize>>,
}

impl Selection {
    pub fn add(&mut self, new: Range<usize>) {
        if new.is_empty() {
            return;
        }
        let touched = self.ranges.partition_point(|range| range.end < new.start)
            ..self.ranges.partition_point(|range| range.start <= new.end);
        let ranges = self.ranges[touched.clone()].iter();
        let merged = ranges.fold(new, |all, range| all.start.min(range.start)..all.end.max(range.end));
        self.ranges.splice(touched, [merged]);
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.ranges.iter().cloned()
    }
}
