//! Matching rows and fields with those of a baseline.

use std::collections::HashMap;

use shared::table::Cell;

use super::part_name;
use crate::row::{Row, Value};
use crate::tally::Tally;

pub struct Baseline<'a> {
    pub source: &'a str,
    rows: HashMap<(Option<usize>, String), HashMap<&'a str, Value<'a>>>,
}

/// A field in both runs.
pub struct Compared<'a> {
    /// From either run, for the field's name and unit.
    pub field: &'a Value<'a>,
    pub before: Cell,
    pub after: Cell,
    pub change_percent: Option<f64>,
    pub is_relevant: bool,
}

impl<'a> Baseline<'a> {
    pub fn new(tally: &'a Tally, fields: Option<&'a [String]>) -> Self {
        let keyed = |row: Row<'a>| {
            (
                (row.interval, part_name(&row)),
                row.values.into_iter().map(|value| (value.field, value)).collect(),
            )
        };
        Self { source: &tally.source, rows: tally.rows(fields).map(keyed).collect() }
    }

    /// The fields of `row`, then those that only the baseline's matching row has.
    pub fn compare<'b>(&'b self, row: &'b Row<'b>) -> Vec<Compared<'b>> {
        let mut theirs: HashMap<&str, &Value<'_>> = self
            .rows
            .get(&(row.interval, part_name(row)))
            .into_iter()
            .flatten()
            .map(|(&field, value)| (field, value))
            .collect();
        let compared = |field, before: Option<&Value<'_>>, after: Option<&Value<'_>>| {
            let numbers = before.and_then(|value| value.number).zip(after.and_then(|value| value.number));
            Compared {
                field,
                before: before.map_or(Cell::Missing, |value| value.cell.clone()),
                after: after.map_or(Cell::Missing, |value| value.cell.clone()),
                change_percent: numbers.and_then(|(before, after)| match before {
                    0.0 => (after == 0.0).then_some(0.0),
                    _ => Some((after - before) / before * 100.0),
                }),
                is_relevant: before.into_iter().chain(after).any(|value| value.is_relevant),
            }
        };
        let mut all: Vec<_> = row
            .values
            .iter()
            .map(|value| compared(value, theirs.get(value.field).copied(), Some(value)))
            .collect();
        row.values.iter().for_each(|value| _ = theirs.remove(value.field));
        let mut only_theirs: Vec<&Value<'_>> = theirs.into_values().collect();
        only_theirs.sort_by_key(|value| value.field);
        all.extend(only_theirs.into_iter().map(|value| compared(value, Some(value), None)));
        all
    }
}
