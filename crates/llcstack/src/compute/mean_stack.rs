//! The latency stack of a configuration, over its repeats.

use shared::experiment::Run;
use shared::number::statistics::Moments;

use crate::compute::compare::mean;
use crate::compute::latency::used_parts;
use crate::compute::measure::Measured;

/// The parts add up to the mean of the total.
pub struct MeanStack<'a> {
    pub parts: Vec<(&'a str, f64)>,
    pub total: f64,
    /// The standard deviation of the total.
    pub stddev: Option<f64>,
}

impl<'a> MeanStack<'a> {
    /// `None` if no repeat has a latency.
    pub fn of(repeats: &[&'a Run<Measured>]) -> Option<Self> {
        let wholes = || repeats.iter().map(|run| run.data.whole());
        let total = Moments::of(wholes().filter_map(|whole| whole.total()))?;
        let names = used_parts(wholes().flat_map(|whole| &whole.latency));
        let part = |name| Some((name, mean(wholes().map(|whole| whole.part(name)))?));
        Some(Self {
            parts: names.into_iter().filter_map(part).collect(),
            total: total.mean(),
            stddev: total.stddev(),
        })
    }

    /// Returns the stack as a multiple of the total of `baseline`.
    pub fn normalised(repeats: &[&'a Run<Measured>], baseline: &[&Run<Measured>]) -> Option<Self> {
        let divisor = MeanStack::of(baseline).map(|stack| stack.total).filter(|&total| total > 0.0)?;
        let Self { parts, total, stddev } = Self::of(repeats)?;
        Some(Self {
            parts: parts.into_iter().map(|(name, value)| (name, value / divisor)).collect(),
            total: total / divisor,
            stddev: stddev.map(|stddev| stddev / divisor),
        })
    }

    /// A part that took no time is zero.
    pub fn part(&self, name: &str) -> f64 {
        self.parts.iter().find(|(known, _)| *known == name).map_or(0.0, |(_, value)| *value)
    }
}
