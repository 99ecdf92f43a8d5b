//! A log's configurations, and the recordings of their load.

use std::ops::{Index, Range};
use std::path::PathBuf;

use shared::io::logfile::RecordText;

use super::load::Load;
use super::record::Fields;
use super::stamp::{Period, Stamp};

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
    /// The samples of all its records.
    pub samples: Selection,
}

/// The load in one file.
#[derive(Debug, Default)]
pub struct Recording {
    pub file: Option<PathBuf>,
    /// Empty if the file is missing or unusable. Once they have periods, they are in order of time.
    pub loads: Vec<Load>,
    /// For `--window`, one for each load, until they have been turned into periods.
    pub stamps: Vec<Stamp>,
    /// The time zone that the stamps name, as in `10:48:00 AM IST`.
    pub zone_word: Option<String>,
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
    pub fn samples_in(&self, configuration: ConfigurationId, window: Option<Period>) -> Range<usize> {
        let loads = &self[self[configuration].recording].loads;
        let Some(window) = window else {
            return 0..loads.len();
        };
        let first = loads.partition_point(|load| load.period.is_some_and(|own| own.start < window.start));
        first
            ..first
                + loads[first..].partition_point(|load| load.period.is_some_and(|own| own.end <= window.end))
    }

    /// Gives each configuration the whole of its recording.
    pub fn select_all_samples(&mut self) {
        for configuration in &mut self.configurations {
            configuration.samples.add(0..self.recordings[configuration.recording.0].loads.len());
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

    pub fn of<'a>(&self, loads: &'a [Load]) -> impl Iterator<Item = &'a Load> {
        self.ranges.iter().flat_map(|range| &loads[range.clone()])
    }
}
