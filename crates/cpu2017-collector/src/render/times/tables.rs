//! Tables of times and scores. With a baseline the speed-ups lead, and each side's times follow.

use anyhow::Result;
use shared::number::statistics::Shift;
use shared::table::{Cell, Page, Table};

use crate::collect::Extras;
use crate::model::status::Status;
use crate::model::timing::{Iteration, TimedRun, Timing};
use crate::render::runs::RunEntry;
use crate::render::{Column, table};
use crate::times::Times;
use crate::times::compare::Comparison;
use crate::times::score::{Score, Scored};

pub fn write(page: &mut Page<'_>, Times { own, comparison, .. }: &Times, extras: Extras) -> Result<()> {
    let Some(comparison) = comparison else { return side(page, "", own, extras) };
    page.table(&speedups(own, comparison, extras))?;
    page.table(&suite_speedups(own, comparison, extras))?;
    if own
        .run
        .timings
        .iter()
        .any(|timing| comparison.speedup(&timing.workload).speed.shift() == Some(Shift::WithinNoise))
    {
        page.paragraph("~ means that the iterations scatter too much to show a difference.")?;
    }
    page.folded("Times and scores of each side", |page| {
        side(page, "Run: ", own, extras)?;
        side(page, "Baseline: ", &comparison.baseline, extras)
    })
}

fn side(page: &mut Page<'_>, role: &str, scored: &Scored, extras: Extras) -> Result<()> {
    page.table(&timings(role, &scored.run, extras))?;
    if !scored.run.id.experiment.size.has_ratios() {
        return page.paragraph("Only reference runs have ratios and a score.");
    }
    if !scored.scores.is_empty() {
        page.table(&table("", &scored.scores, score_columns).without_blank_columns())?;
    }
    for Score { suite, missing, .. } in scored.scores.iter().filter(|score| !score.missing.is_empty()) {
        page.paragraph(&format!("{} has no score without {}.", suite.class, missing.join(", ")))?;
    }
    Ok(())
}

fn timings(role: &str, run: &TimedRun, extras: Extras) -> Table {
    let entry = RunEntry::from(run.listed());
    let title = format!("{role}{} {} {}, from {}", entry.label, entry.tune, entry.size, entry.file_names());
    let has_ratios = run.id.experiment.size.has_ratios();
    let has_repeats = run.timings.iter().any(|timing| timing.iterations.len() > 1);
    table(title, &run.timings, |timing| {
        [
            ("name", true, (&timing.workload.name).into()),
            ("class", extras.classes, timing.workload.class().into()),
            ("status", true, timing.status.map(Status::name).into()),
            ("copies", true, timing.copies.into()),
            ("seconds", true, figure(timing, timing.seconds())),
            ("ratio", has_ratios, figure(timing, timing.ratio())),
            ("instructions", extras.instructions, timing.instructions.into()),
            ("spread", has_repeats, percent(timing.spread_percent())),
            ("iterations", has_repeats, iterations(timing)),
        ]
    })
}

/// Shows no more places than the source has.
fn figure(timing: &Timing, value: Option<f64>) -> Cell {
    value
        .and_then(|value| timing.source.places_of(value))
        .map_or(Cell::legible(value, 2), |places| Cell::rounded(value, places))
}

/// The seconds of each, or how it failed.
fn iterations(timing: &Timing) -> Cell {
    let text = |iteration: &Iteration| match iteration.status {
        Status::Ok => figure(timing, iteration.seconds).to_string(),
        failure => failure.name().to_owned(),
    };
    timing.iterations.iter().map(text).collect::<Vec<_>>().join(" / ").into()
}

pub fn score_columns(score: &Score) -> [Column; 3] {
    let places = score.value.and_then(|value| score.source.places_of(value));
    let note = match (score.is_valid(), score.is_estimate()) {
        (Some(false), _) => "not valid".into(),
        (_, true) if places.is_none() => "estimate".into(),
        _ => Cell::Blank,
    };
    [
        ("suite", true, score.suite.class.into()),
        (
            "score",
            true,
            Cell::rounded(score.value, places.unwrap_or(if score.is_estimate() { 2 } else { 6 })),
        ),
        ("note", true, note),
    ]
}

fn speedups(own: &Scored, comparison: &Comparison, extras: Extras) -> Table {
    let baseline = |timing: &Timing| comparison.baseline.run.timing(&timing.workload);
    let has_ratios = |run: &TimedRun| run.timings.iter().any(|timing| timing.ratio().is_some());
    let (unit, value): (_, fn(&Timing) -> Option<f64>) =
        if has_ratios(&own.run) && has_ratios(&comparison.baseline.run) {
            ("ratio", Timing::ratio)
        } else {
            ("seconds", Timing::seconds)
        };
    let title = speedup_title(&own.run, &comparison.baseline.run);
    let table = table(title, &own.run.timings, |timing| {
        let change = comparison.speedup(&timing.workload);
        let spreads =
            [baseline(timing), Some(timing)].into_iter().flatten().filter_map(Timing::spread_percent);
        [
            ("name", true, (&timing.workload.name).into()),
            ("baseline", true, baseline(timing).map_or(Cell::Missing, |old| figure(old, value(old)))),
            (unit, true, figure(timing, value(timing))),
            ("speedup", true, Cell::rounded(change.factor, 3)),
            ("spread", true, spreads.reduce(f64::max).map_or(Cell::Blank, |wider| percent(Some(wider)))),
            ("verdict", true, change.speed.shift().map_or(Cell::Blank, verdict)),
            ("instructions", extras.instructions, signed_percent(change.instructions.percent)),
        ]
    });
    table.without_blank_columns()
}

/// Names the runs by their labels or, if those are alike, by their files.
pub fn speedup_title(own: &TimedRun, baseline: &TimedRun) -> String {
    let (own, baseline) = (RunEntry::from(own.listed()), RunEntry::from(baseline.listed()));
    let name = |run: &RunEntry| match run.files.first() {
        Some(file) if own.label == baseline.label => file.clone(),
        _ => run.label.clone(),
    };
    format!("Speed-up of {} over {}", name(&own), name(&baseline))
}

fn suite_speedups(own: &Scored, comparison: &Comparison, extras: Extras) -> Table {
    table("", &own.scores, |score| {
        let change = comparison.suite_speedup(score.suite);
        [
            ("suite", true, score.suite.class.into()),
            ("geomean speedup", true, Cell::rounded(change.factor, 3)),
            ("workloads", true, format!("{} of {}", change.compared, score.suite.names().count()).into()),
            ("instructions", extras.instructions, signed_percent(change.instructions.percent)),
        ]
    })
}

fn verdict(verdict: Shift) -> Cell {
    match verdict {
        Shift::Higher => "faster",
        Shift::Lower => "slower",
        _ => "~",
    }
    .into()
}

fn percent(value: Option<f64>) -> Cell {
    value.map(Cell::Percent).into()
}

fn signed_percent(value: Option<f64>) -> Cell {
    value.map(|percent| Cell::Estimate { percent, interval: None, is_noise: false }).into()
}
