//! A measurement against its baseline's, part by part and field by field.

use indexmap::IndexSet;
use shared::number::statistics::{Sample, change_percent};

use crate::compute::latency::{Latency, UNACCOUNTED};
use crate::compute::measure::Measurement;

#[derive(Clone, Copy, Debug)]
pub struct Change {
    /// The mean of the baseline's repeats.
    pub before: Option<f64>,
    pub after: Option<f64>,
    pub difference: Option<f64>,
    pub percent: Option<f64>,
}

pub struct Comparison<'a> {
    /// The components that took time on either side, with the largest change first.
    pub components: Vec<(&'a str, Change)>,
    pub unaccounted: Change,
    pub total: Change,
    pub total_ns: Change,
    pub requests: Change,
    /// One for each field that is shown.
    pub fields: Vec<Change>,
}

impl<'a> Comparison<'a> {
    /// `None` without a baseline.
    pub fn new(own: &'a Measurement, baseline: &[&'a Measurement]) -> Option<Self> {
        if baseline.is_empty() {
            return None;
        }
        let change = |value: &dyn Fn(&Measurement) -> Option<f64>| {
            Change::new(mean(baseline.iter().map(|repeat| value(repeat))), value(own))
        };
        let stacks = [own].into_iter().chain(baseline.iter().copied()).flat_map(|side| &side.latency);
        let names: IndexSet<&str> = stacks.flat_map(Latency::component_names).collect();
        let mut components: Vec<_> =
            names.into_iter().map(|name| (name, change(&|side| side.part(name)))).collect();
        largest_first(&mut components);
        Some(Self {
            components,
            unaccounted: change(&|side| side.part(UNACCOUNTED)),
            total: change(&Measurement::total),
            total_ns: change(&|side| side.latency.as_ref()?.total_ns),
            requests: change(&|side| Some(side.requests()? as f64)),
            fields: (0..own.values.len()).map(|position| change(&|side| side.value(position))).collect(),
        })
    }

    /// The components and, if either side has one, the remainder, with the largest change first.
    pub fn ranked_parts(&self) -> Vec<(&'a str, Change)> {
        let Change { before, after, .. } = self.unaccounted;
        let has_remainder = [before, after].into_iter().flatten().any(|rest| rest != 0.0);
        let mut parts = self.components.clone();
        parts.extend(has_remainder.then_some((UNACCOUNTED, self.unaccounted)));
        largest_first(&mut parts);
        parts
    }
}

impl Change {
    fn new(before: Option<f64>, after: Option<f64>) -> Self {
        let both = before.zip(after);
        Self {
            before,
            after,
            difference: both.map(|(before, after)| after - before),
            percent: both.and_then(|(before, after)| change_percent(before, after)),
        }
    }
}

/// Returns the mean of the repeats that have a value.
pub fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    Sample::of(values.flatten()).map(Sample::mean)
}

fn largest_first(parts: &mut [(&str, Change)]) {
    let size = |change: &Change| change.difference.map_or(0.0, f64::abs);
    parts.sort_by(|(_, a), (_, b)| size(b).total_cmp(&size(a)));
}
