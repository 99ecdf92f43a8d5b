//! What was read from one result folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use indexmap::IndexMap;

use crate::model::counters::{Catalog, CounterId, Counts, Reading, Uncore};

pub const FS_PER_NS: f64 = 1e6;
const NEARLY_WRAPPED: i128 = (1 << 64) - (1 << 56);

pub struct Simulation {
    /// The name under which the last-level cache keeps its statistics, such as `L3`.
    pub llc: String,
    pub cores: usize,
    /// The frequency of every core. It is empty unless cycles are wanted.
    pub frequencies_ghz: Vec<f64>,
    /// How many neighbouring cores always have the same frequency.
    pub cores_per_clock: usize,
    pub settings: Settings,
    pub fingerprint: Fingerprint,
    pub catalog: Catalog,
    pub uncore: Option<Uncore>,
    /// Never empty.
    pub windows: Vec<Window>,
}

impl Simulation {
    /// Returns the frequency of `core`, unless it was changed before the end of `window`.
    pub fn frequency_ghz(&self, window: &Window, core: usize) -> Option<f64> {
        let first = core - core % self.cores_per_clock;
        let mut changed = window.changed_frequency.range(first..first.saturating_add(self.cores_per_clock));
        changed.next().is_none().then(|| self.frequencies_ghz[core])
    }
}

/// A hash of the settings in which repeats must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub u64);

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
    /// How many stretches between the two are added up.
    pub passes: usize,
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
    /// The cores whose frequency was changed, in the window or before it.
    changed_frequency: BTreeSet<usize>,
}

impl Window {
    pub fn new(extent: Extent) -> Self {
        Self {
            extent,
            all_cores: Counts::default(),
            cores: BTreeMap::new(),
            changed_frequency: BTreeSet::new(),
        }
    }

    /// Adds `end` minus `start`. `frequency_changes` is the counter of that name, if it was read.
    pub fn add(&mut self, start: &[Reading], end: &[Reading], frequency_changes: Option<CounterId>) {
        let changes =
            end.iter().filter(|reading| Some(reading.counter) == frequency_changes && reading.value != 0);
        self.changed_frequency.extend(changes.map(|reading| reading.core));
        let negated = start.iter().map(|&reading| Reading { value: -reading.value, ..reading });
        let mut terms: Vec<Reading> = negated.chain(end.iter().copied()).collect();
        let key = |reading: &Reading| (reading.counter, reading.core);
        terms.sort_by_key(key);
        for terms in terms.chunk_by(|a, b| key(a) == key(b)) {
            let ((counter, core), rise) = (key(&terms[0]), terms.iter().map(|term| term.value).sum());
            // A counter that drops below zero comes back just under 2^64.
            let rise = if rise > NEARLY_WRAPPED { rise - (1 << 64) } else { rise };
            self.all_cores.add(counter, rise);
            self.cores.entry(core).or_default().add(counter, rise);
        }
    }

    /// Returns the counts of one core, or of all together.
    pub fn counts(&self, core: Option<usize>) -> &Counts {
        core.map_or(&self.all_cores, |core| self.cores.get(&core).unwrap_or(Counts::ZERO))
    }
}
