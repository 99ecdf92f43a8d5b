//! The verdict of `--fail-on-regression`.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::{Field, Row, Summary};
use crate::base::Warnings;
use crate::base::text::list;
use crate::number::statistics::{SIGNIFICANCE, holm};

/// In percent. A change of exactly the threshold must not pass it by the last bit of a mean.
const ROUNDING: f64 = 1e-9;

/// Trips when a field got worse by more than a threshold, and beyond noise.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    threshold_percent: f64,
}

/// A row that trips the gate.
#[derive(Clone, Copy, Debug)]
pub struct Regression<'a> {
    pub row: &'a Row,
    /// Corrected for the number of rows gated. `None` where a single run left only the threshold to go by.
    pub p_value: Option<f64>,
}

impl Gate {
    pub fn new(threshold_percent: f64) -> Self {
        Self { threshold_percent }
    }

    /// The regressions among the fields that `is_gated` chooses. It fails if a configuration has none to judge.
    pub fn judge<'a>(
        self,
        summary: &'a Summary,
        is_gated: impl Fn(&Field) -> bool,
        warnings: &mut Warnings,
    ) -> Result<Vec<Regression<'a>>> {
        let (mut rows, mut one_sided) = (Vec::new(), Vec::new());
        for row in summary.rows.iter().filter(|row| is_gated(&row.field)) {
            match (&row.sample, &row.baseline) {
                (Some(_), Some(_)) => rows.push(row),
                (None, None) => {}
                _ => one_sided.push(row),
            }
        }
        for row in &one_sided {
            let message = format_args!("{} has a value on one side only, and is not gated", row.name());
            warnings.add("fields that are not gated", message);
        }
        if rows.is_empty() {
            let fields = list(summary.fields.iter().filter(|field| is_gated(field)).map(|field| &field.name));
            let fields = if fields.is_empty() { fields } else { format!(" ({fields})") };
            bail!("the gate has nothing to judge: no gated field{fields} has a value on both sides");
        }
        let judged: HashSet<_> = rows.iter().map(|row| &row.params).collect();
        if let Some(row) = one_sided.iter().find(|row| !judged.contains(&row.params)) {
            bail!("the gate cannot judge {}: no gated field has a value on both sides", row.params);
        }
        if rows.iter().any(|row| !row.is_reference && row.change.p_value.is_none()) {
            let message = "with one run on a side, or only a mean, there is no spread to judge by, so the gate \
                           goes by the threshold alone; keep several runs";
            warnings.add("gates without a spread", message);
        }
        Ok(self.regressions(&rows))
    }

    /// Like [`Gate::judge`] for rows of the caller's choice, without its warnings.
    pub fn regressions<'a>(self, rows: &[&'a Row]) -> Vec<Regression<'a>> {
        let p_values: Vec<f64> = rows.iter().filter_map(|row| row.change.p_value).collect();
        let mut corrected = holm(&p_values).into_iter();
        let judged = rows
            .iter()
            .map(|row| Regression { row, p_value: row.change.p_value.and_then(|_| corrected.next()) });
        judged
            .filter(|one| self.is_past_threshold(one.row) && one.p_value.is_none_or(|p| p < SIGNIFICANCE))
            .collect()
    }

    fn is_past_threshold(self, row: &Row) -> bool {
        let Some((before, after)) = row.change.before.zip(row.change.after) else { return false };
        // A rise from zero has no percentage, and is past any threshold.
        row.field.worsens(before, after)
            && row.change.percent.is_none_or(|change| change.abs() > self.threshold_percent + ROUNDING)
    }
}
