//! One tidy table: the profile's rows or, in a comparison, the changes.

use std::io::Write;

use anyhow::Result;
use shared::table::{Cell, CsvWriter};

use super::cell;
use crate::compare::{Comparison, CostUnit};
use crate::recording::Recording;

const RUN_COLUMNS: [&str; 6] = ["wall_s", "user_s", "system_s", "max_rss_kb", "micros_per_op", "ops_per_sec"];

/// Facts about the whole run, repeated on each row. A file of several runs has no one value for them.
fn run_cells(recording: &Recording) -> [Cell; 6] {
    fn only<T>(items: &[T]) -> Option<&T> {
        items.first().filter(|_| items.len() == 1)
    }
    let (timing, benchmark) = (only(&recording.timing.timings), only(&recording.timing.benchmarks));
    [
        Cell::exact(timing.and_then(|timing| timing.wall_s)),
        Cell::exact(timing.and_then(|timing| timing.user_s)),
        Cell::exact(timing.and_then(|timing| timing.system_s)),
        timing.and_then(|timing| timing.max_rss_kb).into(),
        Cell::exact(benchmark.map(|benchmark| benchmark.micros_per_op)),
        Cell::exact(benchmark.and_then(|benchmark| benchmark.ops_per_sec)),
    ]
}

pub fn profile(out: &mut dyn Write, recording: &Recording, top: usize) -> Result<()> {
    let header = ["report", "event", "thread", "module", "function", "samples", "percent"];
    let mut csv = CsvWriter::new(out, header.iter().chain(&RUN_COLUMNS))?;
    let (profile, run) = (&recording.profile, run_cells(recording));
    for (names, weight) in profile.rows.iter().take(top) {
        let source = [(&recording.name).into(), profile.event.as_ref().into()];
        let numbers = [profile.samples(*weight).into(), Cell::exact(profile.percent(*weight))];
        csv.row(source.into_iter().chain(names.iter().map(cell)).chain(numbers).chain(run.clone()))?;
    }
    csv.flush()
}

pub fn changes(
    out: &mut dyn Write,
    recording: &Recording,
    comparison: &Comparison,
    top: usize,
) -> Result<()> {
    let header = [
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
    let mut csv = CsvWriter::new(out, header.iter().chain(&RUN_COLUMNS))?;
    let unit = if comparison.total.cost_unit == CostUnit::Samples { "samples" } else { "samples_per_op" };
    let run = run_cells(recording);
    for change in comparison.changes.iter().take(top) {
        let cells = [
            (&recording.name).into(),
            cell(&change.module),
            cell(&change.function),
            Cell::exact(change.baseline_samples),
            change.samples.into(),
            unit.into(),
            Cell::exact(change.baseline_cost),
            Cell::exact(change.cost),
            change.significant.to_string().into(),
        ];
        csv.row(cells.into_iter().chain(run.clone()))?;
    }
    csv.flush()
}
