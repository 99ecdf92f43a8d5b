//! The sums behind one row of the result.

use crate::amount::Amount;
use crate::event::Levels;
use crate::field::{COUNTS, Ratio, Ratios};
use crate::interval::{ALWAYS, Entry, Scope, Uncounted, lowest};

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
    /// From how many rows it was counted: CPUs, threads, cgroups and core types, in all intervals.
    pub parts: u64,
    /// In one interval, it never got a hardware counter.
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

impl Sum {
    pub fn of(entry: &Entry, parts: usize, scope: Scope) -> Self {
        let is_limited = entry.event.is_core_type && scope == Scope::System && entry.place == 0;
        Self {
            name: entry.event.name,
            value: entry.value,
            running: entry.running.filter(|_| entry.value.is_ok()),
            intervals: entry.value.is_ok().into(),
            parts: parts as u64,
            // A task that slept through an interval is "not counted" too, but at a share of 100%.
            has_holes: entry.value == Err(Uncounted::NotCounted)
                && entry.running.is_some_and(|share| share < ALWAYS)
                && !entry.event.is_core_type,
            levels: entry.event.levels,
            only_pmu: if is_limited { entry.event.pmu } else { 0 },
        }
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.value = match (self.value, other.value) {
            (Ok(a), Ok(b)) => Ok(a + b),
            (Ok(counted), Err(_)) | (Err(_), Ok(counted)) => Ok(counted),
            (Err(a), Err(b)) => Err(a.max(b)),
        };
        self.running = lowest(self.running, other.running);
        self.intervals = self.intervals.saturating_add(other.intervals);
        self.parts += other.parts;
        self.has_holes |= other.has_holes;
        self.levels |= other.levels;
    }
}

impl Group {
    pub fn sum(&self, name: usize) -> Option<&Sum> {
        self.sums.binary_search_by_key(&name, |sum| sum.name).ok().map(|at| &self.sums[at])
    }

    /// Adds one interval's sums.
    pub fn add(&mut self, sums: &[(Key, Sum)], ratios: &Ratios) {
        let mut counted = [None; COUNTS.len()];
        let known = self.sums.len();
        self.sums.reserve_exact(sums.len().saturating_sub(known));
        for (position, (_, sum)) in sums.iter().enumerate() {
            if let Some(slot) = counted.get_mut(sum.name) {
                *slot = Some(sum);
            }
            // Intervals mostly have the same events.
            let is_in_place = position < known && self.sums[position].name == sum.name;
            let search = || self.sums[..known].binary_search_by_key(&sum.name, |sum| sum.name);
            match if is_in_place { Ok(position) } else { search() } {
                Ok(at) => self.sums[at].add(sum),
                Err(_) => self.sums.push(*sum),
            }
        }
        if self.sums.len() > known {
            self.sums.sort_by_key(|sum| sum.name);
        }
        for (ratio, pair) in ratios.iter().zip(&mut self.pairs) {
            pair.add(ratio, |count| counted[count]);
        }
    }
}

impl Pair {
    /// Adds an interval, if all the ratio's events were counted in it.
    #[inline(always)]
    pub fn add<'a>(&mut self, ratio: &Ratio, sum_of: impl Fn(usize) -> Option<&'a Sum>) {
        let counted = |count| sum_of(count).and_then(|sum| Some((sum.value.as_ref().ok()?, sum.running)));
        let Some((below, running)) = counted(ratio.below) else { return };
        if ratio.above.iter().all(|&count| counted(count).is_some()) {
            self.below = self.below + *below;
            self.running = lowest(self.running, running);
            for (above, running) in ratio.above.iter().filter_map(|&count| counted(count)) {
                self.above = self.above + *above;
                self.running = lowest(self.running, running);
            }
            self.intervals = self.intervals.saturating_add(1);
        }
    }
}
