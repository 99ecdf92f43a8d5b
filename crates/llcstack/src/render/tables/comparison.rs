//! A table for each run against the baseline: the components with the largest change first, then the fields.

use shared::experiment::Field;
use shared::number::statistics::Change;
use shared::table::{Cell, Table};

use super::{Item, field_cell, title};
use crate::compute::results::{Entry, Results};
use crate::model::field::LATENCY;

const HEADER: [&str; 6] = ["", "baseline", "this run", "change", "%", "share %"];

/// The baseline is in every table, so it gets one of its own only if there is no other run.
pub fn tables(results: &Results<'_>) -> Vec<Table> {
    let (references, others): (Vec<_>, Vec<_>) =
        results.entries.iter().partition(|entry| results.is_reference(entry.run));
    let entries = if others.is_empty() { references } else { others };
    entries.into_iter().map(|entry| table(results, entry)).collect()
}

fn table(results: &Results<'_>, entry: &Entry<'_>) -> Table {
    let mut table = Table::new(format!("{} against {}", title(entry), results.baseline[0].name()), HEADER);
    let Some(comparison) = &entry.comparison else {
        table.title += ": the baseline has no such core";
        return table;
    };
    if results.fields.position(LATENCY).is_some() {
        table.title += &format!(": {} per request", results.fields.unit.name());
        let parts = comparison.ranked_parts().into_iter().map(|(name, change)| (Item::Part(name), change));
        let items = parts.chain([(Item::Total, comparison.total)]);
        table.rows.extend(
            items.map(|(item, change)| latency_row(item.name(), change, item.share(entry.measurement))),
        );
    }
    let fields = results.fields.shown.iter().map(|shown| &shown.field).zip(&comparison.fields);
    let rows =
        fields.filter(|(field, _)| field.name != LATENCY).map(|(field, change)| field_row(field, *change));
    table.with_rows(rows).without_blank_columns()
}

fn latency_row(name: &str, change: Change, share: Cell) -> Vec<Cell> {
    let [before, after] = [change.before, change.after].map(|mean| Cell::legible(mean, 2));
    vec![
        name.into(),
        before,
        after,
        Cell::change(change.difference(), 2),
        Cell::change(change.percent, 1),
        share,
    ]
}

fn field_row(field: &Field, Change { before, after, percent, .. }: Change) -> Vec<Cell> {
    let [before, after] = [before, after].map(|value| field_cell(field, value));
    vec![(&field.name).into(), before, after, Cell::Blank, Cell::change(percent, 1), Cell::Blank]
}
