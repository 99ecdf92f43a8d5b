//! The limit on rows that must wait in memory, as those of a comparison do.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};

use crate::compute::row::Row;

/// A value takes some 100 bytes.
const MAX_VALUES: usize = 2_000_000;

#[derive(Default)]
pub struct Held {
    values: AtomicUsize,
}

impl Held {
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
        self.values.fetch_add(row.values.len(), Ordering::Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        if self.values.load(Ordering::Relaxed) > MAX_VALUES {
            bail!(
                "more than the limit of {MAX_VALUES} values would be held in memory; choose --fields, \
                 or use --by interval --format csv without a baseline, which has no limit"
            );
        }
        Ok(())
    }
}
