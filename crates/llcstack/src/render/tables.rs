//! Tables for people.

use shared::table::{Cell, Table};

use super::{Entry, Results, core_cell, entries, nanoseconds, part_names};
use crate::latency::{Latency, UNACCOUNTED};
use crate::simulation::Run;

pub fn all(results: Results<'_>) -> Vec<Table> {
    match (results.runs, results.baseline) {
        (_, Some(baseline)) => results.entries().map(|entry| comparison(results, &entry, baseline)).collect(),
        ([run], None) if !results.is_series => vec![single(results, run)],
        _ => overview(results),
    }
}

fn title(entry: &Entry<'_>) -> String {
    let Entry { run, window, core, .. } = entry;
    let mut title = format!("{} ({}, {} to {}", run.dir, run.llc, window.from, window.to);
    title.extend(core.map(|core| format!(", core {core}")));
    title.extend(run.settings.iter().map(|(key, value)| format!(", {key} = {value}")));
    title + ")"
}

/// One window: a row for each component, a column for each core.
fn single(results: Results<'_>, run: &Run) -> Table {
    let entries: Vec<Entry<'_>> = entries(run).collect();
    let mut header = vec!["component".to_owned(), "share (%)".to_owned()];
    header.extend(
        entries.iter().map(|entry| entry.core.map_or("average".to_owned(), |core| format!("core {core}"))),
    );
    let row = |name: &str, share: Cell, value: &dyn Fn(&Latency<'_>) -> Cell| -> Vec<Cell> {
        [name.into(), share].into_iter().chain(entries.iter().map(|entry| value(&entry.latency))).collect()
    };

    let average = &entries[0];
    let mut table = Table::new(format!("{}: {} per request", title(average), results.unit.name()), header);
    for name in part_names(&entries) {
        let share = Cell::rounded(average.latency.share_percent(name), 1);
        table.rows.push(row(name, share, &|latency| Cell::rounded(latency.part(name), 2)));
    }
    let whole = Cell::rounded(average.latency.total.map(|_| 100.0), 1);
    table.rows.push(row("total", whole, &|latency| Cell::rounded(latency.total, 2)));
    table.rows.push(row("requests", Cell::Blank, &|latency| Cell::Integer(latency.requests)));
    table
}

/// Several windows: a row for each, in one table of latencies and one of shares.
fn overview(results: Results<'_>) -> Vec<Table> {
    let entries: Vec<Entry<'_>> = results.entries().collect();
    let parts = part_names(&entries);
    let first = &entries[0];
    let keys = |entry: &Entry<'_>| -> Vec<(String, Cell)> {
        let mut keys = Vec::new();
        if results.runs.len() > 1 {
            keys.push(("dir".to_owned(), (&entry.run.dir).into()));
            keys.extend(entry.run.settings.clone());
        }
        if results.is_series {
            keys.push(("from".to_owned(), (&entry.window.from).into()));
        }
        if !first.run.shown_cores.is_empty() {
            keys.push(("core".to_owned(), core_cell(entry.core)));
        }
        keys
    };
    let table = |title: String, columns: &dyn Fn(&Entry<'_>) -> Vec<(String, Cell)>| {
        let row = |entry| keys(entry).into_iter().chain(columns(entry));
        let mut table = Table::new(title, row(first).map(|(name, _)| name));
        table.key_columns = keys(first).len();
        table.with_rows(entries.iter().map(|entry| row(entry).map(|(_, cell)| cell).collect()))
    };

    let latencies = |Entry { window, latency, .. }: &Entry<'_>| {
        let mut columns = Vec::new();
        if results.is_series {
            columns.push(("start (ns)".to_owned(), Cell::rounded(nanoseconds(window.from_fs), 0)));
        }
        columns.push(("requests".to_owned(), Cell::Integer(latency.requests)));
        columns.push(("total".to_owned(), Cell::rounded(latency.total, 2)));
        columns.extend(parts.iter().map(|&name| (name.to_owned(), Cell::rounded(latency.part(name), 2))));
        columns
    };
    let shares = |entry: &Entry<'_>| {
        parts
            .iter()
            .map(|&name| (name.to_owned(), Cell::rounded(entry.latency.share_percent(name), 1)))
            .collect()
    };
    let mut heading = format!("Latency in {} per request", results.unit.name());
    if let [run] = results.runs {
        heading.extend(run.settings.iter().map(|(key, value)| format!(", {key} = {value}")));
    }
    vec![table(heading, &latencies), table("Share of the total (%)".to_owned(), &shares)]
}

/// One window against the baseline's, largest change first.
fn comparison(results: Results<'_>, entry: &Entry<'_>, baseline: &Run) -> Table {
    let title = format!("{} against {}: {} per request", title(entry), baseline.dir, results.unit.name());
    let mut table =
        Table::new(title, ["component", "baseline", "this run", "change", "change (%)", "share (%)"]);
    let (Some(before), after) = (results.baseline(entry.core), &entry.latency) else {
        table.title.push_str(": the baseline has no such core");
        return table;
    };
    let change = after.change_from(&before);
    let row =
        |name: &str, before: Option<f64>, after: Option<f64>, change: Option<f64>, share: Option<f64>| {
            let percent = change
                .zip(before.filter(|&before| before > 0.0))
                .map(|(change, before)| change / before * 100.0);
            let (before, after) = (Cell::rounded(before, 2), Cell::rounded(after, 2));
            vec![
                name.into(),
                before,
                after,
                Cell::change(change, 2),
                Cell::change(percent, 1),
                Cell::rounded(share, 1),
            ]
        };
    let has_remainder = [before.unaccounted, after.unaccounted].iter().flatten().any(|&rest| rest != 0.0);
    let mut parts: Vec<_> =
        change.parts().filter(|&(name, _)| name != UNACCOUNTED || has_remainder).collect();
    parts.sort_by(|a, b| b.1.map_or(0.0, f64::abs).total_cmp(&a.1.map_or(0.0, f64::abs)));
    for (name, change) in parts {
        table.rows.push(row(name, before.part(name), after.part(name), change, after.share_percent(name)));
    }
    table.rows.push(row("total", before.total, after.total, change.total, after.total.map(|_| 100.0)));
    table
}
