//! A run, and reading many of them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Params;
use crate::base::parallel;
use crate::base::{UsageError, Warnings};

/// A file or folder of results, with what a tool has read from it.
#[derive(Clone, Debug)]
pub struct Run<T> {
    pub path: PathBuf,
    pub params: Params,
    pub data: T,
    pub(super) origin: Origin,
    /// Tells apart the runs of one file.
    pub(super) number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// Standard input, or a live measurement.
    Unsaved,
    Literal,
    /// With the pattern's position among the names.
    Pattern(usize),
}

/// What becomes of an experiment with a broken run, or a configuration without a partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incomplete {
    Warn,
    /// A gate must not pass what it has not seen.
    Fail,
}

impl Incomplete {
    pub fn under_gate(is_gated: bool) -> Self {
        if is_gated { Self::Fail } else { Self::Warn }
    }
}

impl Run<()> {
    pub fn saved(path: PathBuf, params: Params) -> Self {
        let origin = if path.as_os_str() == "-" { Origin::Unsaved } else { Origin::Literal };
        Self { path, params, data: (), origin, number: 0 }
    }
}

impl<T> Run<T> {
    /// A run that was measured just now, under a name for messages.
    pub fn measured(name: &str, data: T) -> Self {
        Self { path: name.into(), params: Params::default(), data, origin: Origin::Unsaved, number: 0 }
    }

    /// The same run with other data.
    pub fn with<U>(&self, data: U) -> Run<U> {
        Run {
            path: self.path.clone(),
            params: self.params.clone(),
            data,
            origin: self.origin,
            number: self.number,
        }
    }

    /// One of several runs that a file holds.
    pub fn numbered(self, number: usize) -> Self {
        Self { number, ..self }
    }

    pub fn is_from_pattern(&self) -> bool {
        matches!(self.origin, Origin::Pattern(_))
    }

    pub fn name(&self) -> String {
        if self.path.as_os_str() == "-" {
            "standard input".to_owned()
        } else {
            self.path.to_string_lossy().into_owned()
        }
    }

    /// Equal for two names of one file, such as `a.txt` and `./a.txt`.
    pub(super) fn identity(&self) -> Option<(u64, u64, usize)> {
        let file = (self.origin != Origin::Unsaved).then(|| fs::metadata(&self.path).ok())??;
        Some((file.dev(), file.ino(), self.number))
    }
}

/// Reads the runs on all cores, and keeps their order. Among several, a broken one is only a warning.
pub fn read_all<T: Send>(
    runs: &[Run<()>],
    incomplete: Incomplete,
    warnings: &mut Warnings,
    read: impl Fn(&Run<()>, &mut Warnings) -> Result<T> + Sync,
) -> Result<Vec<Run<T>>> {
    let results = parallel::map(runs, |run| {
        let mut own = Warnings::default();
        (read(run, &mut own), own)
    });
    let mut usable = Vec::with_capacity(runs.len());
    for (run, (result, own)) in runs.iter().zip(results) {
        warnings.append(own);
        usable.extend(unless_broken(result, runs.len(), incomplete, warnings)?.map(|data| run.with(data)));
    }
    unless_none(usable, runs.len())
}

/// Like [`read_all`], but one after another, for a reader that writes as it goes.
pub fn read_each<T>(
    runs: &[Run<()>],
    incomplete: Incomplete,
    warnings: &mut Warnings,
    mut read: impl FnMut(&Run<()>, &mut Warnings) -> Result<T>,
) -> Result<Vec<Run<T>>> {
    let mut usable = Vec::new();
    for run in runs {
        let result = read(run, warnings);
        usable.extend(unless_broken(result, runs.len(), incomplete, warnings)?.map(|data| run.with(data)));
    }
    unless_none(usable, runs.len())
}

fn unless_broken<T>(
    result: Result<T>,
    runs: usize,
    incomplete: Incomplete,
    warnings: &mut Warnings,
) -> Result<Option<T>> {
    match result {
        Ok(data) => Ok(Some(data)),
        Err(error) if runs == 1 || incomplete == Incomplete::Fail || error.is::<UsageError>() => Err(error),
        Err(error) => {
            warnings.add("runs left out", format_args!("{error:#}; the run is left out"));
            Ok(None)
        }
    }
}

fn unless_none<T>(usable: Vec<T>, runs: usize) -> Result<Vec<T>> {
    if usable.is_empty() && runs > 0 {
        bail!("none of the {runs} runs could be read");
    }
    Ok(usable)
}
