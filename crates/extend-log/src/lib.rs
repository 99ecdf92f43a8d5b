//! The inside of the `extend-log` program, public only for its tests and fuzz targets.
#![doc(hidden)]

mod alone;
pub mod cli;
pub mod compute;
pub mod model;
pub mod read;
mod records;
mod render;
mod with_log;

use anyhow::Result;
use shared::base::{Outcome, Warnings};
use shared::report::{Destination, Format};

pub struct Options {
    job: Job,
    common: Common,
}

enum Job {
    Alone(alone::Options),
    WithLog(with_log::Options),
}

/// The options of either job.
struct Common {
    recording_request: read::recording::Request,
    record_name: Option<String>,
    fields: Vec<String>,
    destination: Destination<render::Layout>,
}

pub fn run(Options { job, common }: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let format = common.destination.format;
    if !(common.fields.is_empty() || format.is_table() || format == Format::Svg) {
        let message = "--fields chooses what tables and charts show; this format keeps every field";
        warnings.add("options without effect", message);
    }
    match job {
        Job::Alone(options) => alone::run(options, common, warnings),
        Job::WithLog(options) => with_log::run(options, common, warnings),
    }
}
