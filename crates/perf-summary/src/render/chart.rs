//! Threads by module or, in a comparison, the largest changes.

use shared::chart::{Bar, Bars, Direction};

use super::{cell, readable, top_title};
use crate::compare::{Change, Comparison};
use crate::profile::{Name, UNRESOLVED};
use crate::recording::Recording;
use crate::tally::Weight;

pub fn threads(recording: &Recording, top: usize) -> Bars {
    let profile = &recording.profile;
    let bar = |label: String, modules: &[(Name, Weight)]| {
        let part = |(module, weight): &(Name, Weight)| (cell(module).to_string(), profile.percent(*weight));
        Bar { label, parts: modules.iter().map(part).collect() }
    };
    let (title, count, bars): (_, _, Vec<Bar>) = if profile.columns.thread {
        let bars = profile
            .threads
            .iter()
            .take(top)
            .map(|thread| bar(cell(&thread.name).to_string(), &thread.modules));
        ("Threads", profile.threads.len(), bars.collect())
    } else {
        let bars = profile.functions.iter().take(top).map(|((module, function), weight)| {
            bar(
                cell(if function.is_some() { function } else { module }).to_string(),
                &[(module.clone(), *weight)],
            )
        });
        ("Functions", profile.functions.len(), bars.collect())
    };
    Bars {
        title: top_title(&format!("{title} by module"), top, count),
        value_axis: format!("Share of {} (%)", profile.event.as_deref().unwrap_or("all samples")),
        direction: Direction::Rows,
        bars,
    }
}

pub fn changes(comparison: &Comparison, top: usize) -> Bars {
    let (unit, factor) = readable(comparison.total.cost_unit);
    let bar = |change: &Change| {
        let label = match change.function.as_deref() {
            None => cell(&change.module).to_string(),
            Some(UNRESOLVED) => format!("{UNRESOLVED} {}", cell(&change.module)),
            Some(function) => function.to_owned(),
        };
        let kind = if change.significant { "significant" } else { "within noise and drift" };
        Bar { label, parts: vec![(kind.to_owned(), change.difference() * factor)] }
    };
    Bars {
        title: format!("Largest changes; the total changed by {:+.1}%", comparison.total.change_percent),
        value_axis: format!("Change in cost ({unit})"),
        direction: Direction::Rows,
        bars: comparison.changes.iter().take(top).map(bar).collect(),
    }
}
