//! A report's sums under their final names, heaviest first.

use std::cmp::Reverse;
use std::hash::Hash;
use std::rc::Rc;

use bstr::ByteSlice;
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
        let name = |raw: &[u8], is_known: bool, rename: &dyn Fn(&str) -> Rc<str>| {
            is_known.then(|| rename(&raw.to_str_lossy()))
        };
        let module = |raw| name(raw, columns.module, &|name| name.into());
        let function = |raw| name(raw, columns.function, &|name| grouping.function(name));
        let threads: Vec<Name> = breakdown
            .threads
            .entries()
            .map(|(_, raw, _)| name(raw, columns.thread, &|name| grouping.thread(name)))
            .collect();
        let modules: Vec<_> =
            breakdown.modules.entries().map(|(_, raw, weight)| (module(raw), weight)).collect();
        let pairs: Vec<_> = breakdown
            .thread_modules
            .entries()
            .map(|(thread, raw, weight)| ((threads[thread].clone(), module(raw)), weight))
            .collect();
        let functions = breakdown
            .functions
            .entries()
            .map(|(owner, raw, weight)| ((modules[owner].0.clone(), function(raw)), weight));
        let rows = breakdown.thread_functions.iter().flat_map(Sums::entries).map(|(pair, raw, weight)| {
            let (thread, module) = pairs[pair].0.clone();
            ([thread, module, function(raw)], weight)
        });
        Self {
            event,
            event_count,
            columns,
            total: totals.total,
            basis,
            functions: basis.ranked(functions),
            rows: basis.ranked(rows),
            threads: basis.threads(pairs.into_iter().filter(|_| columns.thread)),
            modules: basis.ranked(modules.into_iter().filter(|_| columns.module)),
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
        for ((name, module), weight) in self.ranked(thread_modules) {
            let new = || Thread { name: name.clone(), weight: Weight::default(), modules: Vec::new() };
            let thread = threads.entry(name.clone()).or_insert_with(new);
            thread.weight += weight;
            thread.modules.push((module, weight));
        }
        threads.sort_by_key(|_, thread| Reverse(self.size(thread.weight)));
        threads.into_values().collect()
    }

    /// Adds up equal keys. Ties stay in the order of first appearance.
    fn ranked<Key: Hash + Eq>(self, items: impl Iterator<Item = (Key, Weight)>) -> Vec<(Key, Weight)> {
        let mut sums: IndexMap<Key, Weight, RandomState> = IndexMap::default();
        sums.reserve(items.size_hint().0);
        items.for_each(|(key, weight)| *sums.entry(key).or_default() += weight);
        let mut ranked: Vec<_> = sums.into_iter().collect();
        ranked.sort_by_key(|(_, weight)| Reverse(self.size(*weight)));
        ranked
    }
}

impl Grouping {
    fn thread(&self, name: &str) -> Rc<str> {
        let Some(pattern) = &self.threads else { return name.into() };
        let grouped = match pattern.captures(name).and_then(|found| found.get(1)) {
            Some(group) => group.as_str().into(),
            None => pattern.replace_all(name, ""),
        };
        // A thread called 12345 keeps its name.
        if grouped.is_empty() { name.into() } else { grouped.into() }
    }

    fn function(&self, name: &str) -> Rc<str> {
        if self.merge_unresolved && is_address(name) { UNRESOLVED } else { name }.into()
    }
}

/// `0x4a26` or, from old perf, bare hexadecimal. `add` and `face` are names.
pub fn is_address(name: &str) -> bool {
    let digits = name.strip_prefix("0x").unwrap_or(name);
    let could_be_a_name = digits.len() < 8 && !name.starts_with(|c: char| c.is_ascii_digit());
    !could_be_a_name && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}
