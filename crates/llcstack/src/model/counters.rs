//! Sniper's counters, summed without loss.

use std::sync::Arc;

use anyhow::{Result, bail};

pub const MAX_CORES: usize = 65_536;
/// Stock Sniper has 22.
const MAX_COMPONENTS: usize = 256;

/// Simulated time in femtoseconds, kept on core 0.
pub const CLOCK: &str = "barrier.global_time";

/// The time that a core has stood still while its frequency was changed. Nothing records the new frequency.
pub const FREQUENCY_CHANGES: &str = "performance_model.cpiSyncDvfsTransition";

/// A place in one run's [`Catalog`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CounterId(usize);

/// The names of the counters that were read from a run, such as `L3.load-misses`, in byte order.
#[derive(Debug)]
pub struct Catalog(Vec<String>);

impl Catalog {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        let mut names: Vec<String> = names.into_iter().collect();
        names.sort();
        names.dedup();
        Self(names)
    }

    pub fn id(&self, name: &str) -> Option<CounterId> {
        self.0.binary_search_by(|known| known.as_str().cmp(name)).ok().map(CounterId)
    }

    pub fn name(&self, id: CounterId) -> &str {
        &self.0[id.0]
    }

    pub fn iter(&self) -> impl Iterator<Item = (CounterId, &str)> {
        self.0.iter().enumerate().map(|(index, name)| (CounterId(index), name.as_str()))
    }
}

/// A counter's value on one core. Times are femtoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub counter: CounterId,
    pub core: usize,
    pub value: i128,
}

/// How far each counter rose. 128 bits hold any sum of 64-bit counters.
#[derive(Clone, Debug, Default)]
pub struct Counts(Vec<i128>);

impl Counts {
    pub const ZERO: &Self = &Self(Vec::new());
    /// Stands in place of the rise of a counter that fell.
    const FELL: i128 = -1;

    /// Counters are cumulative, so one that fell was reset or has wrapped, and how far it rose is unknown.
    pub fn get(&self, counter: CounterId) -> Option<i128> {
        Some(self.0.get(counter.0).copied().unwrap_or(0)).filter(|&rise| rise != Self::FELL)
    }

    pub fn add(&mut self, counter: CounterId, rise: i128) {
        let sum = self.get(counter).filter(|_| rise >= 0).map_or(Self::FELL, |sum| sum + rise);
        self.0.resize(self.0.len().max(counter.0 + 1), 0);
        self.0[counter.0] = sum;
    }
}

/// The counters that make the latency stack: `L3.uncore-requests`, `L3.uncore-totaltime`, `L3.uncore-time-dram`.
#[derive(Debug)]
pub struct Uncore {
    pub requests: CounterId,
    pub total_time: CounterId,
    /// In byte order.
    pub components: Vec<(Arc<str>, CounterId)>,
}

impl Uncore {
    /// What the names of the counters begin with, for the last-level cache `llc`.
    pub fn prefix(llc: &str) -> String {
        format!("{llc}.uncore-")
    }

    pub fn counters(&self) -> impl Iterator<Item = CounterId> {
        [self.requests, self.total_time].into_iter().chain(self.components.iter().map(|(_, id)| *id))
    }

    /// `None` if the run has no uncore statistics.
    pub fn find(catalog: &Catalog, llc: &str) -> Result<Option<Self>> {
        let prefix = Self::prefix(llc);
        let id = |name: &str| catalog.id(&format!("{prefix}{name}"));
        let Some((requests, total_time)) = id("requests").zip(id("totaltime")) else { return Ok(None) };
        let components: Vec<_> = catalog
            .iter()
            .filter_map(|(id, name)| Some((name.strip_prefix(&prefix)?.strip_prefix("time-")?.into(), id)))
            .collect();
        if components.len() > MAX_COMPONENTS {
            bail!("more than the limit of {MAX_COMPONENTS} uncore components");
        }
        Ok(Some(Self { requests, total_time, components }))
    }
}
