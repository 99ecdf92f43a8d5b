//! A value in a table.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::number::python::float_text;
use crate::number::quantity::decimals_for;

/// A smaller number is easier to read with an exponent.
const MOST_DECIMALS: usize = 8;
/// Anything longer is a sentence that happens to begin with a number.
const LONGEST_FIGURE: usize = 48;

/// A value that knows how to show itself. Rounding is for people: CSV and JSON get every digit.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Integer(i128),
    /// Shown with `decimals` places, or with every digit.
    Real {
        value: f64,
        decimals: Option<usize>,
    },
    /// A difference, shown with its sign.
    Change {
        value: f64,
        decimals: usize,
    },
    /// Not known: `n/a` in tables, empty in CSV, `null` in JSON.
    Missing,
    /// Nothing belongs here.
    Blank,
}

impl Cell {
    pub fn rounded(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        value.into().map_or(Self::Missing, |value| Self::Real { value, decimals: Some(decimals) })
    }

    pub fn exact(value: impl Into<Option<f64>>) -> Self {
        value.into().map_or(Self::Missing, |value| Self::Real { value, decimals: None })
    }

    /// Like [`Cell::rounded`], with more places where those would hide a small value: 0.00042 is not 0.00.
    pub fn legible(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        value.into().map_or(Self::Missing, |value| match decimals_for(value, 2) {
            needed if value == 0.0 || needed <= decimals => Self::rounded(value, decimals),
            needed @ ..=MOST_DECIMALS => Self::rounded(value, needed),
            _ => Self::exact(format!("{value:.2e}").parse().ok()),
        })
    }

    /// Whether this lines up on the right: a number, or text that leads with one, as `495 ± 7 ms` does.
    pub(super) fn is_figure(&self) -> bool {
        let Self::Text(text) = self else { return true };
        let first = text.split(' ').next().unwrap_or_default().trim_end_matches(['%', 'k', 'M', 'G', 'T']);
        let is_number = first.ends_with(|c: char| c.is_ascii_digit()) && first.parse::<f64>().is_ok();
        let is_padded_name = matches!(first.as_bytes(), [b'0', b'0'..=b'9', ..]);
        text.len() <= LONGEST_FIGURE && (is_number && !is_padded_name || first == "~")
    }

    pub fn change(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        value.into().map_or(Self::Missing, |value| Self::Change { value, decimals })
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(ref text) => f.write_str(text),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Real { value, decimals: Some(decimals) } => write!(f, "{value:.decimals$}"),
            Self::Real { value, decimals: None } => f.write_str(&float_text(value)),
            Self::Change { value, decimals } => write!(f, "{value:+.decimals$}"),
            Self::Missing => f.write_str("n/a"),
            Self::Blank => Ok(()),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Text(ref text) => serializer.serialize_str(text),
            Self::Integer(value) => serializer.serialize_i128(value),
            Self::Real { value, .. } | Self::Change { value, .. } => serializer.serialize_f64(value),
            Self::Missing | Self::Blank => serializer.serialize_none(),
        }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<u64> for Cell {
    fn from(value: u64) -> Self {
        Self::Integer(value.into())
    }
}

impl From<usize> for Cell {
    fn from(value: usize) -> Self {
        Self::Integer(value as i128)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}
