//! One interval of a recording, as sysstat gives it.

use super::stamp::Stamp;

/// Rounding, and the old sysstats that divide by the mean CPU's ticks, take a row a little past 100%.
const MOST_PERCENT: f64 = 110.0;
/// A tick that the kernel moves from iowait to idle takes a column a little below zero.
const LEAST_PERCENT: f64 = -2.0;

/// Rows of percentages, with a column for each metric. NaN stands where sysstat printed no number.
#[derive(Debug, Default, PartialEq)]
pub struct Sample {
    /// As printed.
    pub timestamp: Option<String>,
    pub stamp: Stamp,
    /// The first sample of a JSON document. A file may hold several.
    pub opens_a_document: bool,
    pub host: Option<String>,
    /// How many CPUs the host has, if the file says.
    pub host_cpus: Option<u32>,
    pub metrics: Vec<String>,
    /// The row for all CPUs together.
    pub aggregate: Option<Vec<f64>>,
    /// The other rows, end to end.
    pub per_cpu: Vec<f64>,
}

impl Sample {
    pub fn cpus(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.per_cpu.chunks_exact(self.metrics.len().max(1))
    }

    pub fn has_only_aggregate(&self) -> bool {
        self.per_cpu.is_empty() && self.aggregate.is_some()
    }

    /// Whether a CPU spent more than all its time, or less than none, or no time passed on any.
    pub fn is_impossible(&self) -> bool {
        // `max` makes zero of a percentage that is no number, and a negative one counts as far too much.
        let share = |&percent: &f64| if percent < LEAST_PERCENT { f64::INFINITY } else { percent.max(0.0) };
        let is_too_much = |row: &[f64]| row.iter().map(share).sum::<f64>() > MOST_PERCENT;
        let is_zeros = |rows: &[f64]| !rows.is_empty() && rows.iter().all(|&percent| percent == 0.0);
        let aggregate = self.aggregate.as_deref().unwrap_or_default();
        is_zeros(aggregate)
            || is_zeros(&self.per_cpu)
            || self.cpus().any(is_too_much)
            || (self.per_cpu.is_empty() && is_too_much(aggregate))
    }

    pub fn lacks_a_number(&self) -> bool {
        self.per_cpu.iter().chain(self.aggregate.iter().flatten()).any(|percent| percent.is_nan())
    }
}
