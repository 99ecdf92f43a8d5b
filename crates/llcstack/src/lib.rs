//! The inside of the `llcstack` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
mod compute;
mod model;
pub mod read;
mod render;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail};
use shared::base::progress;
use shared::base::{Outcome, UsageError, Warnings};
use shared::experiment::{Incomplete, Run, read_all};

use crate::cli::{MeasureOptions, Options, Task};
use crate::compute::measure::{MAX_VALUES, Measured};
use crate::compute::results::Results;
use crate::model::cores::Cores;
use crate::read::repeats;
use crate::render::{Counters, Measurements, Timelines};

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let Options { runs, baseline, task, destination } = options;
    destination.output.refuse_inputs(runs.iter().chain(baseline).flat_map(|run| read::files(&run.path)))?;
    match task {
        Task::ListSnapshots => {
            let timelines = read_runs(runs, warnings, |run, warnings| read::timeline(&run.path, warnings))?;
            destination.write(&mut Timelines(&timelines), warnings)
        }
        Task::ListCounters => {
            let catalogs = read_runs(runs, warnings, |run, _| read::catalog(&run.path))?;
            let names = catalogs.iter().flat_map(|run| run.data.iter().map(|(_, name)| name));
            destination.write(&mut Counters(names.collect()), warnings)
        }
        Task::Measure(measuring) => measure(options, measuring, warnings),
    }
}

fn measure(options: &Options, measuring: &MeasureOptions, warnings: &mut Warnings) -> Result<Outcome> {
    let MeasureOptions { query, fields, cores, baseline_cores, outline, filter, presentation } = measuring;
    // A baseline that is among the runs has all their parameters for its metrics.
    let params: HashMap<_, _> = options.runs.iter().map(|run| (&run.path, &run.params)).collect();
    // A comparison holds several numbers for each value.
    let (size, weight) = (AtomicUsize::new(0), if options.baseline.is_empty() { 1 } else { 3 });
    let mut side = |runs, cores: &Cores| {
        read_runs(runs, warnings, |run, warnings| {
            let simulation = read::simulation(&run.path, query, warnings)?;
            let own = weight * Measured::size(&simulation, fields, cores);
            if size.fetch_add(own, Ordering::Relaxed) + own > MAX_VALUES {
                // Unlike other errors, this kind ends the job instead of leaving one run out.
                bail!(UsageError(format!(
                    "the windows and cores to show make more than the limit of {MAX_VALUES} values; \
                     choose fewer with --cores, as in --cores none, or with --partial"
                )));
            }
            let further = params.get(&run.path).into_iter().flat_map(|params| params.iter());
            let params = run.params.iter().chain(further).collect();
            Ok(Measured::new(&run.name(), &params, simulation, fields, cores, warnings))
        })
    };
    let mut baseline = side(&options.baseline, baseline_cores).context("the baseline")?;
    let mut runs = side(&options.runs, cores)?;
    repeats::check_baseline(&baseline, |run| run.fingerprint)?;
    repeats::tell_apart(&mut runs, |run| run.fingerprint)?;
    let filter = filter.keep_runs(&mut runs, &mut baseline)?;
    if let Some(name) = unknown_name(&runs, &baseline) {
        // A mistyped name is one error, not a warning for every run as well.
        *warnings = Warnings::default();
        return Err(fields.unknown(name, &read::catalog(&runs[0].path)?));
    }
    let results = Results::new(fields, &runs, &baseline, *outline, filter, warnings)?;
    options.destination.write(&mut Measurements { results: &results, presentation }, warnings)
}

fn read_runs<T: Send>(
    runs: &[Run<()>],
    warnings: &mut Warnings,
    read: impl Fn(&Run<()>, &mut Warnings) -> Result<T> + Sync,
) -> Result<Vec<Run<T>>> {
    progress::during("reading", || read_all(runs, Incomplete::Warn, warnings, read))
}

/// A name that was taken for a counter's, and that no run has.
fn unknown_name<'a>(runs: &'a [Run<Measured>], baseline: &[Run<Measured>]) -> Option<&'a String> {
    let no_run_has =
        |name: &&String| runs.iter().chain(baseline).all(|run| run.data.missing_counters.contains(name));
    runs[0].data.missing_counters.iter().find(no_run_has)
}
