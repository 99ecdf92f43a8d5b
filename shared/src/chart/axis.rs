//! What an axis measures.

use crate::number::quantity;

/// What is measured, and in which unit. A time is shown in the unit that suits its size.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) name: String,
    pub(super) unit: String,
}

impl Axis {
    pub fn new(name: impl Into<String>, unit: impl Into<String>) -> Self {
        Self { name: name.into(), unit: unit.into() }
    }

    /// A value as the caption of its bar.
    pub fn text(&self, value: f64, spread: Option<f64>) -> String {
        // Any other unit may be a phrase, and the axis has it.
        quantity::text(
            value,
            spread,
            if quantity::seconds_in(&self.unit).is_some() { &self.unit } else { "" },
        )
    }

    pub(super) fn title(&self, unit: &str) -> String {
        if unit.is_empty() { self.name.clone() } else { format!("{} ({unit})", self.name) }
    }
}
