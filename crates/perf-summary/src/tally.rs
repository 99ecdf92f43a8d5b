//! Adds up rows as they are read, in memory that follows the number of distinct names.

use std::ops::{AddAssign, Mul};

use anyhow::{Context, Result};
use shared::relay::{Relay, Span, Texts};

use crate::sums::Sums;

/// 100%, in the millionths of a percent that keep sums of perf's percentages exact.
pub const WHOLE_SHARE: u64 = 100_000_000;
/// perf rounds each percentage to two decimals.
const ROUNDING_SHARE: u64 = 5_000;

/// A column that the report lacks counts as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    pub samples: u64,
    pub share: u64,
    pub period: u64,
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.samples += other.samples;
        self.share += other.share;
        self.period += other.period;
    }
}

impl Mul<u64> for Weight {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self { samples: self.samples * times, share: self.share * times, period: self.period * times }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Row<'a> {
    pub weight: Weight,
    /// With its callees; never added up.
    pub children_share: u64,
    pub thread: &'a [u8],
    pub module: &'a [u8],
    pub function: &'a [u8],
}

/// Which columns a report has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Columns {
    pub share: bool,
    pub samples: bool,
    pub period: bool,
    pub thread: bool,
    pub module: bool,
    pub function: bool,
    /// A row of zeros stands for a caller or for another event, not for a share rounded down.
    pub has_weightless_rows: bool,
}

/// The sums of all rows.
#[derive(Debug, Default)]
pub struct Breakdown {
    /// This and `modules` only number the names; their weights are in `thread_modules`.
    pub threads: Sums,
    pub modules: Sums,
    /// Modules, owned by a thread.
    pub thread_modules: Sums,
    /// The module of each of `thread_modules`, which saves a look-up on every run.
    module_ids: Vec<u32>,
    /// Owned by a module.
    pub functions: Sums,
    /// Functions, owned by one of `thread_modules`.
    pub thread_functions: Option<Sums>,
}

impl Breakdown {
    fn add(&mut self, Batch { runs, functions, names }: &Batch) -> Result<()> {
        let mut functions = functions.iter().map(|&name| names.get(name));
        for run in runs {
            let module_name = names.get(run.module);
            let thread = self.threads.add(0, names.get(run.thread), Weight::default())?;
            let pair = self.thread_modules.add(thread, module_name, run.row_weight * run.rows)?;
            if pair as usize == self.module_ids.len() {
                self.module_ids.push(self.modules.add(0, module_name, Weight::default())?);
            }
            let module = self.module_ids[pair as usize];
            for function in functions.by_ref().take(run.rows as usize) {
                self.functions.add(module, function, run.row_weight)?;
                if let Some(sums) = &mut self.thread_functions {
                    sums.add(pair, function, run.row_weight)?;
                }
            }
        }
        Ok(())
    }
}

const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 64 * BATCH_ROWS;

#[derive(Default)]
struct Batch {
    runs: Vec<Run>,
    /// One for each row of each run.
    functions: Vec<Span>,
    names: Texts,
}

/// Rows in succession that differ only in their function.
struct Run {
    thread: Span,
    module: Span,
    row_weight: Weight,
    rows: u64,
}

pub struct Tally {
    pub totals: Totals,
    batch: Batch,
    /// The last row was counted.
    is_in_run: bool,
    breakdown: Relay<Breakdown, Batch>,
}

impl Tally {
    pub fn new(keep_rows: bool) -> Self {
        let breakdown = Breakdown { thread_functions: keep_rows.then(Sums::default), ..Breakdown::default() };
        Self {
            totals: Totals::default(),
            batch: Batch::default(),
            is_in_run: false,
            breakdown: Relay::new(breakdown, Breakdown::add),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, row: Row<'_>) -> Result<()> {
        self.is_in_run = row.weight != Weight::default() || !self.totals.columns.has_weightless_rows;
        if self.is_in_run {
            let Batch { runs, names, .. } = &mut self.batch;
            let (thread, module) = (names.push(row.thread), names.push(row.module));
            runs.push(Run { thread, module, row_weight: row.weight, rows: 0 });
        }
        self.add_like_last(row.function).map(drop)
    }

    /// Adds a row that differs from the last only in its function.
    /// False if that takes the whole row and [`Tally::add`].
    #[inline(always)]
    pub fn add_like_last(&mut self, function: &[u8]) -> Result<bool> {
        let Batch { runs, functions, names } = &mut self.batch;
        let Some(run) = runs.last_mut().filter(|_| self.is_in_run) else { return Ok(false) };
        // No other sum can be larger than the total.
        self.totals.add(run.row_weight).context("the counts add up to more than 64 bits hold")?;
        run.rows += 1;
        functions.push(names.push(function));
        if functions.len() == BATCH_ROWS || names.all().len() > BATCH_BYTES {
            self.send_batch()?;
        }
        Ok(true)
    }

    fn send_batch(&mut self) -> Result<()> {
        self.breakdown.send(&mut self.batch)?;
        self.batch.runs.clear();
        self.batch.functions.clear();
        self.batch.names.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Totals, Breakdown)> {
        self.send_batch()?;
        Ok((self.totals, self.breakdown.finish()?))
    }
}

/// What is known of the rows as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub columns: Columns,
    pub total: Weight,
    rows: u64,
    /// Only these can have been rounded up.
    rows_above_zero: u64,
}

impl Totals {
    #[inline(always)]
    fn add(&mut self, weight: Weight) -> Option<()> {
        self.total = Weight {
            samples: self.total.samples.checked_add(weight.samples)?,
            share: self.total.share.checked_add(weight.share)?,
            period: self.total.period.checked_add(weight.period)?,
        };
        self.rows += 1;
        self.rows_above_zero += u64::from(weight.share > 0);
        Some(())
    }

    /// By how much the percentages fall short of 100, if rounding cannot explain it.
    pub fn missing_percent(&self) -> Option<f64> {
        let missing = WHOLE_SHARE.saturating_sub(self.total.share);
        (self.columns.share && missing > self.rows * ROUNDING_SHARE).then(|| missing as f64 / 1e6)
    }

    /// Whether the percentages pass 100 by more than rounding explains.
    pub fn exceeds_whole(&self) -> bool {
        self.total.share > WHOLE_SHARE + self.rows_above_zero * ROUNDING_SHARE
    }
}
