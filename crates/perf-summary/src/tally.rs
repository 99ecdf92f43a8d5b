//! Adds up rows as they are read, in memory that follows the number of distinct names.

use std::ops::AddAssign;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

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

#[derive(Debug, Default)]
pub struct Tally {
    pub columns: Columns,
    pub total: Weight,
    pub threads: Sums,
    /// Only numbers the modules; their weights are in `thread_modules`.
    pub modules: Sums,
    /// Modules, owned by a thread.
    pub thread_modules: Sums,
    /// The module's id for each of `thread_modules`, which saves a look-up on every row.
    pub module_ids: Vec<u32>,
    /// Owned by their module.
    pub functions: Sums,
    pub by_thread_and_function: Option<IndexMap<(u32, u32), Weight, RandomState>>,
    rows: u64,
    /// Only these can have been rounded up.
    rows_above_zero: u64,
}

impl Tally {
    pub fn new(keep_rows: bool) -> Self {
        Self { by_thread_and_function: keep_rows.then(IndexMap::default), ..Self::default() }
    }

    pub fn is_unused(&self) -> bool {
        self.rows == 0
    }

    /// `None` past a limit. Only the total is checked for overflow, since no other sum can be larger.
    #[inline]
    pub fn add(&mut self, row: Row<'_>) -> Option<()> {
        let weight = row.weight;
        if weight == Weight::default() && self.columns.has_weightless_rows {
            return Some(());
        }
        self.total = Weight {
            samples: self.total.samples.checked_add(weight.samples)?,
            share: self.total.share.checked_add(weight.share)?,
            period: self.total.period.checked_add(weight.period)?,
        };
        self.rows += 1;
        self.rows_above_zero += u64::from(weight.share > 0);

        let thread = self.threads.add(0, row.thread, weight)?;
        let pair = self.thread_modules.add(thread, row.module, weight)? as usize;
        if pair == self.module_ids.len() {
            self.module_ids.push(self.modules.add(0, row.module, Weight::default())?);
        }
        let function = self.functions.add(self.module_ids[pair], row.function, weight)?;
        if let Some(rows) = &mut self.by_thread_and_function {
            *rows.entry((thread, function)).or_default() += weight;
        }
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
