//! Tables for people.

use std::collections::HashMap;

use indexmap::IndexMap;
use shared::table::{Cell, Table};

use super::comparison::Baseline;
use super::{KEY_NAMES, keys, part_name};
use crate::row::{Row, Value};
use crate::tally::{Split, Tally};

/// With more fields than this, a column for each helps nobody, and each row gets its own table.
const MAX_FIELD_COLUMNS: usize = 64;

pub fn all(tally: &Tally, rows: Vec<Row<'_>>, baseline: Option<&Baseline<'_>>) -> Vec<Table> {
    if let Some(baseline) = baseline {
        return rows.iter().map(|row| comparison(&tally.source, row, baseline)).collect();
    }
    let mut columns = IndexMap::new();
    for value in rows.iter().flat_map(|row| &row.values).filter(|value| value.is_relevant) {
        columns.entry(value.field).or_insert(value);
    }
    if tally.split == Split::default() || columns.len() > MAX_FIELD_COLUMNS {
        return rows.iter().map(|row| single(&tally.source, row)).collect();
    }
    columns.sort_by_key(|_, value| value.is_ratio);
    vec![wide(&tally.source, &rows, &columns)]
}

fn title(source: &str, row: &Row<'_>) -> String {
    let mut title = source.to_owned();
    title.extend(row.interval.map(|interval| format!(", interval {interval}")));
    title.extend(row.time_s.map(|time| format!(", at {time:.3} s")));
    title.extend(Some(part_name(row)).filter(|name| !name.is_empty()).map(|name| format!(", {name}")));
    title
}

/// Clocks have up to six decimals; two are enough to read.
fn shown(cell: &Cell) -> Cell {
    match *cell {
        Cell::Real { value, decimals: None } => Cell::rounded(value, 2),
        _ => cell.clone(),
    }
}

/// A line for each field.
pub fn single(source: &str, row: &Row<'_>) -> Table {
    let line = |value: &Value<'_>| {
        vec![
            value.field.into(),
            shown(&value.cell),
            value.unit.into(),
            Cell::rounded(value.coverage_percent, 2),
        ]
    };
    let lines = row.values.iter().filter(|value| value.is_relevant).map(line);
    Table::new(title(source, row), ["field", "value", "unit", "coverage (%)"]).with_rows(lines)
}

/// A line for each row, a column for each field.
fn wide(source: &str, rows: &[Row<'_>], columns: &IndexMap<&str, &Value<'_>>) -> Table {
    let used: Vec<usize> =
        (0..KEY_NAMES.len()).filter(|&key| rows.iter().any(|row| keys(row)[key] != Cell::Missing)).collect();
    let heading = |value: &&Value<'_>| match value.unit {
        "%" | "ms" => format!("{} ({})", value.field, value.unit),
        _ => value.field.to_owned(),
    };
    let key_names = used.iter().map(|&key| KEY_NAMES[key].replace("_s", " (s)"));
    let mut table =
        Table::new(source, key_names.chain(columns.values().map(heading)).chain(["coverage (%)".to_owned()]));
    table.key_columns = used.len();
    table.with_rows(rows.iter().map(|row| {
        let (keys, values) =
            (keys(row), row.values.iter().map(|value| (value.field, value)).collect::<HashMap<_, _>>());
        let cells =
            columns.keys().map(|field| values.get(field).map_or(Cell::Missing, |value| shown(&value.cell)));
        let lowest = row.values.iter().filter_map(|value| value.coverage_percent).reduce(f64::min);
        used.iter().map(|&key| keys[key].clone()).chain(cells).chain([Cell::rounded(lowest, 2)]).collect()
    }))
}

fn comparison(source: &str, row: &Row<'_>, baseline: &Baseline<'_>) -> Table {
    let lines = baseline.compare(row).into_iter().filter(|compared| compared.is_relevant).map(|compared| {
        let (field, change) = (compared.field, Cell::change(compared.change_percent, 1));
        vec![field.field.into(), shown(&compared.before), shown(&compared.after), change, field.unit.into()]
    });
    let title = format!("{} against {}", title(source, row), baseline.source);
    Table::new(title, ["field", "baseline", "this run", "change (%)", "unit"]).with_rows(lines)
}
