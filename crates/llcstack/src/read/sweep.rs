//! Telling a sweep's parent folder from a run.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::text::counted;
use shared::experiment::suggest_pattern;

use super::CONFIG_FILE;

/// Enough for any sweep, and little enough to answer at once in a home folder.
const MAX_DEPTH: usize = 8;
const MAX_FOLDERS: usize = 20_000;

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
    let quoted = |runs: &Vec<Vec<String>>| suggest_pattern(dir, runs);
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

/// Returns the result folders of each depth that has any, each as the names that lead to it from `dir`.
fn runs_below(dir: &Path) -> Vec<Vec<Vec<String>>> {
    let path = |names: &[String]| dir.join(PathBuf::from_iter(names));
    let (mut level, mut depths) = (vec![Vec::new()], Vec::new());
    for _ in 0..MAX_DEPTH {
        let below = level.iter().flat_map(|names| {
            subfolders(&path(names)).map(|name| [names.clone(), vec![name]].concat()).collect::<Vec<_>>()
        });
        level = below.take(MAX_FOLDERS).collect();
        depths.push(
            level.iter().filter(|names| path(names).join(CONFIG_FILE).exists()).cloned().collect::<Vec<_>>(),
        );
    }
    depths.retain(|runs| !runs.is_empty());
    depths
}

/// Without the hidden ones, which no pattern matches.
fn subfolders(dir: &Path) -> impl Iterator<Item = String> {
    let entries = dir.read_dir().into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| !name.starts_with('.'))
}
