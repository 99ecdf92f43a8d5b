//! The limits on a summary, which has a row for each field of each part of each configuration.

use anyhow::{Result, bail};
use foldhash::HashSet;
use shared::experiment::{Configuration, Experiment};

use super::recording::Recording;

/// A row takes some 600 bytes.
const MAX_ROWS: usize = 500_000;
/// Every file is asked for every field of every part, also of the parts of other files.
const MAX_LOOKUPS: usize = 200_000_000;

pub fn check(experiment: &Experiment<'_, Recording>, parts: usize, fields: usize) -> Result<()> {
    let files = |one: &Configuration<'_, Recording>| one.runs.len() + one.baseline.len();
    let own_parts = |one: &Configuration<'_, Recording>| {
        let all = one.runs.iter().chain(&one.baseline).flat_map(|run| run.data.samples.parts());
        if parts > 1 { all.collect::<HashSet<_>>().len() } else { 1 }
    };
    let total = |of: &dyn Fn(&Configuration<'_, Recording>) -> usize| {
        experiment.configurations.iter().map(of).sum::<usize>().saturating_mul(fields)
    };
    if total(&files).saturating_mul(parts) > MAX_LOOKUPS || total(&own_parts) > MAX_ROWS {
        bail!(
            "the summary would pass its limit of {MAX_ROWS} rows, or of {MAX_LOOKUPS} files × fields × parts; \
             choose --fields, or use --by interval --format csv without a baseline, which has no limit"
        );
    }
    Ok(())
}
