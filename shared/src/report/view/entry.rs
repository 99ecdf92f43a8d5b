//! What stands at one place of a matrix, and the number that `--show` makes of it.

use super::Show;
use crate::experiment::{Better, Field, Row};
use crate::number::statistics::Change;

#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Row(&'a Row),
    /// It is over `n` of `all` benchmarks.
    Geomean {
        field: &'a Field,
        change: Change,
        n: usize,
        all: usize,
    },
}

impl<'a> Entry<'a> {
    pub fn geomean(rows: impl Iterator<Item = &'a Row>, all: usize) -> Option<Self> {
        let mut rows = rows.peekable();
        let field = &rows.peek()?.field;
        let changes: Vec<Change> =
            rows.map(|row| row.change).filter(|change| change.ratio() > Some(0.0)).collect();
        Some(Self::Geomean { field, change: Change::geometric_mean(&changes), n: changes.len(), all })
    }

    pub fn field(&self) -> &'a Field {
        match *self {
            Self::Row(row) => &row.field,
            Self::Geomean { field, .. } => field,
        }
    }

    pub fn change(&self) -> Change {
        match *self {
            Self::Row(row) => row.change,
            Self::Geomean { change, .. } => change,
        }
    }

    pub fn row(&self) -> Option<&'a Row> {
        if let Self::Row(row) = *self { Some(row) } else { None }
    }

    /// `3 of 4`, for a geometric mean that lacks some benchmarks.
    pub fn shortfall(&self) -> Option<String> {
        match *self {
            Self::Geomean { n, all, .. } if 0 < n && n < all => Some(format!("{n} of {all}")),
            _ => None,
        }
    }

    pub fn number(&self, show: Show) -> Option<f64> {
        let change = self.change();
        match show {
            Show::Value => change.after,
            Show::Change => change.percent,
            Show::Speedup if self.field().better == Better::Lower => {
                change.ratio().filter(|&ratio| ratio > 0.0).map(f64::recip)
            }
            Show::Ratio | Show::Speedup => change.ratio(),
        }
    }

    /// The runs' standard deviation, on the scale of [`Entry::number`].
    pub fn spread(&self, show: Show) -> Option<f64> {
        let (stddev, change) = (self.row()?.stddev()?, self.change());
        let scale = match show {
            Show::Value => 1.0,
            Show::Change => 100.0 / change.before?,
            Show::Ratio | Show::Speedup => self.number(show)? / change.after?,
        };
        Some(stddev * scale.abs()).filter(|spread| spread.is_finite())
    }
}
