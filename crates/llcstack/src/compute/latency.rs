//! From the uncore counters to the mean latency of a request.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::compute::gaps::Gap;
use crate::model::counters::{Counts, Uncore};
use crate::model::field::Unit;
use crate::model::simulation::{FS_PER_NS, Simulation, Window};

pub const TOTAL: &str = "total";
pub const UNACCOUNTED: &str = "unaccounted";

/// The latency stack of one core, or of all together.
#[derive(Debug)]
pub struct Latency {
    /// `None` if their counter fell.
    pub requests: Option<i128>,
    pub total: Part,
    pub total_ns: Option<f64>,
    /// The components that took time on any core in the window.
    pub components: Vec<(Arc<str>, Part)>,
    /// Negative if the components claim more than the total.
    pub unaccounted: Part,
    /// Why there are no means, even in ns.
    gap: Option<Gap>,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Summed over the requests.
    pub time_fs: i128,
    /// The time for one request, in the unit asked for. `None` if it cannot be known.
    pub mean: Option<f64>,
}

impl Latency {
    pub fn new(run: &Simulation, uncore: &Uncore, window: &Window, core: Option<usize>, unit: Unit) -> Self {
        let counts = window.counts(core);
        let requests = counts.get(uncore.requests);
        let fallen = uncore.counters().find(|&id| counts.get(id).is_none());
        // After a reset, the counters that did not fall are as wrong as the one that did.
        let divisor = match (fallen, requests) {
            (Some(id), _) => Err(Gap::Falls(run.catalog.name(id).to_owned())),
            (None, Some(requests @ 1..)) => Ok(requests as f64),
            (None, _) => Err(Gap::NoRequests),
        };
        let per_request = |fs: f64| divisor.as_ref().ok().map(|requests| fs / requests / FS_PER_NS);
        let part = |time_fs: &dyn Fn(&Counts) -> i128| {
            let scaled = |core: usize| {
                Some(time_fs(window.counts(Some(core))) as f64 * run.frequency_ghz(window, core)?)
            };
            let sum = match (unit, core) {
                (Unit::Ns, _) => Some(time_fs(counts) as f64),
                (Unit::Cycles, Some(core)) => scaled(core),
                (Unit::Cycles, None) => (0..run.cores).map(scaled).sum(),
            };
            Part { time_fs: time_fs(counts), mean: sum.and_then(per_request) }
        };
        let rise = |counts: &Counts, id| counts.get(id).unwrap_or(0);
        let total = part(&|counts| rise(counts, uncore.total_time));
        let accounted_fs =
            |counts: &Counts| uncore.components.iter().map(|(_, id)| rise(counts, *id)).sum::<i128>();
        let used = uncore.components.iter().filter(|(_, id)| window.counts(None).get(*id) != Some(0));
        let mut components = Vec::with_capacity(used.clone().count());
        components.extend(used.map(|(name, id)| (name.clone(), part(&|counts| rise(counts, *id)))));
        Self {
            requests,
            total,
            total_ns: per_request(total.time_fs as f64),
            components,
            unaccounted: part(&|counts| rise(counts, uncore.total_time) - accounted_fs(counts)),
            gap: divisor.err(),
        }
    }

    /// Returns the mean of the total, or why there is none.
    pub fn value(&self) -> Result<f64, Gap> {
        self.total.mean.ok_or_else(|| self.gap.clone().unwrap_or(Gap::ChangedFrequency))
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
