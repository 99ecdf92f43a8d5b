//! The inside of the `perf-summary` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
mod compare;
mod live;
pub mod model;
pub mod read;
mod render;
mod study;

use anyhow::Result;
use shared::base::progress;
use shared::base::{Outcome, Warnings};
use shared::experiment::{Incomplete, Run, read_all};

use crate::cli::{Options, Side};
use crate::model::Recording;
use crate::study::Study;

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    options.destination.output.refuse_inputs(options.runs.paths().chain(options.baseline.paths()))?;
    options.measurement.iter().try_for_each(|live| live.plan.check(&options.destination.output))?;
    let (mut runs, mut baseline) = progress::during("reading", || read_sides(options, warnings))?;
    if let Some(measurement) = &options.measurement {
        let readings = [&options.runs.reading, &options.baseline.reading];
        let [new, old] = measurement.run(readings, &options.method, warnings)?;
        runs.extend(new);
        baseline.extend(old);
    }
    let study = Study::new(&runs, &baseline, &options.method, warnings)?;
    render::write(&study, &options.presentation, &options.destination, warnings)
}

type Runs = Vec<Run<Recording>>;

/// The new runs and the baseline's. If they chose different events of several, all are read again with one.
fn read_sides(options: &Options, warnings: &mut Warnings) -> Result<(Runs, Runs)> {
    let incomplete = Incomplete::under_gate(options.method.rules.is_enforced);
    let read = |event: Option<&str>, warnings: &mut Warnings| {
        let mut read = |side: &Side| {
            read_all(&side.runs, incomplete, warnings, |run, warnings| {
                read::recording(&side.files(run), side.reading.request(event), &side.reading.view, warnings)
            })
        };
        anyhow::Ok((read(&options.runs)?, read(&options.baseline)?))
    };
    let earlier_warnings = warnings.clone();
    let sides = read(options.event.as_deref(), warnings)?;
    let all = || sides.0.iter().chain(&sides.1);
    let can_read_again = || all().all(|run| run.path.is_file() || run.path.is_dir());
    let common = read::common_event(&all().map(|run| &run.data).collect::<Vec<_>>());
    let Some(event) = common.filter(|_| options.event.is_none() && can_read_again()) else {
        return Ok(sides);
    };
    drop(sides);
    *warnings = earlier_warnings;
    let message = format_args!("showing {event}, which all runs have; choose another event with --event");
    warnings.add("profiles with several events", message);
    read(Some(&event), warnings)
}
