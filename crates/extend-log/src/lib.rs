//! The inside of the `extend-log` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
pub mod load;
pub mod log;
mod measure;
pub mod mpstat;
mod render;
mod spool;
pub mod template;

use std::path::Path;

use anyhow::{Context, Result, bail};
use shared::app::Outcome;
use shared::input::Input;
use shared::progress;
use shared::warning::Warnings;

use crate::cli::Options;
use crate::log::Configuration;
use crate::measure::{Measurement, Measurer};
use crate::spool::Spool;

/// A configuration of the log, with the load measured for it.
struct Experiment {
    configuration: Configuration,
    measurement: Measurement,
}

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    options.output.refuse_inputs([&options.log])?;
    let mut spool = options.join.then(Spool::new).transpose()?;
    let experiments = progress::during("reading", || read(options, spool.as_mut(), warnings))?;
    options.output.refuse_inputs(experiments.iter().filter_map(|e| e.measurement.file.as_ref()))?;
    if experiments.iter().all(|experiment| experiment.measurement.loads.is_empty()) {
        bail!("{}: no record of the log has a usable mpstat file here", options.mpstat.folder.display());
    }
    render::write(options, &experiments, spool, warnings)?;
    Ok(Outcome::Done)
}

fn read(
    options: &Options,
    mut spool: Option<&mut Spool>,
    warnings: &mut Warnings,
) -> Result<Vec<Experiment>> {
    let folder = &options.mpstat.folder;
    if !folder.metadata().with_context(|| folder.display().to_string())?.is_dir() {
        bail!("{}: not a folder; INDIR is the folder that holds the mpstat files", folder.display());
    }
    let mut measurer = Measurer::new(options.mpstat.clone());
    let configurations = log::scan(
        &mut open_log(&options.log)?,
        &options.template,
        &options.skipped_names,
        warnings,
        |file_names| measurer.start(file_names),
        |record, configuration| spool.as_mut().map_or(Ok(()), |spool| spool.push(record, configuration)),
    )?;
    let measured = configurations.into_iter().zip(measurer.finish(warnings));
    Ok(measured.map(|(configuration, measurement)| Experiment { configuration, measurement }).collect())
}

fn open_log(path: &Path) -> Result<Input<'static>> {
    // The original asks for no dot before "xz", so `log.txz` is compressed too.
    if path.to_string_lossy().ends_with("xz") { Input::open_xz(path) } else { Input::open(path) }
}
