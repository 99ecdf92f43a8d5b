//! A measurement against its baseline's, part by part and field by field.

use indexmap::IndexSet;
use shared::number::statistics::{Change, Moments};

use crate::compute::latency::{Latency, UNACCOUNTED};
use crate::compute::measure::Measurement;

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
            Change::of_means(mean(baseline.iter().map(|repeat| value(repeat))), value(own))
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

/// Returns the mean of the repeats that have a value.
pub fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    Moments::of(values.flatten()).map(Moments::mean)
}

fn largest_first(parts: &mut [(&str, Change)]) {
    let size = |change: &Change| change.difference().map_or(0.0, f64::abs);
    parts.sort_by(|(_, a), (_, b)| size(b).total_cmp(&size(a)));
}
