//! Sums of intervals, split as `--by` asks.

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use crate::amount::Amount;
use crate::event::{Events, Levels, Override};
use crate::field::{self, COUNTS, Ratios};
use crate::interval::{self, ALWAYS, Entry, Scope, Uncounted, lowest};

/// Threads, mostly.
const MAX_PLACES: usize = 1 << 18;

/// Which rows stay apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Split {
    pub interval: bool,
    pub place: bool,
    pub pmu: bool,
    pub cgroup: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub split: Split,
    pub overrides: Vec<Override>,
    pub legacy_stall_ratios: bool,
}

/// Ids, which are 0 for what is not split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub interval: usize,
    pub place: usize,
    pub pmu: usize,
    pub cgroup: usize,
}

/// One event within a group.
#[derive(Clone, Copy, Debug)]
pub struct Sum {
    pub name: usize,
    pub value: Result<Amount, Uncounted>,
    pub running: Option<u16>,
    /// In how many intervals it was counted.
    pub intervals: u32,
    /// In one of them, it never got a hardware counter.
    pub has_holes: bool,
    pub levels: Levels,
    /// The PMU to which a system-wide count is limited, or 0.
    pub only_pmu: usize,
}

/// A ratio's two sides, summed over the intervals in which all its events were counted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pair {
    pub above: Amount,
    pub below: Amount,
    pub running: Option<u16>,
    pub intervals: u32,
}

#[derive(Debug, Default)]
pub struct Group {
    pub time_ns: Option<u64>,
    /// By name.
    pub sums: Vec<Sum>,
    pub pairs: [Pair; 10],
}

/// Places or cgroups by id. Id 0 is none.
#[derive(Debug, Default)]
pub struct Labels(IndexSet<Box<[u8]>, RandomState>);

impl Labels {
    #[inline(always)]
    pub fn id(&mut self, label: &[u8]) -> Result<usize> {
        if label.is_empty() {
            return Ok(0);
        }
        if self.0.len() > MAX_PLACES {
            bail!("more than the limit of {MAX_PLACES} CPUs, threads or cgroups");
        }
        Ok(1 + self.0.get_index_of(label).unwrap_or_else(|| self.0.insert_full(label.into()).0))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, id: usize) -> Option<&[u8]> {
        Some(&self.0[id.checked_sub(1)?])
    }

    /// A cgroup that lies inside another of these.
    pub fn nested(&self) -> Option<&[u8]> {
        let is_nested = |path: &&[u8]| {
            let mut ancestors = memchr::memchr_iter(b'/', path).take(32).map(|slash| &path[..slash]);
            *path != b"/"
                && (self.0.contains(&b"/"[..]) || ancestors.any(|ancestor| self.0.contains(ancestor)))
        };
        self.0.iter().map(|path| &**path).find(is_nested)
    }
}

#[derive(Debug)]
pub struct Tally {
    /// The file, or what was measured.
    pub source: String,
    pub is_live: bool,
    pub split: Split,
    pub ratios: Ratios,
    pub events: Events,
    pub places: Labels,
    pub cgroups: Labels,
    pub groups: IndexMap<Key, Group, RandomState>,
    pub intervals: usize,
    /// An event that one interval counted twice.
    pub repeated: Option<usize>,
    /// Core types were combined without knowing whether a process or the system was counted.
    pub guessed_scope: bool,
    /// Rows that were taken for a summary differ from the sum of the intervals.
    pub has_odd_summary: bool,
    /// Kept between intervals, to save allocations.
    scratch: Vec<(Key, Sum)>,
}

impl Tally {
    pub fn new(source: &str, rules: &Rules) -> Self {
        Self {
            source: source.to_owned(),
            is_live: false,
            split: rules.split,
            ratios: field::ratios(rules.legacy_stall_ratios),
            events: Events::new(&rules.overrides),
            places: Labels::default(),
            cgroups: Labels::default(),
            groups: IndexMap::default(),
            intervals: 0,
            repeated: None,
            guessed_scope: false,
            has_odd_summary: false,
            scratch: Vec::new(),
        }
    }

    /// Forgets the rows that have been printed.
    pub fn clear(&mut self) {
        self.groups.clear();
    }

    pub fn add_interval(&mut self, entries: &mut Vec<Entry>, time_ns: Option<u64>, scope: Scope) {
        self.intervals += 1;
        self.repeated = self.repeated.or(interval::merge_repeats(entries));
        let split = self.split;
        let mut sums = std::mem::take(&mut self.scratch);
        let differ_in_pmu_alone = |a: &Entry, b: &Entry| {
            !split.pmu && (a.event.name, a.place, a.cgroup) == (b.event.name, b.place, b.cgroup)
        };
        for alike in entries.chunk_by(differ_in_pmu_alone) {
            let (entry, is_guess) =
                if let [only] = alike { (*only, false) } else { interval::merge_pmus(alike, scope) };
            self.guessed_scope |= is_guess;
            let kept = |is_split: bool, id: usize| if is_split { id } else { 0 };
            let key = Key {
                interval: kept(split.interval, self.intervals),
                place: kept(split.place, entry.place),
                pmu: kept(split.pmu, entry.event.pmu),
                cgroup: kept(split.cgroup, entry.cgroup),
            };
            sums.push((key, Sum::of(&entry, scope)));
        }
        sums.sort_by_key(|(key, sum)| (*key, sum.name));
        sums.dedup_by(|(key, sum), (kept_key, kept)| {
            let is_same = (*key, sum.name) == (*kept_key, kept.name);
            if is_same {
                kept.add(sum);
                kept.intervals = kept.intervals.min(1);
            }
            is_same
        });
        for of_group in sums.chunk_by(|(a, _), (b, _)| a == b) {
            let group = self.groups.entry(of_group[0].0).or_default();
            group.time_ns = time_ns.filter(|_| split.interval);
            group.add(of_group, &self.ratios);
        }
        sums.clear();
        entries.clear();
        self.scratch = sums;
    }
}

impl Sum {
    fn of(entry: &Entry, scope: Scope) -> Self {
        let is_limited = entry.event.is_core_type && scope == Scope::System && entry.place == 0;
        Self {
            name: entry.event.name,
            value: entry.value,
            running: entry.running.filter(|_| entry.value.is_ok()),
            intervals: entry.value.is_ok().into(),
            // A task that slept through an interval is "not counted" too, but at a share of 100%.
            has_holes: entry.value == Err(Uncounted::NotCounted)
                && entry.running.is_some_and(|share| share < ALWAYS)
                && !entry.event.is_core_type,
            levels: entry.event.levels,
            only_pmu: if is_limited { entry.event.pmu } else { 0 },
        }
    }

    #[inline]
    fn add(&mut self, other: &Self) {
        self.value = match (self.value, other.value) {
            (Ok(a), Ok(b)) => Ok(a + b),
            (Ok(counted), Err(_)) | (Err(_), Ok(counted)) => Ok(counted),
            (Err(a), Err(b)) => Err(a.max(b)),
        };
        self.running = lowest(self.running, other.running);
        self.intervals = self.intervals.saturating_add(other.intervals);
        self.has_holes |= other.has_holes;
        self.levels |= other.levels;
    }
}

impl Group {
    pub fn sum(&self, name: usize) -> Option<&Sum> {
        self.sums.binary_search_by_key(&name, |sum| sum.name).ok().map(|at| &self.sums[at])
    }

    /// Adds one interval's sums.
    fn add(&mut self, sums: &[(Key, Sum)], ratios: &Ratios) {
        let mut counted = [None; COUNTS.len()];
        let known = self.sums.len();
        self.sums.reserve_exact(sums.len().saturating_sub(known));
        for (_, sum) in sums {
            if let (Some(slot), Ok(amount)) = (counted.get_mut(sum.name), sum.value) {
                *slot = Some((amount, sum.running));
            }
            match self.sums[..known].binary_search_by_key(&sum.name, |sum| sum.name) {
                Ok(at) => self.sums[at].add(sum),
                Err(_) => self.sums.push(*sum),
            }
        }
        if self.sums.len() > known {
            self.sums.sort_by_key(|sum| sum.name);
        }
        for (ratio, pair) in ratios.iter().zip(&mut self.pairs) {
            *pair = pair.with(ratio, |count| counted[count]).unwrap_or(*pair);
        }
    }
}

impl Pair {
    /// This pair with one more interval, if `counted` has all the ratio's events.
    #[inline]
    pub fn with(
        mut self,
        ratio: &field::Ratio,
        counted: impl Fn(usize) -> Option<(Amount, Option<u16>)>,
    ) -> Option<Self> {
        for (position, count) in ratio.inputs().enumerate() {
            let (amount, running) = counted(count)?;
            let side = if position < ratio.above.len() { &mut self.above } else { &mut self.below };
            *side = *side + amount;
            self.running = lowest(self.running, running);
        }
        self.intervals = self.intervals.saturating_add(1);
        Some(self)
    }
}
