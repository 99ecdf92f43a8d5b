//! One event of one input, under the names that the input has.

use anyhow::{Context, Result};

use super::weight::merged;
use super::{Function, Name, Place, Stacks, WHOLE_SHARE, Weight};

#[derive(Debug)]
pub struct Measured {
    pub sampling: Sampling,
    pub columns: Columns,
    pub total: Weight,
    pub body: Body,
}

impl Measured {
    /// The tables that a report has for one event on each type of core, as one. Each table's percentages
    /// are of its own event count, so they are first made percentages of all.
    pub fn of_core_types(mut tables: Vec<Self>) -> Result<Self> {
        if tables.len() == 1 {
            return Ok(tables.remove(0));
        }
        let sum = |count: fn(&Sampling) -> Option<u64>| {
            tables.iter().try_fold(0u64, |sum, table| sum.checked_add(count(&table.sampling)?))
        };
        let event_count = sum(|sampling| sampling.event_count).filter(|&count| count > 0).context(
            "the header has no event count for each type of core, so they cannot be added up; \
             pass the perf.data file, or choose one with --event",
        )?;
        let mut sampling = Sampling {
            event_count: Some(event_count),
            rounded_samples: sum(|sampling| sampling.rounded_samples),
            all_samples: sum(|sampling| sampling.all_samples),
            ..Sampling::default()
        };
        let (columns, mut total) = (tables[0].columns, Weight::default());
        let is_summed = matches!(tables[0].body, Body::Sums(_));
        let (mut sums, mut rows, mut children) = (Sums::default(), Vec::new(), Vec::new());
        for (core_type, table) in tables.into_iter().enumerate() {
            let part = table.sampling.event_count.unwrap_or_default() as f64 / event_count as f64;
            if let Some(missing) = table.sampling.missing_percent {
                *sampling.missing_percent.get_or_insert(0.0) += missing * part;
            }
            let scaled = |share: f64| (share * part).round() as u64;
            let even_samples = table.sampling.all_samples.filter(|_| table.sampling.has_even_periods);
            let of_all = |weight: Weight| {
                let exact = even_samples.map(|all| weight.samples as f64 / all as f64 * WHOLE_SHARE as f64);
                Weight { share: scaled(exact.unwrap_or(weight.share as f64)), ..weight }
            };
            total = total
                .checked_add(of_all(table.total))
                .context("the counts add up to more than 64 bits hold")?;
            match table.body {
                Body::Sums(own) => sums.append(&own, of_all),
                Body::Rows { rows: own, children: cells } => {
                    rows.extend(own.into_iter().map(|(place, weight)| (place, of_all(weight))));
                    children.extend(cells.into_iter().map(|cell| ChildrenCell {
                        share: scaled(cell.share as f64),
                        own_share: scaled(cell.own_share as f64),
                        core_type,
                        ..cell
                    }));
                }
                Body::Stacks(_) => unreachable!("a report has no stacks"),
            }
        }
        let body = if is_summed { Body::Sums(sums) } else { Body::Rows { rows, children } };
        Ok(Self { sampling, columns, total, body })
    }

    /// Takes in how many samples perf record said that it wrote, which is exact where a report's figures are rounded.
    pub fn note_recorded(&mut self, recorded: u64) {
        /// A report's percentages tell the number of its samples at least this well.
        const AGREEMENT: f64 = 0.01;
        let Self { sampling, columns, total, .. } = self;
        // perf record counts the samples of all events together.
        if !columns.samples || sampling.events > 1 || recorded <= total.samples {
            return;
        }
        sampling.missing_percent.get_or_insert((1.0 - total.samples as f64 / recorded as f64) * 100.0);
        let agrees = |all: u64| all.abs_diff(recorded) as f64 <= AGREEMENT * recorded as f64;
        if sampling.all_samples.is_none_or(agrees) {
            sampling.all_samples = Some(recorded);
        }
    }
}

/// What is known of the samples as a whole.
#[derive(Clone, Debug, Default)]
pub struct Sampling {
    pub event: Option<String>,
    /// How many events the input holds. The core types that were added up count as one.
    pub events: usize,
    /// The events that the input names.
    pub event_names: Vec<String>,
    /// The sum of all periods, those of rows that a filter dropped included.
    pub event_count: Option<u64>,
    /// The number of all samples, those of rows that a filter dropped included. Where rows are missing
    /// it may be worked out from the percentages, and is then good to their two decimals.
    pub all_samples: Option<u64>,
    /// A report's `Samples: 8K`.
    pub rounded_samples: Option<u64>,
    /// Whether every sample stands for as many events, as far as the input shows.
    pub has_even_periods: bool,
    /// The percentage of the recording that a report's rows lack, where rounding cannot explain it.
    pub missing_percent: Option<f64>,
    pub loss: Loss,
}

/// What the kernel dropped because perf did not keep up, of all events together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Loss {
    pub samples: u64,
    /// Before Linux 6.0, perf says only how often it happened.
    pub chunks: u64,
}

impl Loss {
    /// Two accounts of one recording, of which either may be silent.
    pub fn max(self, other: Self) -> Self {
        Self { samples: self.samples.max(other.samples), chunks: self.chunks.max(other.chunks) }
    }
}

/// What an input tells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Columns {
    pub share: bool,
    pub samples: bool,
    pub period: bool,
    pub thread: bool,
    /// Threads of one name have rows of their own, as with `--sort pid`.
    pub thread_id: bool,
    pub module: bool,
    pub function: bool,
}

#[derive(Debug)]
pub enum Body {
    /// A report, added up as it was read.
    Sums(Sums),
    /// A report, row by row.
    Rows {
        rows: Vec<(Place, Weight)>,
        children: Vec<ChildrenCell>,
    },
    Stacks(Stacks),
}

#[derive(Clone, Debug, Default)]
pub struct Sums {
    /// By thread and module.
    pub thread_modules: Vec<((Name, Name), Weight)>,
    pub functions: Vec<(Function, Weight)>,
}

impl Sums {
    pub fn of(rows: &[(Place, Weight)]) -> Self {
        let thread_module = |place: &Place| (place.thread.clone(), place.function.module.clone());
        Self {
            thread_modules: merged(rows.iter().map(|(place, weight)| (thread_module(place), *weight))),
            functions: merged(rows.iter().map(|(place, weight)| (place.function.clone(), *weight))),
        }
    }

    /// Adds the entries of `other` with converted weights. Equal names stay apart until they are merged.
    pub(super) fn append(&mut self, other: &Self, convert: impl Fn(Weight) -> Weight) {
        let Self { thread_modules, functions } = other;
        self.thread_modules.extend(thread_modules.iter().map(|(pair, sum)| (pair.clone(), convert(*sum))));
        self.functions.extend(functions.iter().map(|(function, sum)| (function.clone(), convert(*sum))));
    }
}

/// A row's Children and Self columns.
#[derive(Debug)]
pub struct ChildrenCell {
    pub place: Place,
    pub share: u64,
    pub own_share: u64,
    /// Which of a hybrid CPU's tables the row is from. They share no samples.
    pub core_type: usize,
}
