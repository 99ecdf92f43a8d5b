//! Telling a sweep's parent folder from a run.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::text::counted;
use shared::experiment::{Names, entries_by_depth, suggest_pattern};

use super::CONFIG_FILE;

/// Fails if `dir` is a stray file or, with a pattern that would work, if it is no run but has runs below it.
pub fn refuse_no_run(dir: &Path) -> Result<()> {
    if super::files(dir).any(|file| file.exists()) {
        return Ok(());
    }
    if dir.is_file() {
        bail!("{}: a file, with no {CONFIG_FILE} beside it; name a result folder", dir.display());
    }
    let mut depths = runs_below(dir);
    if depths.is_empty() {
        return Ok(());
    }
    depths.sort_by_key(|runs| Reverse(runs.len()));
    let quoted = |runs: &Vec<Names>| suggest_pattern(dir, runs);
    let others = depths[1..].iter().map(|runs| {
        format!(
            "; that leaves out {} at another depth, which {} finds",
            counted(runs.len(), "run"),
            quoted(runs)
        )
    });
    bail!(
        "{}: no {CONFIG_FILE} here, but below it; to read {}, try {}{}",
        dir.display(),
        counted(depths[0].len(), "run"),
        quoted(&depths[0]),
        others.collect::<String>()
    )
}

/// Returns the result folders of each depth that has any.
fn runs_below(dir: &Path) -> Vec<Vec<Names>> {
    let is_run = |names: &Names| dir.join(PathBuf::from_iter(names)).join(CONFIG_FILE).exists();
    let depths = entries_by_depth(dir).map(|entries| entries.into_iter().filter(is_run).collect::<Vec<_>>());
    depths.filter(|runs| !runs.is_empty()).collect()
}
