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
use shared::report::{Destination, Format, View};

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
    view: View,
    destination: Destination<render::Layout>,
}

pub fn run(Options { job, common }: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let format = common.destination.format;
    let shows_means =
        format.is_table() || format == Format::Svg || (format == Format::Csv && common.view.is_given());
    if !shows_means && (!common.fields.is_empty() || common.view.is_given()) {
        let message = "--fields and the views shape tables and charts; this format keeps every field";
        warnings.add("options without effect", message);
    }
    match job {
        Job::Alone(options) => alone::run(options, common, warnings),
        Job::WithLog(options) => with_log::run(options, common, warnings),
    }
}
