//! From the log and the recordings to a [`Sweep`].

mod background;
mod configurations;
pub mod log;
pub mod recording;
pub mod source;
pub mod spool;
pub mod sysstat;
pub mod template;
pub mod time_keys;

use std::path::Path;

use anyhow::Result;
use shared::base::Warnings;
use shared::io::input::Input;

use self::background::Background;
use crate::model::sweep::{Entry, Sweep};

/// Reads the log, and meanwhile each recording that it names. `on_entry` gets the log's lines as they come.
pub fn sweep(
    log: &Path,
    log_request: &log::Request,
    recording_request: &recording::Request,
    warnings: &mut Warnings,
    on_entry: impl FnMut(Entry<'_>) -> Result<()>,
) -> Result<Sweep> {
    let mut background = Background::new(recording_request.clone());
    let sweep = log::scan(&mut open(log)?, log_request, warnings, |paths| background.start(paths), on_entry)?;
    Ok(Sweep { recordings: background.finish(warnings), ..sweep })
}

fn open(log: &Path) -> Result<Input<'static>> {
    // The original asks for no dot before "xz", so `log.txz` is compressed too.
    if log.to_string_lossy().ends_with("xz") { Input::open_xz(log) } else { Input::open(log) }
}
