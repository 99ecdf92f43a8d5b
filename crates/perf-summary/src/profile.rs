//! A report's sums under their final names, heaviest first.

use std::cmp::Reverse;
use std::hash::Hash;
use std::rc::Rc;

use clap::ValueEnum;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use regex::Regex;

use crate::report::Report;
use crate::sums::Sums;
use crate::tally::{Columns, Weight};

pub const UNRESOLVED: &str = "[unresolved]";

/// `None` where the report has no such column.
pub type Name = Option<Rc<str>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Weighting {
    /// Every sample counts the same, as in the original
    Samples,
    /// Every sample counts by its period, as in perf's Overhead column
    Overhead,
}

/// Which names are merged.
#[derive(Clone, Debug, Default)]
pub struct Grouping {
    pub threads: Option<Regex>,
    pub merge_unresolved: bool,
}

/// What percentages are made from.
#[derive(Clone, Copy, Debug)]
enum Basis {
    Samples,
    /// Exact, where adding perf's rounded percentages is not.
    Period {
        total: u64,
    },
    Share,
}

#[derive(Debug)]
pub struct Thread {
    pub name: Name,
    pub weight: Weight,
    pub modules: Vec<(Name, Weight)>,
}

#[derive(Debug)]
pub struct Profile {
    pub event: Option<String>,
    pub event_count: Option<u64>,
    pub columns: Columns,
    pub total: Weight,
    basis: Basis,
    pub threads: Vec<Thread>,
    pub modules: Vec<(Name, Weight)>,
    /// By module and function.
    pub functions: Vec<((Name, Name), Weight)>,
    /// By thread, module and function; empty unless the reader was asked to keep them.
    pub rows: Vec<([Name; 3], Weight)>,
}

impl Profile {
    pub fn new(report: Report, weighting: Weighting, grouping: &Grouping) -> Self {
        let Report { event, event_count, totals, breakdown, .. } = report;
        let columns = totals.columns;
        let basis = match (weighting, event_count) {
            (Weighting::Samples, _) if columns.samples => Basis::Samples,
            (_, Some(total)) if columns.period && total >= totals.total.period.max(1) => {
                Basis::Period { total }
            }
            _ => Basis::Share,
        };
        let name = |raw: &[u8], is_known: bool| is_known.then(|| Rc::from(String::from_utf8_lossy(raw)));
        let thread = |raw| name(raw, columns.thread).map(|name| grouping.thread(name));
        let function = |raw| name(raw, columns.function).map(|name| grouping.function(name));
        let threads: Vec<Name> = breakdown.threads.entries().map(|(_, raw, _)| thread(raw)).collect();
        let modules: Vec<Name> =
            breakdown.modules.entries().map(|(_, raw, _)| name(raw, columns.module)).collect();
        let pair = |(thread, raw, weight): (usize, _, _)| {
            ((threads[thread].clone(), name(raw, columns.module)), weight)
        };
        let pairs: Vec<_> = breakdown.thread_modules.entries().map(pair).collect();
        let rows = breakdown.thread_functions.iter().flat_map(Sums::entries).map(|(pair, raw, weight)| {
            let (thread, module) = pairs[pair].0.clone();
            ([thread, module, function(raw)], weight)
        });
        let functions = breakdown
            .functions
            .entries()
            .map(|(module, raw, weight)| ((modules[module].clone(), function(raw)), weight));
        // Functions and rows come by the ten thousand, and only renaming can make two of them one.
        let is_renamed =
            grouping.merge_unresolved || !breakdown.functions.is_ascii() || !breakdown.modules.is_ascii();
        let are_rows_renamed = is_renamed || grouping.threads.is_some() || !breakdown.threads.is_ascii();
        let by_module =
            pairs.iter().filter(|_| columns.module).map(|((_, module), weight)| (module.clone(), *weight));
        Self {
            event,
            event_count,
            columns,
            total: totals.total,
            basis,
            functions: basis.ranked(if is_renamed { merged(functions) } else { functions.collect() }),
            rows: basis.ranked(if are_rows_renamed { merged(rows) } else { rows.collect() }),
            modules: basis.ranked(merged(by_module)),
            threads: basis.threads(pairs.into_iter().filter(|_| columns.thread)),
        }
    }

    /// The functions, or none if the report names none.
    pub fn named_functions(&self) -> impl Iterator<Item = &((Name, Name), Weight)> {
        self.functions.iter().filter(|_| self.columns.function)
    }

    pub fn percent(&self, weight: Weight) -> f64 {
        match self.basis {
            // Multiplying first gives the original's last digit.
            Basis::Samples => weight.samples as f64 * 100.0 / self.total.samples as f64,
            Basis::Period { total } => weight.period as f64 * 100.0 / total as f64,
            Basis::Share => weight.share as f64 / 1e6,
        }
    }

    pub fn samples(&self, weight: Weight) -> Option<u64> {
        self.columns.samples.then_some(weight.samples)
    }
}

impl Basis {
    fn size(self, weight: Weight) -> u64 {
        match self {
            Self::Samples => weight.samples,
            Self::Period { .. } => weight.period,
            Self::Share => weight.share,
        }
    }

    fn threads(self, thread_modules: impl Iterator<Item = ((Name, Name), Weight)>) -> Vec<Thread> {
        let mut threads: IndexMap<Name, Thread, RandomState> = IndexMap::default();
        for ((name, module), weight) in self.ranked(merged(thread_modules)) {
            let new = || Thread { name: name.clone(), weight: Weight::default(), modules: Vec::new() };
            let thread = threads.entry(name.clone()).or_insert_with(new);
            thread.weight += weight;
            thread.modules.push((module, weight));
        }
        threads.sort_by_key(|_, thread| Reverse(self.size(thread.weight)));
        threads.into_values().collect()
    }

    /// Ties stay in the order of first appearance.
    fn ranked<Key>(self, mut sums: Vec<(Key, Weight)>) -> Vec<(Key, Weight)> {
        sums.sort_by_cached_key(|(_, weight)| Reverse(self.size(*weight)));
        sums
    }
}

/// Adds up equal keys.
fn merged<Key: Hash + Eq>(items: impl Iterator<Item = (Key, Weight)>) -> Vec<(Key, Weight)> {
    let mut sums: IndexMap<Key, Weight, RandomState> = IndexMap::default();
    items.for_each(|(key, weight)| *sums.entry(key).or_default() += weight);
    sums.into_iter().collect()
}

impl Grouping {
    fn thread(&self, name: Rc<str>) -> Rc<str> {
        let Some(pattern) = &self.threads else { return name };
        let grouped = match pattern.captures(&name).and_then(|found| found.get(1)) {
            Some(group) => group.as_str().into(),
            None => pattern.replace_all(&name, ""),
        };
        // A thread called 12345 keeps its name.
        if grouped.is_empty() { name } else { grouped.into() }
    }

    fn function(&self, name: Rc<str>) -> Rc<str> {
        if self.merge_unresolved && is_address(&name) { UNRESOLVED.into() } else { name }
    }
}

/// `0x4a26` or, from old perf, bare hexadecimal. `add` and `face` are names.
pub fn is_address(name: &str) -> bool {
    let digits = name.strip_prefix("0x").unwrap_or(name);
    let could_be_a_name = digits.len() < 8 && !name.starts_with(|c: char| c.is_ascii_digit());
    !could_be_a_name && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}
