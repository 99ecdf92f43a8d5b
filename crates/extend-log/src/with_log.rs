//! `extend-log LOG RECORDINGS`: the load of each of a log's records.

use std::path::PathBuf;

use anyhow::{Result, bail};
use shared::base::{Outcome, Warnings, progress};

use crate::compute::join::ClashingKeys;
use crate::compute::window;
use crate::model::sweep::{Entry, Sweep};
use crate::read::source::Source;
use crate::read::spool::Spool;
use crate::records::{Kind, Records};
use crate::render::joined::Results;
use crate::{Common, read};

/// The original's name for the records of samples.
const RECORD_NAME: &str = "transfer overhead UPMEM";

pub struct Options {
    pub log: PathBuf,
    pub log_request: read::log::Request,
    pub join: bool,
}

pub fn run(options: &Options, common: &Common, warnings: &mut Warnings) -> Result<Outcome> {
    let output = &common.destination.output;
    output.refuse_inputs([&options.log])?;
    let (sweep, spool) = progress::during("reading", || read_and_match(options, common, warnings))?;
    output.refuse_inputs(sweep.recordings.iter().filter_map(|recording| recording.file.as_ref()))?;
    if !sweep.has_load() {
        match &options.log_request.source {
            Source::Folder(path, _) => {
                bail!("{}: no record of the log has a usable mpstat file here", path.display())
            }
            Source::File(_) => bail!("the recording gives no load, for the reason above"),
        }
    }
    let kind = match spool.filter(|_| options.join) {
        Some(spool) => Kind::Joined(spool),
        None => Kind::OfSamples { name: common.record_name.as_deref().unwrap_or(RECORD_NAME).to_owned() },
    };
    let records = Records { kind, filter: common.view.filter() };
    let mut results = Results { sweep, records, common, warnings: Warnings::default() };
    common.destination.write(&mut results, warnings)
}

/// The sweep with each configuration's samples and, for `--join` or `--window`, the log's entries.
fn read_and_match(
    options: &Options,
    common: &Common,
    warnings: &mut Warnings,
) -> Result<(Sweep, Option<Spool>)> {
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
        read::sweep(&options.log, &options.log_request, &common.recording_request, warnings, keep)?;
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
