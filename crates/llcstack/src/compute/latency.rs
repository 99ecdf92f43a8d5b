//! From the uncore counters to the mean latency of a request.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::counters::{Counts, Uncore};
use crate::model::field::Unit;
use crate::model::simulation::{FS_PER_NS, Simulation, Window};

pub const TOTAL: &str = "total";
pub const UNACCOUNTED: &str = "unaccounted";

/// The latency stack of one core, or of all together.
#[derive(Debug)]
pub struct Latency {
    pub requests: i128,
    pub total: Part,
    pub total_ns: Option<f64>,
    /// The components that took time on any core in the window.
    pub components: Vec<(Arc<str>, Part)>,
    /// Negative if the components claim more than the total.
    pub unaccounted: Part,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Summed over the requests.
    pub time_fs: i128,
    /// The time for one request, in the unit asked for. `None` without requests.
    pub mean: Option<f64>,
}

impl Latency {
    pub fn new(run: &Simulation, uncore: &Uncore, window: &Window, core: Option<usize>, unit: Unit) -> Self {
        let counts = window.counts(core);
        let requests = counts.get(uncore.requests);
        let per_request = |fs: f64| (requests > 0).then(|| fs / requests as f64 / FS_PER_NS);
        let part = |time_fs: &dyn Fn(&Counts) -> i128| {
            let scaled = |core: usize| time_fs(window.counts(Some(core))) as f64 * run.frequencies_ghz[core];
            let sum = match (unit, core) {
                (Unit::Ns, _) => time_fs(counts) as f64,
                (Unit::Cycles, Some(core)) => scaled(core),
                (Unit::Cycles, None) => (0..run.cores).map(scaled).sum(),
            };
            Part { time_fs: time_fs(counts), mean: per_request(sum) }
        };
        let total = part(&|counts| counts.get(uncore.total_time));
        let accounted_fs =
            |counts: &Counts| uncore.components.iter().map(|(_, id)| counts.get(*id)).sum::<i128>();
        let used = uncore.components.iter().filter(|(_, id)| window.counts(None).get(*id) != 0);
        Self {
            requests,
            total,
            total_ns: per_request(total.time_fs as f64),
            components: used.map(|(name, id)| (name.clone(), part(&|counts| counts.get(*id)))).collect(),
            unaccounted: part(&|counts| counts.get(uncore.total_time) - accounted_fs(counts)),
        }
    }

    pub fn component_names(&self) -> impl Iterator<Item = &str> {
        self.components.iter().map(|(name, _)| &**name)
    }

    /// The components and the remainder, which add up to the total.
    pub fn part_names(&self) -> impl Iterator<Item = &str> {
        self.component_names().chain([UNACCOUNTED])
    }

    /// A part's mean; one that took no time is zero.
    pub fn mean(&self, name: &str) -> Option<f64> {
        match self.components.iter().find(|(known, _)| **known == *name) {
            Some((_, part)) => part.mean,
            None if name == UNACCOUNTED => self.unaccounted.mean,
            None => self.total.mean.map(|_| 0.0),
        }
    }

    pub fn share_percent(&self, name: &str) -> Option<f64> {
        Some(self.mean(name)? / self.total.mean.filter(|&total| total != 0.0)? * 100.0)
    }
}

/// Every component that took time in any of the stacks, in byte order, then the remainder if there is one.
pub fn used_parts<'a>(stacks: impl Iterator<Item = &'a Latency> + Clone) -> Vec<&'a str> {
    let components: BTreeSet<&str> = stacks.clone().flat_map(Latency::component_names).collect();
    let has_remainder = stacks.filter_map(|stack| stack.unaccounted.mean).any(|rest| rest != 0.0);
    components.into_iter().chain(has_remainder.then_some(UNACCOUNTED)).collect()
}
