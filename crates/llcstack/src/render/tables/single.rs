//! One window: a row for each component or field, a column for each core.

use shared::table::{Cell, Table};

use super::{Item, other_fields, stack_parts, title};
use crate::compute::results::{Entry, Results};

pub fn tables(results: &Results<'_>) -> Vec<Table> {
    let (all_cores, cores) = (&results.entries[0], &results.entries[1..]);
    let header = |first: &[&str]| -> Vec<String> {
        let cores =
            cores.iter().filter_map(|entry| entry.measurement.core).map(|core| format!("core {core}"));
        first.iter().map(|&name| name.to_owned()).chain(cores).collect()
    };
    let row = |item: Item<'_>, share: Option<Cell>| -> Vec<Cell> {
        let values = results.entries.iter().map(|Entry { measurement, .. }| item.cell(measurement));
        [item.name().into()].into_iter().chain(share).chain(values).collect()
    };

    let mut tables = Vec::new();
    if let Some(parts) = stack_parts(results) {
        let title = format!("{}: {} per request", title(all_cores), results.fields.unit.name());
        let items = parts.into_iter().map(Item::Part).chain([Item::Total, Item::Requests]);
        let rows = items.map(|item| row(item, Some(item.share(all_cores.measurement))));
        tables.push(Table::new(title, header(&["component", "share %", "average"])).with_rows(rows));
    }
    let fields = other_fields(results);
    if !fields.is_empty() {
        let title = if tables.is_empty() { title(all_cores) } else { String::new() };
        let rows = fields.into_iter().map(|field| row(field, None));
        tables.push(Table::new(title, header(&["field", "all cores"])).with_rows(rows));
    }
    tables
}
