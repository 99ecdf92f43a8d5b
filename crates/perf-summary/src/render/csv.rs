//! One tidy table: each run's rows or callers, each configuration's changes, or the summary.

use std::io::Write;

use anyhow::Result;
use shared::report::ParamColumns;
use shared::table::{Cell, CsvWriter};

use super::{Presentation, cell, mean_samples};
use crate::compare::{ScaledRecording, fields};
use crate::model::Profile;
use crate::study::{Configuration, Study};

const RUN_COLUMNS: [&str; 6] = ["wall_s", "user_s", "system_s", "max_rss_kb", "micros_per_op", "ops_per_sec"];

pub fn write(out: &mut dyn Write, study: &Study<'_>, presentation: &Presentation) -> Result<()> {
    let first = study.configurations.iter().find_map(Configuration::profile);
    match first {
        _ if presentation.summary => presentation.view.of(&study.summary)?.write_csv(out),
        Some(first) if first.callers().is_some() => callers(out, study, presentation.top),
        Some(first) if !study.summary.has_baseline => rows(out, study, first, presentation.top),
        _ => changes(out, study, presentation.top),
    }
}

/// The writer, and the names of the parameters that end each row.
fn begin<'a>(
    out: &'a mut dyn Write,
    study: &Study<'_>,
    columns: &[&[&str]],
) -> Result<(CsvWriter<'a>, ParamColumns)> {
    let params = study.summary.param_columns();
    Ok((params.csv(out, columns.concat())?, params))
}

fn rows(out: &mut dyn Write, study: &Study<'_>, first: &Profile, top: usize) -> Result<()> {
    let columns = ["report", "event", "thread", "module", "function", "samples", "percent"];
    let totals: &[&str] = if first.inclusive.is_some() { &["total_samples", "total_percent"] } else { &[] };
    let kept: &[&str] = if first.whole.is_some() { &["kept_percent"] } else { &[] };
    let (mut csv, params) = begin(out, study, &[&columns, &RUN_COLUMNS, totals, kept])?;
    for configuration in &study.configurations {
        for run in &configuration.runs {
            let (recording, profile) = (run.recording, &run.recording.profile);
            let source = [(&recording.name).into(), recording.sampling.event.as_ref().into()];
            let (facts, figures) = (run_cells(&[*run]), profile.total_figures());
            let last: Vec<Cell> = profile
                .kept_percent()
                .map(Cell::exact)
                .into_iter()
                .chain(params.cells(&configuration.params))
                .collect();
            for (place, weight) in profile.rows().into_iter().take(top) {
                let names = [&place.thread, &place.function.module, &place.function.name].map(cell);
                let own = [profile.samples(weight).into(), Cell::exact(profile.percent(weight))];
                let total = profile.inclusive.as_ref().map(|inclusive| figures(inclusive.rows.get(place)));
                let total = total.map(|(samples, percent)| [samples.into(), Cell::exact(percent)]);
                let cells =
                    source.iter().chain(&names).chain(&own).chain(&facts).chain(total.iter().flatten());
                csv.row_with(|row| cells.chain(&last).for_each(|cell| _ = row.cell(cell)))?;
            }
        }
    }
    csv.flush()
}

fn callers(out: &mut dyn Write, study: &Study<'_>, top: usize) -> Result<()> {
    let (mut csv, params) =
        begin(out, study, &[&["report", "event", "module", "function", "samples", "percent"]])?;
    for configuration in &study.configurations {
        for recording in configuration.recordings() {
            let profile = &recording.profile;
            for (function, weight) in profile.callers().into_iter().flatten().take(top) {
                let cells = [
                    (&recording.name).into(),
                    recording.sampling.event.as_ref().into(),
                    cell(&function.module),
                    cell(&function.name),
                    profile.samples(weight).into(),
                    Cell::exact(profile.percent(weight)),
                ];
                csv.row(cells.into_iter().chain(params.cells(&configuration.params)))?;
            }
        }
    }
    csv.flush()
}

fn changes(out: &mut dyn Write, study: &Study<'_>, top: usize) -> Result<()> {
    let columns = [
        "report",
        "module",
        "function",
        "baseline_samples",
        "samples",
        "cost_unit",
        "baseline_cost",
        "cost",
        "significant",
    ];
    let (mut csv, params) = begin(out, study, &[&columns, &RUN_COLUMNS, &["adjusted_change_percent"]])?;
    for configuration in &study.configurations {
        let Some(comparison) = &configuration.comparison else { continue };
        let facts = run_cells(&comparison.runs);
        for change in comparison.changes.all.iter().take(top) {
            let cells = [
                (&comparison.runs[0].recording.name).into(),
                cell(&change.function.module),
                cell(&change.function.name),
                Cell::exact(change.baseline_samples),
                mean_samples(change.samples, comparison.runs.len()),
                comparison.unit.name().into(),
                Cell::exact(change.baseline_cost),
                Cell::exact(change.cost),
                change.stands_out().to_string().into(),
            ];
            let last = [Cell::exact(change.adjusted.change_percent)]
                .into_iter()
                .chain(params.cells(&configuration.params));
            csv.row(cells.into_iter().chain(facts.clone()).chain(last))?;
        }
    }
    csv.flush()
}

/// Facts about the whole run, repeated on each row. Several runs have no one value for them.
fn run_cells(runs: &[ScaledRecording<'_>]) -> [Cell; RUN_COLUMNS.len()] {
    RUN_COLUMNS.map(|field| {
        match runs.iter().flat_map(|run| fields::values(run, field)).collect::<Vec<_>>()[..] {
            [size] if field == "max_rss_kb" => (size as u64).into(),
            [value] => Cell::exact(value),
            _ => Cell::Missing,
        }
    })
}
