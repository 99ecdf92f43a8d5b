//! Several windows: a row for each, in a table of latencies, one of shares and one of the other fields.

use anyhow::Result;
use shared::report::ParamColumns;
use shared::table::{Cell, Table, check_size};

use super::{Item, other_fields, stack_parts};
use crate::compute::results::{Entry, Results};
use crate::render::cells;

/// Cells of one row, each with its column's name.
type Named<'a> = Vec<(&'a str, Cell)>;

/// The columns that say which row this is.
struct Keys {
    params: ParamColumns,
    has_dir: bool,
    has_window: bool,
    has_core: bool,
}

pub fn tables(results: &Results<'_>) -> Result<Vec<Table>> {
    let mut contents: Vec<(String, Vec<Item<'_>>)> = Vec::new();
    if let Some(parts) = stack_parts(results) {
        let latencies =
            [Item::Requests, Item::Total].into_iter().chain(parts.iter().copied().map(Item::Part));
        contents
            .push((format!("Latency in {} per request", results.fields.unit.name()), latencies.collect()));
        contents.push(("Share of the total (%)".to_owned(), parts.into_iter().map(Item::Share).collect()));
    }
    contents.push((String::new(), other_fields(results)));
    contents.retain(|(_, items)| !items.is_empty());

    let (keys, first) = (Keys::new(results), &results.entries[0]);
    let mut tables = Vec::new();
    for (title, items) in contents {
        let is_first_table = tables.is_empty();
        let row = |entry| {
            let details = if is_first_table { details(entry, results.is_series) } else { Vec::new() };
            let values = items.iter().map(|item| (item.name(), item.cell(entry.measurement)));
            keys.of(entry).into_iter().chain(details).chain(values).unzip::<_, _, Vec<&str>, Vec<Cell>>()
        };
        let mut table = Table::new(title, row(first).0);
        check_size(results.entries.len(), table.header.len())?;
        table.key_columns = keys.of(first).len();
        tables.push(table.with_rows(results.entries.iter().map(|entry| row(entry).1)));
    }
    Ok(tables)
}

impl Keys {
    fn new(results: &Results<'_>) -> Self {
        let runs = results.runs;
        let params = ParamColumns::of(runs.iter().map(|run| &run.params));
        let has_repeats = results.experiment.configurations.iter().any(|one| one.runs.len() > 1);
        let has_dir = runs.len() > 1 && (has_repeats || runs.iter().any(|run| run.params.is_empty()));
        Self { params, has_dir, has_window: results.is_series, has_core: results.has_cores() }
    }

    fn of(&self, Entry { run, extent, measurement, .. }: &Entry<'_>) -> Named<'_> {
        let mut keys: Named<'_> =
            self.params.names.iter().map(String::as_str).zip(self.params.cells(&run.params)).collect();
        keys.extend(self.has_dir.then(|| ("dir", run.name().into())));
        keys.extend(self.has_window.then(|| ("from", (&extent.from.name).into())));
        keys.extend(self.has_core.then(|| ("core", cells::core(measurement.core))));
        keys
    }
}

/// The run's settings and, in a series, the window's start.
fn details<'a>(Entry { run, extent, .. }: &Entry<'a>, is_series: bool) -> Named<'a> {
    let start = is_series.then(|| ("start (ns)", Cell::rounded(extent.from.time_ns(), 0)));
    cells::settings(&run.data.settings).chain(start).collect()
}
