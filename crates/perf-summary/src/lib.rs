//! The inside of the `perf-summary` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
mod compare;
pub mod model;
pub mod read;
mod render;
mod study;

use anyhow::Result;
use shared::base::progress;
use shared::base::{Outcome, Warnings};
use shared::experiment::{Incomplete, read_all};

use crate::cli::{Options, Side};
use crate::read::Request;
use crate::study::Study;

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    options.destination.output.refuse_inputs(options.runs.paths().chain(options.baseline.paths()))?;
    let incomplete = Incomplete::under_gate(options.method.rules.is_enforced);
    let mut read = |side: &Side| {
        let request = Request { event: options.event.as_deref(), detail: side.detail };
        read_all(&side.runs, incomplete, warnings, |run, warnings| {
            read::recording(&side.files(run), request, &side.view, warnings)
        })
    };
    let (runs, baseline) =
        progress::during("reading", || anyhow::Ok((read(&options.runs)?, read(&options.baseline)?)))?;
    let study = Study::new(&runs, &baseline, &options.method, warnings)?;
    render::write(&study, &options.presentation, &options.destination, warnings)
}
