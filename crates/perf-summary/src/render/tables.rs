//! Tables for people.

use shared::table::{Cell, Table};

use super::{cell, readable, top_title};
use crate::compare::{Change, Comparison, Total};
use crate::profile::Profile;
use crate::recording::Recording;
use crate::tally::Weight;
use crate::timing::TimingLog;

/// A thread's row names this many of its modules.
const MODULES_OF_A_THREAD: usize = 3;

pub fn all(recording: &Recording, comparison: Option<&Comparison>, top: usize) -> Vec<Table> {
    let mut tables = match comparison {
        Some(comparison) => vec![verdict(&recording.name, &comparison.total), changes(comparison, top)],
        None => profile(&recording.profile, top),
    };
    tables.extend(timing(&recording.timing));
    tables.retain(|table| !table.rows.is_empty());
    if comparison.is_none() {
        let Profile { event, total, .. } = &recording.profile;
        let mut heading = recording.name.clone();
        heading.extend(recording.profile.samples(*total).map(|samples| format!(", {samples} samples")));
        heading.extend(event.as_ref().map(|event| format!(", event {event}")));
        tables.insert(0, Table { title: heading, ..Table::default() });
    }
    tables
}

/// A table of the first `top` rows, whose title says if there are more.
fn top_rows(
    title: &str,
    header: &[&str],
    rows: impl Iterator<Item = Vec<Cell>>,
    count: usize,
    top: usize,
) -> Table {
    Table::new(top_title(title, top, count), header.iter().copied()).with_rows(rows.take(top))
}

fn profile(profile: &Profile, top: usize) -> Vec<Table> {
    let row = |weight: Weight, names: &[Cell]| {
        [&[Cell::rounded(profile.percent(weight), 2), profile.samples(weight).into()], names].concat()
    };
    let threads = profile.threads.iter().map(|thread| {
        let share =
            |(module, weight): &(_, Weight)| format!("{} {:.1}%", cell(module), profile.percent(*weight));
        let modules: Vec<String> = thread.modules.iter().take(MODULES_OF_A_THREAD).map(share).collect();
        row(thread.weight, &[cell(&thread.name), profile.columns.module.then(|| modules.join(", ")).into()])
    });
    let modules = profile.modules.iter().map(|(module, weight)| row(*weight, &[cell(module)]));
    let functions = profile
        .named_functions()
        .map(|((module, function), weight)| row(*weight, &[cell(module), cell(function)]));
    vec![
        top_rows(
            "Threads",
            &["percent", "samples", "thread", "largest modules"],
            threads,
            profile.threads.len(),
            top,
        ),
        top_rows("Modules", &["percent", "samples", "module"], modules, profile.modules.len(), top),
        top_rows(
            "Functions",
            &["percent", "samples", "module", "function"],
            functions,
            profile.functions.len(),
            top,
        ),
    ]
}

fn verdict(name: &str, total: &Total) -> Table {
    let (unit, factor) = readable(total.cost_unit);
    let verdict = if total.regression { "Regression" } else { "No regression" };
    let title = format!("{verdict}: {name} against {}", shared::text::list(&total.baselines));
    Table::new(title, ["total cost in", "baseline", "this run", "change (%)", "limit (%)"]).with_rows([vec![
        unit.into(),
        Cell::rounded(total.baseline_cost * factor, 0),
        Cell::rounded(total.cost * factor, 0),
        Cell::change(total.change_percent, 1),
        Cell::change(total.limit_percent, 1),
    ]])
}

fn changes(comparison: &Comparison, top: usize) -> Table {
    let (_, factor) = readable(comparison.total.cost_unit);
    let row = |change: &Change| {
        vec![
            Cell::change(change.difference() * factor, 0),
            Cell::rounded(change.baseline_cost * factor, 0),
            Cell::rounded(change.cost * factor, 0),
            if change.significant { "yes" } else { "no" }.into(),
            cell(&change.module),
            cell(&change.function),
        ]
    };
    let header = ["change", "baseline", "this run", "significant", "module", "function"];
    top_rows("Changes in cost", &header, comparison.changes.iter().map(row), comparison.changes.len(), top)
}

fn timing(log: &TimingLog) -> [Table; 3] {
    let times = log.timings.iter().map(|timing| {
        let seconds = [timing.wall_s, timing.user_s, timing.system_s].map(Cell::exact);
        let ending = [timing.exit_status, timing.signal].map(|number| number.map(u64::from).into());
        seconds
            .into_iter()
            .chain([Cell::rounded(timing.cpu_percent, 0), timing.max_rss_kb.into()])
            .chain(ending)
            .collect()
    });
    let results = log.benchmarks.iter().map(|result| {
        let rates = [
            Cell::exact(result.micros_per_op),
            Cell::rounded(result.ops_per_sec, 0),
            Cell::exact(result.mb_per_sec),
        ];
        [(&result.name).into()]
            .into_iter()
            .chain(rates)
            .chain([result.operations.into(), Cell::exact(result.duration_s)])
            .collect()
    });
    let percentiles = log.benchmarks.iter().flat_map(|result| {
        result.percentiles.iter().map(|point| {
            vec![
                (&result.name).into(),
                (&point.operation).into(),
                Cell::rounded(point.percentile, 2),
                Cell::rounded(point.latency_us, 2),
            ]
        })
    });
    [
        Table::new(
            "Timing",
            ["wall (s)", "user (s)", "system (s)", "CPU (%)", "max RSS (kB)", "exit status", "signal"],
        )
        .with_rows(times),
        Table::new("Benchmarks", ["name", "µs/op", "ops/s", "MB/s", "operations", "duration (s)"])
            .with_rows(results),
        Table::new("Latency", ["name", "operation", "percentile", "latency (µs)"]).with_rows(percentiles),
    ]
    .map(Table::without_empty_columns)
}
