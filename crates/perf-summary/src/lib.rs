//! The inside of the `perf-summary` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
mod compare;
mod perf_data;
pub mod profile;
mod recording;
mod render;
pub mod report;
mod sums;
pub mod tally;
pub mod timing;

use anyhow::Result;
use shared::app::Outcome;
use shared::progress;
use shared::warning::Warnings;

use crate::cli::Options;
use crate::compare::Comparison;
use crate::recording::{Files, Recording};

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let all_files = || [&options.files].into_iter().chain(&options.baselines);
    options.output.refuse_inputs(all_files().flat_map(Files::paths))?;
    let read_all =
        || all_files().map(|files| Recording::read(files, options, warnings)).collect::<Result<Vec<_>>>();
    let recordings = progress::during("reading", read_all)?;
    let (current, baselines) = (&recordings[0], &recordings[1..]);

    let compare = || Comparison::new(current, baselines, options.threshold_percent, warnings);
    let comparison = (!baselines.is_empty()).then(compare).transpose()?;
    render::write(options, current, comparison.as_ref(), warnings)?;
    let has_regressed = comparison.is_some_and(|comparison| comparison.total.regression);
    Ok(if has_regressed && options.fail_on_regression { Outcome::Regression } else { Outcome::Done })
}
