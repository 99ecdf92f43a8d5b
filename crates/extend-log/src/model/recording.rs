//! The load in one file.

use std::ops::Range;
use std::path::PathBuf;

use super::load::Load;
use super::stamp::{Period, Stamp};

#[derive(Debug, Default)]
pub struct Recording {
    pub file: Option<PathBuf>,
    pub host: Option<String>,
    /// Empty if the file is missing or unusable. Once they have periods, they are in order of time.
    pub loads: Vec<Load>,
    /// One for each load, until they have been turned into times.
    pub stamps: Vec<Stamp>,
    /// The time zone that the stamps name, as in `10:48:00 AM IST`.
    pub zone_word: Option<String>,
    /// For each load that has a period, how many seconds the loads before it cover.
    pub seconds_before: Vec<i64>,
}

impl Recording {
    /// The positions of the samples that lie wholly within `window`.
    pub fn samples_in(&self, window: Period) -> Range<usize> {
        let count = |loads: &[Load], is_counted: &dyn Fn(Period) -> bool| {
            loads.partition_point(|load| load.period.is_some_and(is_counted))
        };
        let first = count(&self.loads, &|own| own.start < window.start);
        first..first + count(&self.loads[first..], &|own| own.end <= window.end)
    }

    /// How many seconds of `window` its `samples` stand for. Even a full recording loses a sample at
    /// each end of a run, so what was recorded there counts too, up to the length of its neighbour.
    pub fn seconds_covered(&self, samples: Range<usize>, window: Period) -> i64 {
        let periods = || self.loads[samples.clone()].iter().filter_map(|load| load.period);
        let Some((first, last)) = periods().next().zip(periods().next_back()) else { return 0 };
        let start = window.start.max(first.start - (first.end - first.start));
        let end = window.end.min(last.end + (last.end - last.start));
        self.seconds_until(end) - self.seconds_until(start)
    }

    fn seconds_until(&self, time: i64) -> i64 {
        let begun = self.loads.partition_point(|load| load.period.is_some_and(|own| own.start < time));
        let seconds = |last: usize| {
            let Period { start, end } = self.loads[last].period?;
            Some(self.seconds_before[last] + time.min(end - 1) - start)
        };
        begun.checked_sub(1).and_then(seconds).unwrap_or(0)
    }
}
