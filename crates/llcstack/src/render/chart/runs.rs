//! A bar for each core of one run, or for each of several runs.

use shared::chart::{Axis, BarChart, Chart, Stack};
use shared::number::quantity;

use super::{Subject, latency_axis, palette, stack};
use crate::compute::results::{Entry, Results};
use crate::model::field::TIME;
use crate::render::cells;

pub fn chart(results: &Results<'_>, subject: &Subject<'_>) -> Chart {
    let is_among_runs = results.runs.iter().any(|run| results.is_reference(run));
    let baseline = results.baseline.iter().filter(|_| !is_among_runs);
    let baseline: Vec<Entry<'_>> = baseline.flat_map(|run| Entry::all(run, &[])).collect();
    let entries = || baseline.iter().chain(&results.entries);

    let (title, is_one_run) = (subject.title(results), results.runs.len() == 1 && baseline.is_empty());
    let bars = if is_one_run && results.has_cores() {
        BarChart::vertical(
            title,
            "Core",
            entries().map(|entry| cells::core(entry.measurement.core).to_string()),
        )
    } else {
        BarChart::horizontal(title, entries().map(|entry| name(entry, true)))
    };
    match subject {
        Subject::Stack(latency) => {
            let bar = |entry: &Entry<'_>| stack(entry.measurement).with_caption(caption(results, entry));
            bars.panel(latency_axis(latency), entries().map(bar)).palette(palette())
        }
        Subject::Fields(fields) => fields.iter().fold(bars, |bars, &(position, field)| {
            let bar = |entry: &Entry<'_>| {
                let value = entry.measurement.value(position);
                Stack::plain(value).with_caption(
                    value.map(|value| quantity::text(value, None, &field.unit)).unwrap_or_default(),
                )
            };
            bars.panel(Axis::new(&field.name, &field.unit), entries().map(bar))
        }),
    }
    .into()
}

/// `l3-2mb, cache_size=2048, core 1`
pub fn name(Entry { run, measurement, .. }: &Entry<'_>, with_run: bool) -> String {
    let mut pieces = Vec::new();
    if with_run {
        pieces.push(if run.params.is_empty() { run.name() } else { run.params.label() });
        let short = |key: &str| key.rsplit('/').next().unwrap_or(key).to_owned();
        pieces.extend(
            cells::settings(&run.data.settings).map(|(key, value)| format!("{}={value}", short(key))),
        );
    }
    pieces.extend(measurement.core.map(|core| format!("core {core}")));
    pieces.join(", ")
}

/// In a comparison, `6126 req., 60 µs`.
fn caption(results: &Results<'_>, Entry { measurement, .. }: &Entry<'_>) -> String {
    let Some((requests, time)) = measurement.requests().zip(results.fields.position(TIME)) else {
        return String::new();
    };
    let time = measurement.value(time).map(|ns| format!(", {}", quantity::text(ns, None, "ns")));
    format!("{} req.{}", quantity::text(requests as f64, None, ""), time.unwrap_or_default())
}
