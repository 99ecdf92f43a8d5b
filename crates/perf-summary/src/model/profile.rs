//! A profile's sums under their final names, heaviest first.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::inclusive::Total;
use super::weight::merged;
use super::{Columns, Function, Inclusive, Name, Place, Sums, WHOLE_SHARE, Weight, Weighting};

/// What percentages are made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Basis {
    Samples,
    /// Exact, where adding perf's rounded percentages is not.
    Period,
    Share,
}

#[derive(Debug)]
pub struct Thread {
    pub name: Name,
    pub weight: Weight,
    pub modules: Vec<(Name, Weight)>,
}

#[derive(Clone, Debug)]
pub struct Profile {
    pub columns: Columns,
    pub total: Weight,
    /// What `total` is a part of, under `--only`.
    pub whole: Option<Weight>,
    /// The own costs that `--only` left out. They still show the machine's speed.
    pub left_out: Vec<(Function, Weight)>,
    /// Whether every sample stands for as many events. If not, samples are no measure of cost.
    pub has_even_periods: bool,
    pub(super) basis: Basis,
    pub(super) weighting: Weighting,
    /// Of the whole recording. Pooled repeats have none.
    pub(super) event_count: Option<u64>,
    /// More than `total` where a filter dropped rows.
    pub(super) hundred_percent: Weight,
    pub(super) sums: Sums,
    /// Empty unless the reader was asked to keep them.
    pub(super) rows: Vec<(Place, Weight)>,
    pub inclusive: Option<Inclusive>,
    pub(super) callers: Option<Vec<(Function, Weight)>>,
}

impl Profile {
    pub fn threads(&self) -> Vec<Thread> {
        let mut threads: IndexMap<&Name, Thread, RandomState> = IndexMap::default();
        let pairs = self.sums.thread_modules.iter().filter(|_| self.columns.thread);
        for ((name, module), weight) in self.ranked(pairs.map(|(pair, weight)| (pair, *weight)).collect()) {
            let new = || Thread { name: name.clone(), weight: Weight::default(), modules: Vec::new() };
            let thread = threads.entry(name).or_insert_with(new);
            thread.weight += weight;
            thread.modules.push((module.clone(), weight));
        }
        threads.sort_by_key(|_, thread| Reverse(self.size(thread.weight)));
        threads.into_values().collect()
    }

    pub fn modules(&self) -> Vec<(Name, Weight)> {
        let pairs = self.sums.thread_modules.iter().filter(|_| self.columns.module);
        self.ranked(merged(pairs.map(|((_, module), weight)| (module.clone(), *weight))))
    }

    /// By their own cost. In a profile that names no functions, there is one for each module.
    pub fn own_costs(&self) -> Vec<(&Function, Weight)> {
        self.ranked(self.sums.functions.iter().map(|(function, weight)| (function, *weight)).collect())
    }

    /// With their own weights. Under `--children` they are in the order of their totals, callers included.
    pub fn functions(&self) -> Vec<(&Function, Weight)> {
        let own = if self.columns.function { self.own_costs() } else { Vec::new() };
        match &self.inclusive {
            Some(inclusive) => self.by_total(own, &inclusive.functions, inclusive),
            None => own,
        }
    }

    /// Like [`Profile::functions`], for each thread.
    pub fn rows(&self) -> Vec<(&Place, Weight)> {
        let own = self.ranked(self.rows.iter().map(|(place, weight)| (place, *weight)).collect());
        match &self.inclusive {
            Some(inclusive) => self.by_total(own, &inclusive.rows, inclusive),
            None => own,
        }
    }

    /// Where the stacks are kept, the rows only take up memory.
    pub fn forget_rows(&mut self) {
        self.rows = Vec::new();
    }

    pub fn callers(&self) -> Option<Vec<(Function, Weight)>> {
        self.callers.clone().map(|callers| self.ranked(callers))
    }

    pub fn percent(&self, weight: Weight) -> f64 {
        // Multiplying first gives the original's last digit.
        self.size(weight) as f64 * 100.0 / self.size(self.hundred_percent) as f64
    }

    pub fn samples(&self, weight: Weight) -> Option<u64> {
        self.columns.samples.then_some(weight.samples)
    }

    /// The cycles, nanoseconds or other events that `weight` stands for.
    pub fn events(&self, weight: Weight) -> Option<f64> {
        if self.columns.period {
            return Some(weight.period as f64);
        }
        // A count of samples is exact, where perf's percentages are rounded.
        let part = if self.has_even_periods && self.columns.samples && self.weighting != Weighting::Original {
            weight.samples as f64 / self.whole.unwrap_or(self.hundred_percent).samples as f64
        } else {
            self.columns.share.then_some(weight.share as f64 / WHOLE_SHARE as f64)?
        };
        Some(part * self.event_count? as f64)
    }

    /// How much of the whole `--only` has kept.
    pub fn kept_percent(&self) -> Option<f64> {
        Some(self.size(self.total) as f64 * 100.0 / self.size(self.whole?) as f64)
    }

    /// Turns a total into its samples and its percentage.
    pub fn total_figures(&self) -> impl Fn(Option<&Total>) -> (Option<u64>, Option<f64>) {
        let is_from_column = self.inclusive.as_ref().is_some_and(|all| all.is_from_column);
        let share_percent = |weight: Weight| weight.share as f64 * 100.0 / self.hundred_percent.share as f64;
        // Where periods vary, a share says nothing of the number of samples.
        let are_shares_samples = is_from_column && self.has_even_periods && self.columns.samples;
        move |total| match total.filter(|total| !total.is_lower_bound) {
            None => (None, None),
            Some(total) if is_from_column => {
                let samples = share_percent(total.weight) / 100.0 * self.hundred_percent.samples as f64;
                (are_shares_samples.then_some(samples.round() as u64), Some(share_percent(total.weight)))
            }
            Some(total) => (self.samples(total.weight), Some(self.percent(total.weight))),
        }
    }

    /// The number that percentages are made from.
    pub fn size(&self, weight: Weight) -> u64 {
        match self.basis {
            Basis::Samples => weight.samples,
            Basis::Period => weight.period,
            Basis::Share => weight.share,
        }
    }

    /// Ties stay in the order of first appearance.
    fn ranked<Key>(&self, mut sums: Vec<(Key, Weight)>) -> Vec<(Key, Weight)> {
        sums.sort_by_cached_key(|(_, weight)| Reverse(self.size(*weight)));
        sums
    }

    fn by_total<'a, Key: std::hash::Hash + Eq>(
        &self,
        own: Vec<(&'a Key, Weight)>,
        totals: &'a IndexMap<Key, Total, RandomState>,
        inclusive: &Inclusive,
    ) -> Vec<(&'a Key, Weight)> {
        let mut all: Vec<_> =
            merged(own.into_iter().chain(totals.keys().map(|key| (key, Weight::default()))));
        let size = |total: &Total| {
            if inclusive.is_from_column { total.weight.share } else { self.size(total.weight) }
        };
        all.sort_by_cached_key(|&(key, _)| Reverse(totals.get(key).map(size)));
        all
    }
}
