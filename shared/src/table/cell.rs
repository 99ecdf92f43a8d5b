//! A value in a table.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::number::python::float_text;
use crate::number::quantity::{self, decimals_for};
use crate::number::statistics::{Change, Interval};

/// A smaller number is easier to read with an exponent.
const MOST_DECIMALS: usize = 8;

/// A value that knows how to show itself. Rounding is for people: CSV and JSON get every digit.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    /// A parameter's value, which CSV keeps as it is where that is safe, so that tables can be joined on it.
    Param(String),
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
    /// A share: `5.4%`.
    Percent(f64),
    /// A change in percent: `+8.1% (-2.3 to +18.6)`, after a `~` if it is within noise.
    Estimate {
        percent: f64,
        interval: Option<Interval>,
        is_noise: bool,
    },
    Quantity(Box<Quantity>),
    /// A number, with a remark after it in tables.
    Remarked(Box<(Cell, String)>),
    /// Not known: `n/a` in tables, empty in CSV, `null` in JSON.
    Missing,
    /// Nothing belongs here.
    Blank,
}

/// A measured value. The table gives all those of one field the same scale and places.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub field: String,
    pub unit: String,
    pub value: f64,
    pub spread: Option<f64>,
}

impl Cell {
    pub fn quantity(field: &str, unit: &str, value: Option<f64>, spread: Option<f64>) -> Self {
        value.map_or(Self::Missing, |value| {
            Self::Quantity(Box::new(Quantity {
                field: field.to_owned(),
                unit: unit.to_owned(),
                value,
                spread,
            }))
        })
    }

    pub fn with_remark(self, remark: impl Into<String>) -> Self {
        Self::Remarked(Box::new((self, remark.into())))
    }

    /// The number, with every digit.
    pub(super) fn real(&self) -> Option<f64> {
        match self {
            Self::Real { value, .. } | Self::Change { value, .. } | Self::Percent(value) => Some(*value),
            Self::Estimate { percent, .. } => Some(*percent),
            Self::Quantity(quantity) => Some(quantity.value),
            Self::Remarked(remarked) => remarked.0.real(),
            Self::Integer(value) => Some(*value as f64),
            Self::Text(_) | Self::Param(_) | Self::Missing | Self::Blank => None,
        }
    }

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

    /// Whether this lines up on the right: a number, or a name that is one, as a count of threads is.
    pub(super) fn is_figure(&self) -> bool {
        let (Self::Text(text) | Self::Param(text)) = self else { return true };
        let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        text.ends_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok() && !is_padded
    }

    pub fn change(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        value.into().map_or(Self::Missing, |value| Self::Change { value, decimals })
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(ref text) | Self::Param(ref text) => f.write_str(text),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Real { value, decimals: Some(decimals) } => write!(f, "{value:.decimals$}"),
            Self::Real { value, decimals: None } => f.write_str(&float_text(value)),
            Self::Change { value, decimals } => write!(f, "{value:+.decimals$}"),
            Self::Percent(value) => write!(f, "{value:.1}%"),
            Self::Estimate { percent, interval, is_noise } => {
                write!(f, "{}{percent:+.1}%", if is_noise { "~ " } else { "" })?;
                interval.map_or(Ok(()), |interval| write!(f, " ({interval})"))
            }
            Self::Quantity(ref one) => f.write_str(&quantity::text(one.value, one.spread, &one.unit)),
            Self::Remarked(ref remarked) => write!(f, "{} {}", remarked.0, remarked.1),
            Self::Missing => f.write_str("n/a"),
            Self::Blank => Ok(()),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Text(ref text) | Self::Param(ref text) => serializer.serialize_str(text),
            Self::Integer(value) => serializer.serialize_i128(value),
            _ => self.real().serialize(serializer),
        }
    }
}

impl From<Change> for Cell {
    fn from(change: Change) -> Self {
        let (interval, is_noise) = (change.interval, change.is_within_noise());
        change.percent.map_or(Self::Missing, |percent| Self::Estimate { percent, interval, is_noise })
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
