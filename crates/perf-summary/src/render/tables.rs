//! Profiles as tables for people.

use anyhow::Result;
use shared::base::text::list;
use shared::table::{Cell, Page, Table};

use super::{Presentation, cell, kept_part, top_title};
use crate::model::{Function, Profile, TimingLog, Weight};
use crate::study::{Configuration, Study};

/// A thread's row names this many of its modules.
const MODULES_OF_A_THREAD: usize = 3;

pub fn write(page: &mut Page<'_>, study: &Study<'_>, presentation: &Presentation) -> Result<()> {
    let has_summary = presentation.summary
        || study.configurations.iter().any(|one| one.runs.len() > 1 || !one.params.is_empty());
    let mut tables = if has_summary { presentation.view.of(&study.summary)?.tables()? } else { Vec::new() };
    for configuration in study.configurations.iter().filter(|_| !presentation.summary) {
        let Some(profile) = configuration.profile() else { continue };
        tables.push(Table { title: heading(configuration, profile), ..Table::default() });
        let mut own = vec![threads(profile, presentation.top), modules(profile, presentation.top)];
        own.push(functions(profile, presentation.top));
        own.extend(callers(profile, presentation.top));
        if !has_summary {
            own.extend(configuration.recordings().flat_map(|recording| timing(&recording.timing)));
        }
        tables.extend(own.into_iter().filter(|table| !table.rows.is_empty()));
    }
    page.tables(&tables)
}

fn heading(configuration: &Configuration<'_>, profile: &Profile) -> String {
    let name = match (&configuration.runs[..], configuration.params.is_empty()) {
        ([only], true) => only.recording.name.clone(),
        (_, true) => list(configuration.recordings().map(|recording| &recording.name)),
        (_, false) => configuration.params.to_string(),
    };
    let samples = profile.samples(profile.total).map(|samples| format!("{samples} samples"));
    let event = configuration.event().map(|event| format!("event {event}"));
    [Some(name), samples, event, kept_part(profile)].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// A table of the first `top` items, whose title says if there are more.
pub fn top_rows<T>(
    title: &str,
    header: &[&str],
    items: &[T],
    top: usize,
    row: impl Fn(&T) -> Vec<Cell>,
) -> Table {
    let table = Table::new(top_title(title, top, items.len()), header.iter().copied());
    table.with_rows(items.iter().take(top).map(row)).without_empty_columns()
}

fn amounts(profile: &Profile, weight: Weight) -> [Cell; 2] {
    [Cell::rounded(profile.percent(weight), 2), profile.samples(weight).into()]
}

fn names(function: &Function) -> [Cell; 2] {
    [cell(&function.module), cell(&function.name)]
}

fn threads(profile: &Profile, top: usize) -> Table {
    top_rows(
        "Threads",
        &["percent", "samples", "thread", "largest modules"],
        &profile.threads(),
        top,
        |thread| {
            let share =
                |(module, weight): &(_, Weight)| format!("{} {:.1}%", cell(module), profile.percent(*weight));
            let modules: Vec<String> = thread.modules.iter().take(MODULES_OF_A_THREAD).map(share).collect();
            let names = [cell(&thread.name), profile.columns.module.then(|| modules.join(", ")).into()];
            [amounts(profile, thread.weight), names].concat()
        },
    )
}

fn modules(profile: &Profile, top: usize) -> Table {
    top_rows("Modules", &["percent", "samples", "module"], &profile.modules(), top, |(module, weight)| {
        [&amounts(profile, *weight)[..], &[cell(module)]].concat()
    })
}

pub fn functions(profile: &Profile, top: usize) -> Table {
    let functions = profile.functions();
    let Some(inclusive) = &profile.inclusive else {
        return top_rows(
            "Functions",
            &["percent", "samples", "module", "function"],
            &functions,
            top,
            |(function, weight)| [amounts(profile, *weight), names(function)].concat(),
        );
    };
    let (header, figures) = (["total %", "own %", "module", "function"], profile.total_figures());
    top_rows("Functions with their callees", &header, &functions, top, |&(function, weight)| {
        let percents = [figures(inclusive.functions.get(function)).1, Some(profile.percent(weight))];
        [percents.map(|percent| Cell::rounded(percent, 2)), names(function)].concat()
    })
}

pub fn callers(profile: &Profile, top: usize) -> Option<Table> {
    let header = ["percent", "samples", "module", "caller"];
    Some(top_rows("Callers", &header, &profile.callers()?, top, |(function, weight)| {
        [amounts(profile, *weight), names(function)].concat()
    }))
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
