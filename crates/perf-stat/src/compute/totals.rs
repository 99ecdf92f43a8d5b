//! The sums behind one row of the result: of an interval, a run or a file.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::fields::Formula;
use crate::model::amount::Amount;
use crate::model::event::Nature;
use crate::model::ids::{EventId, PlaceId, PmuId};
use crate::model::interval::{Entry, Scope, Share, Uncounted, lowest};
use crate::model::spelling::Modes;

/// One event's counts, added up.
#[derive(Clone, Copy, Debug)]
pub struct Sum {
    pub name: EventId,
    total: Result<Amount, Uncounted>,
    pub running: Option<Share>,
    /// In how many intervals it was counted.
    pub intervals: u32,
    /// How many counts were added: one for each CPU, thread or cgroup in each interval.
    pub terms: u64,
    /// The same, with one for each core type.
    pub terms_by_core_type: u64,
    /// In how many finished runs it was counted.
    pub runs: u32,
    /// Whether an interval or a CPU missed it.
    has_holes: bool,
    /// Whether some CPU does not support it.
    lacks_places: bool,
    /// Whether it is of threads, whose rows perf leaves out where the count is 0.
    is_of_tasks: bool,
    is_level: bool,
    pub modes: Modes,
    /// The core type to which a system-wide count is limited.
    pub only_pmu: PmuId,
    pub spread_percent: Option<f64>,
    pub first_line: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Totals {
    /// By name.
    sums: Vec<Sum>,
    /// perf's own values, which cannot be added: `None` where there is more than one.
    pub derived: IndexMap<EventId, Option<f64>, RandomState>,
    /// For each formula, the sums of its counts over the intervals that counted them all.
    /// A single interval needs none.
    together: Option<Vec<Vec<Sum>>>,
    /// How many finished runs these are the totals of.
    pub runs: u32,
    pub has_several_commands: bool,
    /// Whether they include the counts of a last run beside the mean time of `perf stat -r`.
    pub has_last_counts: bool,
}

impl Sum {
    #[inline(always)]
    fn of(entry: &Entry, core_types: usize, scope: Scope) -> Self {
        let is_counted = entry.value.is_ok();
        let is_limited = entry.event.is_core_type && scope == Scope::System && entry.place == PlaceId::NONE;
        Self {
            name: entry.event.name,
            total: entry.value,
            running: entry.running.filter(|_| is_counted),
            intervals: is_counted.into(),
            terms: is_counted.into(),
            terms_by_core_type: if is_counted { core_types as u64 } else { 0 },
            runs: 0,
            has_holes: is_hole(entry),
            lacks_places: entry.value == Err(Uncounted::NotSupported),
            is_of_tasks: scope == Scope::Process,
            is_level: entry.event.nature == Nature::Level,
            modes: entry.event.modes,
            only_pmu: if is_limited { entry.event.pmu } else { PmuId::NONE },
            spread_percent: entry.spread_percent,
            first_line: entry.line,
        }
    }

    /// Adds a count of the one interval that this is the sum of.
    #[inline(always)]
    fn add_entry(&mut self, entry: &Entry, core_types: usize) {
        self.add_to_total(&entry.value);
        self.modes = self.modes | entry.event.modes;
        if self.terms > 0 {
            self.spread_percent = None;
        }
        match entry.value {
            Ok(_) => {
                (self.running, self.intervals) = (lowest(self.running, entry.running), 1);
                self.terms += 1;
                self.terms_by_core_type += core_types as u64;
            }
            Err(why) => {
                self.has_holes |= is_hole(entry);
                self.lacks_places |= why == Uncounted::NotSupported;
            }
        }
    }

    #[inline(always)]
    fn add_to_total(&mut self, other: &Result<Amount, Uncounted>) {
        // Past `NotCounted`, a count is known to lack a part, and so is none.
        match (&mut self.total, other) {
            (Ok(total), Ok(amount)) => *total = *total + *amount,
            (Err(own), Err(why)) => *own = (*own).max(*why),
            (Ok(_), Err(why)) if *why > Uncounted::NotCounted => self.total = Err(*why),
            (Err(own), Ok(amount)) if *own <= Uncounted::NotCounted => self.total = Ok(*amount),
            (Ok(_), Err(_)) | (Err(_), Ok(_)) => {}
        }
    }

    /// Returns the sum or, of a level such as a temperature, the mean.
    #[inline]
    pub fn value(&self) -> Result<Amount, Uncounted> {
        match self.total? {
            total if self.is_level => Ok(total.divided_by(self.terms)),
            _ if self.has_holes => Err(Uncounted::Missed),
            total => Ok(total),
        }
    }

    /// Returns what its value is divided by to give that of one run.
    pub fn summed_runs(&self) -> u32 {
        if self.is_level { 1 } else { self.runs.max(1) }
    }

    /// Whether an interval has more CPUs, threads or cgroups for one of the two than for the other.
    #[inline]
    pub fn has_other_places_than(&self, other: &Self) -> bool {
        if (self.terms, self.intervals) == (other.terms, other.intervals) {
            return false;
        }
        let terms = |a: &Self, b: &Self| u128::from(a.terms) * u128::from(b.intervals);
        terms(self, other) != terms(other, self) && !self.is_of_tasks
    }

    /// Whether the two are known to cover different places. An uncore event may have fewer rows and cover all.
    pub fn surely_covers_other_places_than(&self, other: &Self) -> bool {
        self.has_other_places_than(other)
            && (self.lacks_places || other.lacks_places || (self.name.is_fixed() && other.name.is_fixed()))
    }

    #[inline(always)]
    fn add(&mut self, other: &Self) {
        let (own, others) = (self.modes.user_and_kernel(), other.modes.user_and_kernel());
        // `:u` and `:k` add up to the whole, but `:u` and the whole do not.
        if own != others && own.overlaps(others) && self.terms > 0 && other.terms > 0 && !self.name.is_time()
        {
            self.total = Err(Uncounted::UnlikeModes);
        }
        self.add_to_total(&other.total);
        self.running = lowest(self.running, other.running);
        self.intervals = self.intervals.saturating_add(other.intervals);
        self.terms += other.terms;
        self.terms_by_core_type += other.terms_by_core_type;
        self.runs += other.runs;
        self.has_holes |= other.has_holes;
        self.lacks_places |= other.lacks_places;
        self.modes = self.modes | other.modes;
        self.spread_percent = None;
    }
}

impl Totals {
    pub fn is_empty(&self) -> bool {
        self.sums.is_empty() && self.derived.is_empty()
    }

    pub fn clear(&mut self) {
        self.sums.clear();
        self.derived.clear();
        self.together = None;
        (self.runs, self.has_several_commands, self.has_last_counts) = (0, false, false);
    }

    /// Says that these are the totals of one whole run.
    pub fn end_run(&mut self, has_last_counts: bool) {
        (self.runs, self.has_last_counts) = (1, has_last_counts);
        self.sums.iter_mut().for_each(|sum| sum.runs = sum.total.is_ok().into());
    }

    /// Returns what formulas need of these totals. Those counts have the same ids in every file.
    pub fn operands(&self, formulas: &[Formula]) -> Self {
        let is_used = |sum: &&Sum| formulas.iter().any(|formula| formula.counts().any(|id| id == sum.name));
        let sums = self.sums.iter().filter(is_used).copied().collect();
        Self { sums, derived: IndexMap::default(), together: self.together.clone(), ..*self }
    }

    pub fn sums(&self) -> &[Sum] {
        &self.sums
    }

    pub fn sum(&self, name: EventId) -> Option<&Sum> {
        self.position(name).ok().map(|at| &self.sums[at])
    }

    /// `Some(None)` if perf derived it for several parts of these totals.
    pub fn derived(&self, name: EventId) -> Option<Option<f64>> {
        self.derived.get(&name).copied()
    }

    /// The sums of a formula's counts over the intervals that have them all; `None` for a single interval.
    pub fn together(&self, formula: usize) -> Option<&[Sum]> {
        Some(&self.together.as_ref()?[formula])
    }

    fn position(&self, name: EventId) -> Result<usize, usize> {
        self.sums.binary_search_by_key(&name, |sum| sum.name)
    }

    /// Adds a count of the one interval that these are the totals of.
    #[inline(always)]
    pub fn add_entry(&mut self, entry: &Entry, core_types: usize, scope: Scope) {
        match self.position(entry.event.name) {
            Ok(at) => self.sums[at].add_entry(entry, core_types),
            Err(at) if at == self.sums.len() => self.sums.push(Sum::of(entry, core_types, scope)),
            Err(at) => self.sums.insert(at, Sum::of(entry, core_types, scope)),
        }
    }

    pub fn add_derived(&mut self, name: EventId, value: Option<f64>) {
        let known = self.derived.entry(name).or_insert(value);
        *known = known.filter(|&known| Some(known) == value);
    }

    /// Adds other intervals, and leaves `other` empty.
    pub fn take(&mut self, other: &mut Self, formulas: &[Formula]) {
        if self.is_empty() {
            return std::mem::swap(self, other);
        }
        let mut together = self.together.take().unwrap_or_else(|| {
            formulas.iter().map(|formula| self.counted_together(formula).copied().collect()).collect()
        });
        for (position, (sums, formula)) in together.iter_mut().zip(formulas).enumerate() {
            match other.together(position) {
                Some(others) => add_in_order(sums, others.iter()),
                None => add_in_order(sums, other.counted_together(formula)),
            }
        }
        self.together = Some(together);
        self.runs += other.runs;
        self.has_last_counts |= other.has_last_counts;
        for sum in &other.sums {
            match self.position(sum.name) {
                Ok(at) => self.sums[at].add(sum),
                Err(at) => self.sums.insert(at, *sum),
            }
        }
        self.derived.values_mut().for_each(|value| *value = None);
        other.derived.keys().for_each(|&name| self.add_derived(name, None));
        other.clear();
    }

    /// The sums of all the formula's counts, or of none.
    fn counted_together<'a>(&'a self, formula: &'a Formula) -> impl Iterator<Item = &'a Sum> {
        let counted = |count| self.sum(count).filter(|sum| sum.value().is_ok());
        let mut first: Option<&Sum> = None;
        let has_all = formula.counts().all(|count| {
            counted(count).is_some_and(|sum| {
                !count.has_places() || !sum.surely_covers_other_places_than(first.get_or_insert(sum))
            })
        });
        formula.counts().take_while(move |_| has_all).filter_map(counted)
    }
}

/// One core type's count is missing as well where a process never ran on it.
fn is_hole(entry: &Entry) -> bool {
    entry.was_missed() && !entry.event.is_core_type
}

fn add_in_order<'a>(sums: &mut Vec<Sum>, others: impl Iterator<Item = &'a Sum>) {
    if sums.is_empty() {
        sums.extend(others);
    } else {
        sums.iter_mut().zip(others).for_each(|(sum, other)| sum.add(other));
    }
}
