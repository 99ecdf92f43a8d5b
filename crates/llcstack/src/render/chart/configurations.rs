//! The configurations of an experiment.

use std::collections::HashMap;

use shared::chart::{BarChart, Chart, Curve, LineChart, Point, Stack};
use shared::experiment::{Field, Row};

use super::{Subject, latency_axis, palette};
use crate::compute::latency::{TOTAL, used_parts};
use crate::compute::mean_stack::MeanStack;
use crate::compute::results::Results;

pub fn chart(results: &Results<'_>, subject: &Subject<'_>) -> Chart {
    let (summary, title) = (&results.summary, subject.title(results));
    match subject {
        Subject::Stack(latency) if summary.has_baseline => normalised(&title, results, latency).into(),
        Subject::Stack(latency) => match summary.swept_parameter() {
            Some(parameter) if summary.param_names().len() == 1 => {
                sweep(title, results, latency, &parameter).into()
            }
            Some(_) => summary.chart(&title, &summary.fields),
            None => stacks(title, results, latency).into(),
        },
        Subject::Fields(fields) => {
            let fields: Vec<Field> = fields.iter().map(|&(_, field)| field.clone()).collect();
            if summary.has_baseline {
                summary.normalised(&title, &fields).into()
            } else {
                summary.chart(&title, &fields)
            }
        }
    }
}

/// The paper's figure: stacks by benchmark, as multiples of each one's baseline.
fn normalised(title: &str, results: &Results<'_>, latency: &Field) -> BarChart {
    let configurations: HashMap<_, _> =
        results.experiment.configurations.iter().map(|one| (&one.params, one)).collect();
    let stack = |row: &Row| {
        let configuration = configurations[&row.params];
        let repeats = if row.is_reference { &configuration.baseline } else { &configuration.runs };
        bar(MeanStack::normalised(repeats, &configuration.baseline))
    };
    results.summary.normalised_stacks(title, latency, stack).palette(palette())
}

/// The total and each part, against the one parameter.
fn sweep(title: String, results: &Results<'_>, latency: &Field, parameter: &str) -> LineChart {
    let configurations = results.experiment.configurations.iter();
    let mut stacks: Vec<(f64, Option<MeanStack<'_>>)> = configurations
        .filter_map(|one| Some((one.params.get(parameter)?.parse().ok()?, MeanStack::of(&one.runs))))
        .collect();
    stacks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let totals = stacks.iter().map(|(x, stack)| {
        Point::new(*x, stack.as_ref().map(|stack| stack.total))
            .with_spread(stack.as_ref().and_then(|stack| stack.stddev))
    });
    let part = |name: &str| {
        Curve::new(
            name,
            stacks.iter().map(|(x, stack)| Point::new(*x, stack.as_ref().map(|stack| stack.part(name)))),
        )
    };
    let parts = used_parts(results.entries.iter().flat_map(|entry| &entry.measurement.latency));
    let curves = [Curve::new(TOTAL, totals)].into_iter().chain(parts.into_iter().map(part));
    LineChart::sweep(title, parameter)
        .panel(latency_axis(latency), curves)
        .palette(palette().with_grey(TOTAL))
}

fn stacks(title: String, results: &Results<'_>, latency: &Field) -> BarChart {
    let configurations = &results.experiment.configurations;
    BarChart::horizontal(title, configurations.iter().map(|one| one.params.label()))
        .panel(latency_axis(latency), configurations.iter().map(|one| bar(MeanStack::of(&one.runs))))
        .palette(palette())
}

fn bar(stack: Option<MeanStack<'_>>) -> Stack {
    stack.map(|stack| Stack::of(stack.parts).with_spread(stack.stddev)).unwrap_or_default()
}
