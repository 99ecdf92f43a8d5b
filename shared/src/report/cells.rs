//! A row of the summary as cells: `495 ± 7 ms`, `+32.0% (+21.9 to +42.1)`, `n=2+3`.

use crate::experiment::{Field, Geomean, Row};
use crate::number::statistics::Sample;
use crate::table::Cell;

impl Field {
    pub fn cell(&self, value: Option<f64>, spread: Option<f64>) -> Cell {
        Cell::quantity(&self.name, &self.unit, value, spread)
    }
}

impl Row {
    pub fn mean_cell(&self) -> Cell {
        self.field.cell(self.mean(), self.stddev())
    }

    pub fn baseline_cell(&self) -> Cell {
        self.field.cell(self.change.before, self.baseline.as_ref().and_then(Sample::stddev))
    }

    /// With its interval. The reference has none.
    pub fn change_cell(&self) -> Cell {
        if self.is_reference { Cell::Blank } else { self.change.into() }
    }

    /// Without the interval, where there is no room for it.
    pub fn brief_change_cell(&self) -> Cell {
        match self.change_cell() {
            Cell::Estimate { percent, is_noise, .. } => Cell::Estimate { percent, interval: None, is_noise },
            cell => cell,
        }
    }

    /// `n=2+3`, with the baseline's runs last. One run against one needs no count.
    pub fn runs_cell(&self) -> Cell {
        match (&self.sample, &self.baseline) {
            _ if self.is_reference => "reference".into(),
            (Some(own), Some(other)) if own.n().max(other.n()) > 1 => {
                format!("n={}+{}", own.n(), other.n()).into()
            }
            _ => Cell::Blank,
        }
    }
}

impl Geomean {
    /// `+6.6%`, or `+6.6% (3 of 4)` if it is over only some of the benchmarks.
    pub fn change_cell(&self) -> Cell {
        match self.missing.len() {
            missing if missing == 0 || self.n == 0 => self.change.into(),
            missing => Cell::from(self.change).with_remark(format!("({} of {})", self.n, self.n + missing)),
        }
    }
}
