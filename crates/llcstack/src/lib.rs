//! The inside of the `llcstack` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
pub mod config;
mod latency;
mod render;
mod simulation;
mod span;
mod stack;
pub mod stats;

use std::path::Path;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use shared::app::Outcome;
use shared::progress;
use shared::warning::Warnings;

use crate::cli::Options;
use crate::simulation::{Run, Timeline};

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let dirs = options.dirs.iter().chain(&options.baseline);
    options.output.refuse_inputs(dirs.flat_map(|dir| simulation::files(dir)))?;
    if options.list {
        let timelines = sweep(options, warnings, |dir, _| Timeline::read(dir))?;
        render::timelines(options, &timelines, warnings)?;
        return Ok(Outcome::Done);
    }
    let baseline = options.baseline.as_ref().map(|dir| Run::read(dir, options, warnings));
    let baseline = baseline.transpose().context("the baseline")?;
    let runs = sweep(options, warnings, |dir, warnings| Run::read(dir, options, warnings))?;
    render::runs(options, &runs, baseline.as_ref(), warnings)?;
    Ok(Outcome::Done)
}

/// Reads every folder, in parallel, and keeps the order. Among several, a broken one is only a warning.
fn sweep<T: Send>(
    options: &Options,
    warnings: &mut Warnings,
    read: impl Fn(&Path, &mut Warnings) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    if let [dir] = options.dirs.as_slice() {
        return Ok(vec![progress::during("reading", || read(dir, warnings))?]);
    }
    let read_apart = |dir: &Path| {
        let mut warnings = Warnings::default();
        (read(dir, &mut warnings), warnings)
    };
    let results: Vec<_> =
        progress::during("reading", || options.dirs.par_iter().map(|dir| read_apart(dir)).collect());
    let mut usable = Vec::new();
    for (result, own_warnings) in results {
        warnings.append(own_warnings);
        match result {
            Ok(run) => usable.push(run),
            Err(error) => warnings.add("runs left out", format_args!("{error:#}; the run is left out")),
        }
    }
    if usable.is_empty() {
        bail!("none of the {} runs could be read", options.dirs.len());
    }
    Ok(usable)
}
