//! The charts. The latency alone is drawn as its stack; other fields as plain bars or lines.

mod configurations;
mod runs;
mod series;

use shared::base::text::list;
use shared::chart::{Axis, Chart, Palette, Stack};
use shared::experiment::Field;

use super::View;
use crate::compute::latency::UNACCOUNTED;
use crate::compute::measure::Measurement;
use crate::compute::results::Results;
use crate::model::field::LATENCY;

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
    Fields(Vec<(usize, &'a Field)>),
}

pub fn of(View { results, presentation }: View<'_>) -> Chart {
    let shown = results.fields.shown.iter().enumerate();
    let asked: Vec<_> =
        shown.filter(|(_, shown)| shown.is_asked).map(|(at, shown)| (at, &shown.field)).collect();
    let subject = match asked[..] {
        [(_, field)] if field.name == LATENCY => Subject::Stack(field),
        _ => Subject::Fields(asked),
    };
    if presentation.leads_with_summary {
        configurations::chart(results, &subject)
    } else if results.is_series {
        series::chart(results, &subject)
    } else {
        runs::chart(results, &subject)
    }
}

impl Subject<'_> {
    fn title(&self, results: &Results<'_>) -> String {
        let llc = &results.runs[0].data.llc;
        match self {
            Self::Stack(_) if results.runs.iter().chain(results.baseline).all(|run| run.data.llc == *llc) => {
                format!("{llc} uncore latency")
            }
            Self::Stack(_) => "LLC uncore latency".to_owned(),
            Self::Fields(fields) => list(fields.iter().map(|(_, field)| &field.name)),
        }
    }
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
