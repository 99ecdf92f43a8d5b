//! The output formats.

mod chart;
mod csv;
mod json;
mod original;
mod tables;
mod timeline;

use std::collections::BTreeSet;

use anyhow::Result;
use shared::app::Format;
use shared::table::{self, Cell, Style};
use shared::warning::Warnings;

pub use self::timeline::write as timelines;
use crate::cli::{Options, Unit};
use crate::latency::{FS_PER_NS, Latency, UNACCOUNTED};
use crate::simulation::Run;
use crate::stack::Window;

/// Everything that is to be shown.
#[derive(Clone, Copy)]
struct Results<'a> {
    runs: &'a [Run],
    baseline: Option<&'a Run>,
    unit: Unit,
    is_series: bool,
}

/// One stack: a window of a run, on one core or on all.
struct Entry<'a> {
    run: &'a Run,
    window: &'a Window,
    core: Option<usize>,
    latency: Latency<'a>,
}

pub fn runs(options: &Options, runs: &[Run], baseline: Option<&Run>, warnings: &Warnings) -> Result<()> {
    let results = Results { runs, baseline, unit: options.unit, is_series: options.series };
    let plain = options.output.plain_style();
    options.output.write(warnings, |out| match options.format {
        None => original::write(out, runs, options.dirs.len() > 1),
        Some(Format::Table) => table::write(out, &tables::all(results), plain),
        Some(Format::Markdown) => table::write(out, &tables::all(results), Style::Markdown),
        Some(Format::Csv) => csv::write(out, results),
        Some(Format::Json) => json::write(out, results, warnings),
        Some(Format::Svg) => chart::bars(results).write(out),
    })
}

impl<'a> Results<'a> {
    fn entries(self) -> impl Iterator<Item = Entry<'a>> {
        self.runs.iter().flat_map(entries)
    }

    /// The baseline's latency on the same core, or on all.
    fn baseline(self, core: Option<usize>) -> Option<Latency<'a>> {
        let run = self.baseline?;
        // A core that the baseline lacks made no requests there, and has no frequency either.
        let known = core.is_none_or(|core| run.shown_cores.binary_search(&core).is_ok());
        known.then(|| Latency::new(run, &run.windows[0], core))
    }
}

/// For each window, all cores together and then each shown core.
fn entries(run: &Run) -> impl Iterator<Item = Entry<'_>> {
    run.windows.iter().flat_map(move |window| {
        let cores = [None].into_iter().chain(run.shown_cores.iter().copied().map(Some));
        cores.map(move |core| Entry { run, window, core, latency: Latency::new(run, window, core) })
    })
}

/// Every component that took time somewhere, then the remainder if there is one.
fn part_names<'a>(entries: &[Entry<'a>]) -> Vec<&'a str> {
    let components: BTreeSet<&str> =
        entries.iter().flat_map(|entry| entry.latency.components.keys().copied()).collect();
    let has_remainder = entries.iter().any(|entry| entry.latency.unaccounted.is_some_and(|rest| rest != 0.0));
    components.into_iter().chain(has_remainder.then_some(UNACCOUNTED)).collect()
}

fn core_cell(core: Option<usize>) -> Cell {
    core.map_or("all".into(), Cell::from)
}

fn nanoseconds(femtoseconds: Option<u64>) -> Option<f64> {
    femtoseconds.map(|fs| fs as f64 / FS_PER_NS)
}
