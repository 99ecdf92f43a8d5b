//! What was read from one result folder.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;

use crate::model::counters::{Catalog, Counts, Reading, Uncore};

pub const FS_PER_NS: f64 = 1e6;

pub struct Simulation {
    /// The name under which the last-level cache keeps its statistics, such as `L3`.
    pub llc: String,
    pub cores: usize,
    /// The frequency of every core. It is empty unless cycles are wanted.
    pub frequencies_ghz: Vec<f64>,
    pub settings: Settings,
    pub catalog: Catalog,
    pub uncore: Option<Uncore>,
    /// Never empty.
    pub windows: Vec<Window>,
}

/// The settings that were asked for, by key. `None` if `sim.cfg` lacks one.
pub type Settings = IndexMap<String, Option<Setting>>;

/// A value from `sim.cfg`.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Integer(i128),
    Real(f64),
    Text(String),
}

/// A snapshot's name, and its simulated time if the run has a global clock.
#[derive(Clone, Debug)]
pub struct Moment {
    pub name: String,
    pub time_fs: Option<i128>,
}

impl Moment {
    pub fn time_ns(&self) -> Option<f64> {
        self.time_fs.map(|fs| fs as f64 / FS_PER_NS)
    }
}

/// Where a window begins and ends. As text it is `FROM:TO`.
#[derive(Clone, Debug)]
pub struct Extent {
    pub from: Moment,
    pub to: Moment,
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.from.name, self.to.name)
    }
}

/// What happened between two snapshots.
#[derive(Debug)]
pub struct Window {
    pub extent: Extent,
    all_cores: Counts,
    /// Only the cores that have readings.
    cores: BTreeMap<usize, Counts>,
}

impl Window {
    pub fn new(extent: Extent) -> Self {
        Self { extent, all_cores: Counts::default(), cores: BTreeMap::new() }
    }

    /// Adds `end` minus `start`.
    pub fn add(&mut self, start: &[Reading], end: &[Reading]) {
        for (readings, sign) in [(start, -1), (end, 1)] {
            for &Reading { counter, core, value } in readings {
                self.all_cores.add(counter, sign * value);
                self.cores.entry(core).or_default().add(counter, sign * value);
            }
        }
    }

    /// Returns the counts of one core, or of all together.
    pub fn counts(&self, core: Option<usize>) -> &Counts {
        core.map_or(&self.all_cores, |core| self.cores.get(&core).unwrap_or(Counts::ZERO))
    }

    /// Counters are cumulative, so this means that one was reset or wrapped.
    pub fn has_falling_counter(&self) -> bool {
        self.cores.values().any(Counts::has_negative)
    }
}
