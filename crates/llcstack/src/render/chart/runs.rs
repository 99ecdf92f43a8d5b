//! A bar for each core of one run, or for each of several runs.

use shared::chart::{BarChart, Chart, Stack};
use shared::number::quantity;

use super::{Subject, axis, latency_axis, palette, stack};
use crate::compute::results::Entry;
use crate::render::cells;

/// `time` is the position of that field, if it is shown.
pub fn chart(title: String, entries: &[&Entry<'_>], subject: &Subject<'_>, time: Option<usize>) -> Chart {
    let is_cores_of_one_run = entries.iter().all(|entry| std::ptr::eq(entry.run, entries[0].run))
        && entries.iter().any(|entry| entry.measurement.core.is_some());
    let entries = || entries.iter().copied();
    let bars = if is_cores_of_one_run {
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
            let bar = |entry: &Entry<'_>| stack(entry.measurement).with_caption(caption(entry, time));
            bars.panel(latency_axis(latency), entries().map(bar)).palette(palette())
        }
        Subject::Fields(fields) => fields.iter().fold(bars, |bars, &(position, ref field)| {
            let bar = |entry: &Entry<'_>| {
                let value = entry.measurement.value(position);
                Stack::plain(value).with_caption(
                    value.map(|value| quantity::text(value, None, &field.unit)).unwrap_or_default(),
                )
            };
            bars.panel(axis(field), entries().map(bar))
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
fn caption(Entry { measurement, .. }: &Entry<'_>, time: Option<usize>) -> String {
    let Some((requests, time)) = measurement.requests().zip(time) else {
        return String::new();
    };
    let time = measurement.value(time).map(|ns| format!(", {}", quantity::text(ns, None, "ns")));
    format!("{} req.{}", quantity::text(requests as f64, None, ""), time.unwrap_or_default())
}
