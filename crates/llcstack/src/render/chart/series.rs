//! The windows of `--series`, along simulated time.

use indexmap::IndexMap;
use shared::chart::{Axis, BarChart, Chart, Curve, LineChart, Point};
use shared::experiment::Field;
use shared::number::quantity::{Scale, decimals_for};

use super::runs::name;
use super::{Subject, axis, latency_axis, palette, stack};
use crate::compute::results::Entry;

pub fn chart(title: String, entries: &[&Entry<'_>], subject: &Subject<'_>) -> Chart {
    // The windows of each run and core.
    let mut timelines: IndexMap<_, Vec<&Entry<'_>>> = IndexMap::new();
    for &entry in entries {
        timelines.entry((std::ptr::from_ref(entry.run), entry.measurement.core)).or_default().push(entry);
    }
    let timelines: Vec<_> = timelines.into_values().collect();
    match subject {
        Subject::Stack(latency) if timelines.len() == 1 => {
            let (axis, labels) = window_labels(entries);
            let stacks = entries.iter().map(|entry| stack(entry.measurement));
            let core = entries[0].measurement.core.map(|core| format!(", core {core}")).unwrap_or_default();
            BarChart::vertical(title + &core, axis, labels)
                .panel(latency_axis(latency), stacks)
                .palette(palette())
                .into()
        }
        // Several stacks for each window would hide the course of time, so their totals are lines.
        Subject::Stack(latency) => lines(title, &timelines, &[(0, (*latency).clone())]).into(),
        Subject::Fields(fields) => lines(title, &timelines, fields).into(),
    }
}

/// A panel for each field, with a line for each run and core.
fn lines(title: String, timelines: &[Vec<&Entry<'_>>], fields: &[(usize, Field)]) -> LineChart {
    let has_clock = timelines.iter().all(|timeline| timeline[0].extent.from.time_fs.is_some());
    let has_runs = timelines.iter().any(|timeline| !std::ptr::eq(timeline[0].run, timelines[0][0].run));
    let across = if has_clock { Axis::new("Start of the window", "ns") } else { Axis::new("Window", "") };
    fields.iter().fold(LineChart::over_time(title, across), |chart, &(position, ref field)| {
        let curve = |timeline: &Vec<&Entry<'_>>| {
            let point = |(entry, number): (&&Entry<'_>, u32)| {
                let start = start_ns(entry, timeline[0]).filter(|_| has_clock);
                Point::new(start.unwrap_or(number.into()), entry.measurement.value(position))
            };
            let name = match name(timeline[0], has_runs) {
                name if name.is_empty() && timelines.len() > 1 => "all cores".to_owned(),
                name => name,
            };
            Curve::new(name, timeline.iter().zip(1..).map(point))
        };
        chart.panel(axis(field), timelines.iter().map(curve))
    })
}

/// The axis's name, and a label for each window: its start or, without a clock, its number.
fn window_labels(entries: &[&Entry<'_>]) -> (String, Vec<String>) {
    if let [only] = entries {
        return ("Window".to_owned(), vec![only.extent.to_string()]);
    }
    let starts: Option<Vec<f64>> = entries.iter().map(|entry| start_ns(entry, entries[0])).collect();
    let Some(starts) = starts else {
        return ("Window".to_owned(), (1..=entries.len()).map(|number| number.to_string()).collect());
    };
    let last = starts.last().copied().unwrap_or_default();
    let scale = Scale::fitting(last, "ns");
    let step = scale.apply(last) / (starts.len() - 1) as f64;
    // Of a long series only a few windows get their label, and four digits tell those apart.
    let decimals = decimals_for(step, 2).min(decimals_for(scale.apply(last), 4));
    let labels = starts.iter().map(|&start| format!("{:.decimals$}", scale.apply(start)));
    (format!("Start of the window (simulated {})", scale.unit()), labels.collect())
}

/// WindowCounts from the start of `first`.
fn start_ns(entry: &Entry<'_>, first: &Entry<'_>) -> Option<f64> {
    Some(entry.extent.from.time_ns()? - first.extent.from.time_ns()?)
}
