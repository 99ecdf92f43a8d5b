//! A matrix whose cells print their values, and are darker where those are higher.

use super::drawable;
use super::panels::Panels;

/// The tiles of a panel go row by row. The unit of its axis is printed as it is, since the tiles bring their text.
pub type HeatMap = Panels<Matrix, Tile>;

#[derive(Clone, Debug)]
pub struct Matrix {
    pub(super) rows: Categories,
    pub(super) columns: Categories,
}

/// The name of an axis, and the labels along it.
#[derive(Clone, Debug)]
pub struct Categories {
    pub(super) name: String,
    pub(super) labels: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub(super) value: Option<f64>,
    pub(super) text: String,
}

impl HeatMap {
    pub fn new(title: impl Into<String>, rows: Categories, columns: Categories) -> Self {
        Self::laid_out(title, Matrix { rows, columns })
    }
}

impl Categories {
    pub fn new(name: impl Into<String>, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), labels: labels.into_iter().map(Into::into).collect() }
    }
}

impl Tile {
    /// A tile without a value stays white.
    pub fn new(value: Option<f64>, text: impl Into<String>) -> Self {
        Self { value: value.and_then(drawable), text: text.into() }
    }
}
