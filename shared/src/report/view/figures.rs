//! The numbers that a chart prints: on the tiles of a heat map, and after bars.

use std::collections::HashMap;

use super::Show;
use super::chart::Plot;
use crate::experiment::Field;
use crate::number::quantity::{Scale, decimals_for};

/// One unit and one number of places for a field, in all its panels.
#[derive(Clone, Copy)]
pub struct Figures<'a> {
    scale: Scale<'a>,
    decimals: usize,
    is_signed: bool,
}

impl<'a> Figures<'a> {
    pub fn unit(self) -> &'a str {
        self.scale.unit()
    }

    pub fn text(self, value: f64) -> String {
        let (value, decimals) = (self.scale.apply(value), self.decimals);
        if self.is_signed {
            format!("{value:+.decimals$}")
        } else {
            format!("{value:.decimals$}{}", self.scale.prefix())
        }
    }
}

impl<'a> Plot<'a> {
    /// By the name of the field.
    pub(super) fn figures(&self) -> HashMap<&'a str, Figures<'a>> {
        let mut values: HashMap<&str, (&Field, Vec<f64>)> = HashMap::new();
        for panel in self.matrix.used_panels() {
            let field = self.field(panel);
            let own = self.marks_of(panel).filter_map(|(_, mark)| Some(mark?.value));
            values.entry(&field.name).or_insert((field, Vec::new())).1.extend(own);
        }
        values.into_iter().map(|(name, (field, values))| (name, self.figures_of(field, &values))).collect()
    }

    fn figures_of(&self, field: &'a Field, values: &[f64]) -> Figures<'a> {
        let asked = self.shown.view.decimals.map(usize::from);
        let (scale, decimals) = match (self.show, asked) {
            (Show::Change, _) => (Scale::plain("%"), asked.unwrap_or(1)),
            (Show::Ratio | Show::Speedup, _) => {
                (Scale::plain(""), self.shown.ratio_decimals(values.iter().copied()))
            }
            (Show::Value, Some(decimals)) => (Scale::plain(&field.unit), decimals),
            (Show::Value, None) => {
                let scale = Scale::fitting_all(values.iter().copied(), &field.unit);
                (scale, few_decimals(values.iter().map(|&value| scale.apply(value))))
            }
        };
        Figures { scale, decimals, is_signed: self.show == Show::Change }
    }
}

/// There is little room, so the greatest value gets three digits, or more if the least needs them to have two.
fn few_decimals(values: impl Iterator<Item = f64> + Clone) -> usize {
    let greatest = values.clone().fold(0.0, |greatest, value| value.abs().max(greatest));
    let needed = values.filter(|value| value.fract() != 0.0).map(|value| decimals_for(value, 2)).max();
    needed.map_or(0, |needed| needed.clamp(decimals_for(greatest, 3), decimals_for(greatest, 5)))
}
