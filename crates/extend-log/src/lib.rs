//! The inside of the `extend-log` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
pub mod compute;
pub mod model;
pub mod read;
mod records;
mod render;
mod results;

use std::path::PathBuf;

use anyhow::{Result, bail};
use shared::base::progress;
use shared::base::{Outcome, Warnings};
use shared::report::{Destination, Format};

use crate::compute::join::ClashingKeys;
use crate::compute::window;
use crate::model::sweep::{Entry, Sweep};
use crate::read::source::Source;
use crate::read::spool::Spool;
use crate::records::Records;
use crate::results::Results;

pub struct Options {
    log: PathBuf,
    log_request: read::log::Request,
    recording_request: read::recording::Request,
    join: bool,
    record_name: String,
    fields: Vec<String>,
    destination: Destination<render::Layout>,
}

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let Destination { format, output, .. } = &options.destination;
    output.refuse_inputs([&options.log])?;
    if !(options.fields.is_empty() || format.is_table() || *format == Format::Svg) {
        let message = "--fields chooses what tables and charts show; this format keeps every field";
        warnings.add("options without effect", message);
    }
    let (sweep, spool) = progress::during("reading", || read_and_match(options, warnings))?;
    output.refuse_inputs(sweep.recordings.iter().filter_map(|recording| recording.file.as_ref()))?;
    if !sweep.has_load() {
        match &options.log_request.source {
            Source::Folder(path, _) => {
                bail!("{}: no record of the log has a usable mpstat file here", path.display())
            }
            Source::File(_) => bail!("the recording gives no load, for the reason above"),
        }
    }
    let records = match spool.filter(|_| options.join) {
        Some(spool) => Records::Joined(spool),
        None => Records::OfSamples { name: options.record_name.clone() },
    };
    let mut results =
        Results { sweep, records, fields: options.fields.clone(), warnings: Warnings::default() };
    options.destination.write(&mut results, warnings)
}

/// The sweep with each configuration's samples and, for `--join` or `--window`, the log's entries.
fn read_and_match(options: &Options, warnings: &mut Warnings) -> Result<(Sweep, Option<Spool>)> {
    let time_keys = options.log_request.time_keys.as_ref();
    let mut spool = (options.join || time_keys.is_some()).then(Spool::new).transpose()?;
    let mut clashing = ClashingKeys::default();
    let keep = |entry: Entry<'_>| {
        if let (true, Entry::Record(record)) = (options.join, entry) {
            clashing.note(record);
        }
        spool.as_mut().map_or(Ok(()), |spool| spool.push(entry))
    };
    let mut sweep =
        read::sweep(&options.log, &options.log_request, &options.recording_request, warnings, keep)?;
    clashing.warn_of_clashes(&sweep, warnings);
    match time_keys.zip(spool.as_mut()) {
        None => sweep.select_all_samples(),
        Some((time_keys, spool)) => {
            window::place_recordings(&mut sweep, &time_keys.zone, warnings);
            spool.replay_records(|record| {
                window::assign(&mut sweep, record, warnings);
                Ok(())
            })?;
            window::check_any_met(&sweep, &time_keys.zone)?;
        }
    }
    Ok((sweep, spool))
}
