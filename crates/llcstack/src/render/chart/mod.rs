//! The charts. The latency alone is drawn as its stack; other fields as plain bars or lines.

mod runs;
mod series;

use anyhow::{Result, bail};
use shared::chart::{Axis, Chart, Palette, Stack};
use shared::experiment::{Field, Params};
use shared::report::{Parts, Side};

use super::Measurements;
use crate::compute::latency::UNACCOUNTED;
use crate::compute::measure::Measurement;
use crate::compute::results::{Entry, Results};
use crate::compute::summary::over_all_cores;
use crate::model::field::{LATENCY, TIME};

/// The usual components, from the foot of a stack up. Each keeps its colour from figure to figure.
const COMPONENTS: [&str; Palette::SIZE] = [
    "dram-device",
    "dram-bus",
    "dram-queue",
    "td-access",
    "noc-base",
    "noc-queue",
    "remote-cache-fwd",
    "remote-cache-inv",
    "remote-cache-wb",
    "inv-imbalance",
    "pending-hit",
    "nuca-tags",
];

/// What a chart is of.
enum Subject<'a> {
    Stack(&'a Field),
    /// Each with its position among the values of a measurement.
    Fields(&'a [(usize, Field)]),
}

pub fn of(measurements: Measurements<'_>) -> Result<Chart> {
    let Measurements { results, presentation } = measurements;
    if presentation.leads_with_summary {
        return of_summary(measurements);
    }
    let is_drawn = |entry: &&Entry<'_>| !presentation.lists_cores || entry.measurement.core.is_some();
    let is_among_runs = results.runs.iter().any(|run| results.is_reference(run));
    let baseline = results.baseline.iter().filter(|_| !is_among_runs);
    let baseline: Vec<Entry<'_>> = baseline.flat_map(|run| Entry::all(run, &[])).collect();
    let entries: Vec<&Entry<'_>> = baseline.iter().chain(&results.entries).filter(is_drawn).collect();
    if entries.is_empty() {
        bail!("no run has the cores that --cores names, so there is nothing to draw");
    }
    let has_cores = entries.iter().any(|entry| entry.measurement.core.is_some());
    // Beside single cores, the sum is a bar or a curve with a label of its own.
    let field = |at: usize| match has_cores {
        true => results.fields.shown[at].field.clone(),
        false => over_all_cores(results.fields, at, entries.iter().map(|entry| entry.run)),
    };
    let asked = (0..results.fields.shown.len()).filter(|&at| results.fields.shown[at].is_asked);
    let fields: Vec<(usize, Field)> = asked.map(|at| (at, field(at))).collect();
    let title = title(results, fields.iter().map(|(_, field)| field));
    let subject = match &fields[..] {
        [(_, field)] if field.name == LATENCY => Subject::Stack(field),
        _ => Subject::Fields(&fields),
    };
    Ok(match results.is_series {
        true => series::chart(title, &entries, &subject),
        false => runs::chart(title, &entries, &subject, results.fields.position(TIME)),
    })
}

fn of_summary(measurements: Measurements<'_>) -> Result<Chart> {
    let results = measurements.results;
    let stacks = results.split.stacks(&results.experiment);
    let of = |params: &Params, side| stacks[params][usize::from(side == Side::Baseline)].clone();
    let mut shown = measurements.summary(true)?;
    shown.title = title(results, shown.fields.iter().copied());
    if matches!(shown.fields[..], [field] if field.name == LATENCY) {
        shown.parts = Some(Parts { field: LATENCY, palette: palette(), of: &of });
    }
    shown.chart()
}

/// Only the latency needs a title. The axes of other fields say all.
fn title<'a>(results: &Results<'_>, mut fields: impl Iterator<Item = &'a Field>) -> String {
    let llc = &results.runs[0].data.llc;
    let is_one_level = results.runs.iter().chain(results.baseline).all(|run| run.data.llc == *llc);
    match fields.all(|field| field.name == LATENCY) {
        true => format!("{} uncore latency", if is_one_level { llc } else { "LLC" }),
        false => String::new(),
    }
}

fn axis(field: &Field) -> Axis {
    Axis::new(field.scoped(&field.name), &field.unit)
}

fn palette() -> Palette {
    Palette::of(COMPONENTS).with_grey(UNACCOUNTED)
}

fn latency_axis(latency: &Field) -> Axis {
    Axis::new("Latency per request", &latency.unit)
}

fn stack(measurement: &Measurement) -> Stack {
    let names = measurement.latency.iter().flat_map(|latency| latency.part_names());
    Stack::of(names.filter_map(|name| Some((name, measurement.part(name)?))))
}
