//! The limit on rows that must wait in memory, as those of a comparison do.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};

use crate::compute::row::Row;

/// With its sample and its comparison, a value takes up to 450 bytes.
const MAX_VALUES: usize = 2_000_000;
/// A row itself takes as much as this many.
const VALUES_PER_ROW: usize = 2;

#[derive(Default)]
pub struct Held {
    values: AtomicUsize,
    /// Whether these are the rows of one of two sides, which share the limit.
    is_compared: bool,
}

impl Held {
    pub fn new(is_compared: bool) -> Self {
        Self { is_compared, ..Self::default() }
    }

    pub fn keep(&self, row: &Row, rows: &mut Vec<Row>) -> Result<()> {
        self.count(row)?;
        // Most files have one row, and there may be thousands of them.
        if rows.is_empty() {
            rows.reserve_exact(1);
        }
        rows.push(row.clone());
        Ok(())
    }

    /// Counts a row that is kept elsewhere.
    pub fn count(&self, row: &Row) -> Result<()> {
        self.values.fetch_add(row.values.len() + VALUES_PER_ROW, Ordering::Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        let limit = if self.is_compared { MAX_VALUES / 2 } else { MAX_VALUES };
        if self.values.load(Ordering::Relaxed) > limit {
            bail!(
                "more than the limit of {limit} values would be held in memory; choose --fields, \
                 or use --by interval --format csv without a baseline, which has no limit"
            );
        }
        Ok(())
    }
}
