//! Adds up rows as they are read, in memory that follows the number of distinct names.

use std::ops::AddAssign;

use anyhow::{Context, Result};
use shared::relay::{Relay, Span, Texts};

use crate::sums::{AT_ONCE, Sums};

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
    pub threads: Sums,
    /// Only numbers the modules, for `functions`; their weights are in `thread_modules`.
    pub modules: Sums,
    /// Modules, owned by a thread.
    pub thread_modules: Sums,
    /// The module of each of `thread_modules`, which saves a look-up on every row.
    module_ids: Vec<u32>,
    /// Owned by a module.
    pub functions: Sums,
    /// Functions, owned by one of `thread_modules`.
    pub thread_functions: Option<Sums>,
}

impl Breakdown {
    fn add(&mut self, batch: &Batch) -> Result<()> {
        for rows in batch.rows.chunks(AT_ONCE) {
            let add = |sums: &mut Sums, owners: &[u32; AT_ONCE], column: usize| {
                let owned = owners.iter().zip(rows);
                sums.add_all(
                    owned.map(|(&owner, (names, weight))| (owner, batch.names.get(names[column]), *weight)),
                )
            };
            let threads = add(&mut self.threads, &[0; AT_ONCE], THREAD)?;
            let thread_modules = add(&mut self.thread_modules, &threads, MODULE)?;
            let mut modules = [0; AT_ONCE];
            for ((module, pair), (names, _)) in modules.iter_mut().zip(thread_modules).zip(rows) {
                if pair as usize == self.module_ids.len() {
                    let addition = (0, batch.names.get(names[MODULE]), Weight::default());
                    self.module_ids.push(self.modules.add_all([addition].into_iter())?[0]);
                }
                *module = self.module_ids[pair as usize];
            }
            add(&mut self.functions, &modules, FUNCTION)?;
            if let Some(sums) = &mut self.thread_functions {
                add(sums, &thread_modules, FUNCTION)?;
            }
        }
        Ok(())
    }
}

const THREAD: usize = 0;
const MODULE: usize = 1;
const FUNCTION: usize = 2;
const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 64 * BATCH_ROWS;

#[derive(Default)]
struct Batch {
    rows: Vec<([Span; 3], Weight)>,
    names: Texts,
}

pub struct Tally {
    pub totals: Totals,
    batch: Batch,
    breakdown: Relay<Breakdown, Batch>,
}

impl Tally {
    pub fn new(keep_rows: bool) -> Self {
        let breakdown = Breakdown { thread_functions: keep_rows.then(Sums::default), ..Breakdown::default() };
        Self {
            totals: Totals::default(),
            batch: Batch::default(),
            breakdown: Relay::new(breakdown, Breakdown::add),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, row: Row<'_>) -> Result<()> {
        if row.weight == Weight::default() && self.totals.columns.has_weightless_rows {
            return Ok(());
        }
        // No other sum can be larger than the total.
        self.totals.add(row.weight).context("the counts add up to more than 64 bits hold")?;
        let Batch { rows, names } = &mut self.batch;
        rows.push(([names.push(row.thread), names.push(row.module), names.push(row.function)], row.weight));
        if rows.len() == BATCH_ROWS || names.all().len() > BATCH_BYTES {
            self.breakdown.send(&mut self.batch)?;
            self.batch.rows.clear();
            self.batch.names.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Totals, Breakdown)> {
        self.breakdown.send(&mut self.batch)?;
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
