//! Choosing how a table spells its quantities, once all of them are there.

use std::collections::HashMap;

use super::{Cell, Quantity, Table};
use crate::number::quantity::{Notation, Scale, seconds_in};

/// One notation for each field and unit.
pub struct Notations<'a>(HashMap<(&'a str, &'a str), Notation<'a>>);

impl<'a> Notations<'a> {
    pub fn of(table: &'a Table) -> Self {
        let mut fields: HashMap<(&str, &str), Vec<_>> = HashMap::new();
        for Quantity { field, unit, value, spread } in table.rows.iter().flatten().filter_map(quantity) {
            fields.entry((field, unit)).or_default().push((*value, *spread));
        }
        let scale =
            |unit, values: &[(f64, _)]| Scale::fitting_all(values.iter().map(|(value, _)| *value), unit);
        // A field that is zero throughout fits any unit.
        let sized = fields.iter().filter(|(_, values)| values.iter().any(|(value, _)| *value != 0.0));
        let times = sized.map(|((_, unit), values)| scale(unit, values));
        let times = times.filter_map(|scale| Some((seconds_in(scale.unit())?, scale)));
        let longest = times.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, scale)| scale);
        let notation = |(&(field, unit), values): (&(&'a str, &'a str), &Vec<_>)| {
            let own = scale(unit, values);
            ((field, unit), Notation::new(longest.map_or(own, |longest| own.aligned_with(longest)), values))
        };
        Self(fields.iter().map(notation).collect())
    }

    pub fn text(&self, cell: &Cell) -> String {
        match cell {
            Cell::Quantity(one) => self.0[&(&*one.field, &*one.unit)].text(one.value, one.spread),
            Cell::Remarked(remarked) => format!("{} {}", self.text(&remarked.0), remarked.1),
            _ => cell.to_string(),
        }
    }
}

fn quantity(cell: &Cell) -> Option<&Quantity> {
    match cell {
        Cell::Quantity(quantity) => Some(quantity),
        Cell::Remarked(remarked) => quantity(&remarked.0),
        _ => None,
    }
}
