//! The windows of `--series`, along simulated time.

use shared::chart::{Axis, BarChart, Chart, Curve, LineChart, Point};
use shared::experiment::Field;
use shared::number::quantity::{Scale, decimals_for};

use super::runs::name;
use super::{Subject, latency_axis, palette, stack};
use crate::compute::results::{Entry, Results};

pub fn chart(results: &Results<'_>, subject: &Subject<'_>) -> Chart {
    let title = subject.title(results);
    match subject {
        Subject::Stack(latency) if results.runs.len() == 1 && !results.has_cores() => {
            let (axis, labels) = window_labels(&results.entries);
            let stacks = results.entries.iter().map(|entry| stack(entry.measurement));
            BarChart::vertical(title, axis, labels)
                .panel(latency_axis(latency), stacks)
                .palette(palette())
                .into()
        }
        // Several stacks for each window would hide the course of time, so their totals are lines.
        Subject::Stack(latency) => lines(title, results, &[(0, latency)]).into(),
        Subject::Fields(fields) => lines(title, results, fields).into(),
    }
}

/// A panel for each field, with a line for each run and core.
fn lines(title: String, results: &Results<'_>, fields: &[(usize, &Field)]) -> LineChart {
    let mut timelines: Vec<Vec<&Entry<'_>>> = Vec::new();
    for run in results.entries.chunk_by(|a, b| std::ptr::eq(a.run, b.run)) {
        let stride = 1 + run[0].run.data.windows[0].cores.len();
        timelines.extend((0..stride).map(|first| run.iter().skip(first).step_by(stride).collect()));
    }
    let has_clock = results.entries.iter().all(|entry| entry.extent.from.time_fs.is_some());
    let axis = if has_clock { Axis::new("Start of the window", "ns") } else { Axis::new("Window", "") };
    fields.iter().fold(LineChart::over_time(title, axis), |chart, &(position, field)| {
        let curve = |timeline: &Vec<&Entry<'_>>| {
            let point = |(entry, number): (&&Entry<'_>, u32)| {
                let start = start_ns(entry, timeline[0]).filter(|_| has_clock);
                Point::new(start.unwrap_or(number.into()), entry.measurement.value(position))
            };
            let name = match name(timeline[0], results.runs.len() > 1) {
                name if name.is_empty() && timelines.len() > 1 => "all cores".to_owned(),
                name => name,
            };
            Curve::new(name, timeline.iter().zip(1..).map(point))
        };
        chart.panel(Axis::new(&field.name, &field.unit), timelines.iter().map(curve))
    })
}

/// The axis's name, and a label for each window: its start or, without a clock, its number.
fn window_labels(entries: &[Entry<'_>]) -> (String, Vec<String>) {
    if let [only] = entries {
        return ("Window".to_owned(), vec![only.extent.to_string()]);
    }
    let starts: Option<Vec<f64>> = entries.iter().map(|entry| start_ns(entry, &entries[0])).collect();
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
