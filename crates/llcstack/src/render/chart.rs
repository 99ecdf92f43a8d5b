//! A stacked bar for each core, run or window.

use shared::chart::{Bar, Bars, Direction};

use super::{Entry, Results, entries, nanoseconds, part_names};

pub fn bars(results: Results<'_>) -> Bars {
    let runs = results.baseline.into_iter().chain(results.runs);
    let entries: Vec<Entry<'_>> = runs.clone().flat_map(entries).collect();
    let (first, several_runs) = (&entries[0], runs.count() > 1);
    let has_cores = entries.iter().any(|entry| entry.core.is_some());
    let start_us = |entry: &Entry<'_>| {
        Some(nanoseconds(Some(entry.window.from_fs?.saturating_sub(first.window.from_fs?)))? / 1e3)
    };

    let (direction, labels): (Direction, Vec<String>) = if several_runs || (results.is_series && has_cores) {
        (
            Direction::Rows,
            entries.iter().map(|entry| full_name(entry, several_runs, results.is_series)).collect(),
        )
    } else if !results.is_series {
        let name = |entry: &Entry<'_>| entry.core.map_or("all".to_owned(), |core| core.to_string());
        (Direction::Columns { axis: "Core".to_owned() }, entries.iter().map(name).collect())
    } else if let Some(starts) = entries.iter().map(start_us).collect::<Option<Vec<f64>>>() {
        let decimals =
            if starts.last().is_some_and(|&last| last >= 10.0 * starts.len() as f64) { 0 } else { 1 };
        let labels = starts.iter().map(|start| format!("{start:.decimals$}")).collect();
        (Direction::Columns { axis: "Windows, labelled by their start (simulated µs)".to_owned() }, labels)
    } else {
        (
            Direction::Columns { axis: "Window".to_owned() },
            (1..=entries.len()).map(|n| n.to_string()).collect(),
        )
    };

    let names = part_names(&entries);
    let bar = |(entry, label): (&Entry<'_>, String)| {
        let parts = names.iter().filter_map(|&name| Some((name.to_owned(), entry.latency.part(name)?)));
        Bar { label, parts: parts.collect() }
    };
    let same_llc = entries.iter().all(|entry| entry.run.llc == first.run.llc);
    Bars {
        title: format!("{} uncore latency", if same_llc { &first.run.llc } else { "LLC" }),
        value_axis: format!("Mean latency per request ({})", results.unit.name()),
        direction,
        bars: entries.iter().zip(labels).map(bar).collect(),
    }
}

fn full_name(entry: &Entry<'_>, with_dir: bool, with_window: bool) -> String {
    let mut pieces = Vec::new();
    pieces.extend(with_dir.then(|| entry.run.dir.clone()));
    for (key, value) in &entry.run.settings {
        pieces.push(format!("{}={value}", key.rsplit('/').next().unwrap_or(key)));
    }
    pieces.extend(with_window.then(|| entry.window.from.clone()));
    pieces.extend(entry.core.map(|core| format!("core {core}")));
    pieces.join(", ")
}
