//! What the user said about the run that is meant.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use shared::base::text::{counted, list};

use super::run_name::{Experiment, Size, Tune};

/// Of a run folder or, for times, of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Exactly(u64),
    Latest,
}

impl Number {
    pub fn exact(self) -> Option<u64> {
        match self {
            Self::Exactly(number) => Some(number),
            Self::Latest => None,
        }
    }
}

impl FromStr for Number {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match shared::base::scan::integer(text.as_bytes()) {
            Some(number) => Ok(Self::Exactly(number)),
            None if text == "latest" => Ok(Self::Latest),
            None => Err("expected a number such as 3 or 0003, or latest"),
        }
    }
}

/// `None` is what was left out.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub tune: Option<Tune>,
    pub size: Option<Size>,
    pub label: Option<OsString>,
    pub number: Option<Number>,
    pub expid: Option<OsString>,
}

impl Query {
    pub fn admits(&self, run: &RunId) -> bool {
        self.admits_experiment(&run.experiment)
            && self.number.and_then(Number::exact).is_none_or(|number| Some(number) == run.number)
            && (self.expid.is_none() || self.expid == run.expid)
    }

    pub fn admits_experiment(&self, experiment: &Experiment) -> bool {
        self.tune.is_none_or(|tune| tune == experiment.tune)
            && self.size.is_none_or(|size| size.covers(experiment.size))
            && self.label.as_ref().is_none_or(|label| *label == experiment.label)
    }
}

/// All that the flags can say about a run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId {
    pub expid: Option<OsString>,
    pub experiment: Experiment,
    pub number: Option<u64>,
}

/// A run as `--list` shows it.
pub struct ListedRun {
    pub id: RunId,
    pub workloads: Vec<String>,
    /// Its result files; none for run folders.
    pub files: Vec<PathBuf>,
}

impl ListedRun {
    /// The flags that find it.
    fn flags(&self) -> String {
        let RunId { expid, experiment: Experiment { label, tune, size }, number } = &self.id;
        let mut flags = format!("--label {}", label.display());
        flags.extend((*size != Size::Unknown).then(|| format!(" --size {}", size.name())));
        flags.extend((*tune != Tune::Base).then(|| format!(" --tune {}", tune.name())));
        flags.extend(number.filter(|&number| number != 0).map(|number| format!(" --num {number}")));
        flags.extend(expid.as_ref().map(|expid| format!(" --expid {}", expid.display())));
        format!("{flags} ({})", counted(self.workloads.len(), "workload"))
    }
}

/// An error that shows what `place` does hold.
pub fn nothing_matches(place: &Path, runs: &[ListedRun]) -> anyhow::Error {
    const SHOWN: usize = 8;
    let shown: Vec<String> = runs.iter().take(SHOWN).map(ListedRun::flags).collect();
    let more = if runs.len() > SHOWN { "; and more, which --list shows" } else { "" };
    anyhow!("{}: no run of the chosen workloads matches; it has {}{more}", place.display(), shown.join("; "))
}

/// The one value among those found, if any were.
pub fn only<T: Ord>(
    flag: &str,
    found: impl Iterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Result<Option<T>> {
    let mut values: BTreeSet<T> = found.collect();
    if values.len() > 1 {
        bail!("several runs fit; choose one with {flag}: {}", list(values.iter().map(name)));
    }
    Ok(values.pop_first())
}
