//! A value in a table.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::python::float_text;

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
