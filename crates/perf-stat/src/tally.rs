//! Sums of intervals, split as `--by` asks.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::event::{Events, Override};
use crate::field::{self, Ratios};
use crate::group::{Group, Key, Sum};
use crate::interval::{self, Entry, Scope};
use crate::labels::Labels;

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
            let merged;
            let (entry, parts) = if let [only] = alike {
                (only, usize::from(only.value.is_ok()))
            } else {
                merged = interval::merge_pmus(alike, scope);
                self.guessed_scope |= merged.1;
                (&merged.0, alike.iter().filter(|entry| entry.value.is_ok()).count())
            };
            let kept = |is_split: bool, id: usize| if is_split { id } else { 0 };
            let key = Key {
                interval: kept(split.interval, self.intervals),
                place: kept(split.place, entry.place),
                pmu: kept(split.pmu, entry.event.pmu),
                cgroup: kept(split.cgroup, entry.cgroup),
            };
            sums.push((key, Sum::of(entry, parts, scope)));
        }
        // A plain interval, with one row for each event, is in order already.
        if !sums.is_sorted_by(|(a_key, a), (b_key, b)| a.name < b.name && a_key == b_key) {
            sort_and_add_places(&mut sums);
        }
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

fn sort_and_add_places(sums: &mut Vec<(Key, Sum)>) {
    sums.sort_by_key(|(key, sum)| (*key, sum.name));
    sums.dedup_by(|(key, sum), (kept_key, kept)| {
        let is_same = (*key, sum.name) == (*kept_key, kept.name);
        if is_same {
            kept.add(sum);
            kept.intervals = kept.intervals.min(1);
        }
        is_same
    });
}
