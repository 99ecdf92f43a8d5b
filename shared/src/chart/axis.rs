//! What an axis measures.

use crate::number::quantity;

/// What is measured, and in which unit. A time is shown in the unit that suits its size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    pub(super) name: String,
    pub(super) unit: String,
    pub(super) spacing: Spacing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spacing {
    /// Linear, but logarithmic for a parameter whose values are spaced like powers.
    #[default]
    Automatic,
    Linear,
    Logarithmic,
}

impl Axis {
    pub fn new(name: impl Into<String>, unit: impl Into<String>) -> Self {
        Self { name: name.into(), unit: unit.into(), spacing: Spacing::Automatic }
    }

    pub fn spaced(self, spacing: Spacing) -> Self {
        Self { spacing, ..self }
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

    /// Returns the name with `remarks`, as in `elapsed (ms, log scale)`.
    pub(super) fn title(&self, remarks: &[&str]) -> String {
        let remarks: Vec<&str> = remarks.iter().copied().filter(|remark| !remark.is_empty()).collect();
        if remarks.is_empty() { self.name.clone() } else { format!("{} ({})", self.name, remarks.join(", ")) }
    }
}
