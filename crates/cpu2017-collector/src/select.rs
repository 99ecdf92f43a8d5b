//! From the flags to one run folder for each workload.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt::{self, Display};
use std::str::FromStr;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use shared::input::Input;
use shared::text::list as listed;
use shared::warning::Warnings;

use crate::catalog::Workload;
use crate::run_name::{RunName, Size, Tune};
use crate::specinvoke::Outcome;
use crate::tree::{COMMAND_FILE, OUTCOME_FILE, RunFolder, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Exactly(u64),
    Latest,
}

impl Default for Number {
    fn default() -> Self {
        Self::Exactly(0)
    }
}

impl FromStr for Number {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match shared::scan::integer(text.as_bytes()) {
            Some(number) => Ok(Self::Exactly(number)),
            None if text == "latest" => Ok(Self::Latest),
            None => Err("expected a number such as 3 or 0003, or latest"),
        }
    }
}

/// What the user said about the run; `None` is what was left out.
#[derive(Clone, Debug)]
pub struct Query {
    pub tune: Option<Tune>,
    pub size: Option<Size>,
    pub label: Option<OsString>,
    pub number: Option<Number>,
    pub expid: Option<OsString>,
}

/// The query with its gaps filled.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub tune: Tune,
    pub size: Size,
    pub label: OsString,
    pub expid: Option<OsString>,
}

impl Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "label {}, size {}, tune {}", self.label.display(), self.size.name(), self.tune.name())
    }
}

impl Query {
    fn admits(&self, run: &RunFolder) -> bool {
        self.tune.is_none_or(|tune| tune == run.name.tune)
            && self.size.is_none_or(|size| size.covers(run.name.size))
            && self.label.as_ref().is_none_or(|label| *label == run.name.label)
            && !matches!(self.number, Some(Number::Exactly(number)) if number != run.name.number)
            && (self.expid.is_none() || self.expid == run.expid)
    }
}

/// The experiment, and the run of each workload that has one.
pub fn find(
    tree: &Tree,
    workloads: &[Workload],
    query: &Query,
    warnings: &mut Warnings,
) -> Result<(Experiment, Vec<Option<RunFolder>>)> {
    let (tune, number) = (query.tune.unwrap_or_default(), query.number.unwrap_or_default());
    let mut query = Query { tune: Some(tune), number: Some(number), ..query.clone() };

    // A tree holds thousands of run folders; a full name needs no search among them.
    if let (Some(size), Some(label), Number::Exactly(number)) = (query.size, &query.label, number) {
        let run = |workload| {
            let mut sizes = Size::value_variants().iter().copied().filter(|&found| size.covers(found));
            let name = |size| RunName { label: label.clone(), tune, size, number };
            sizes.find_map(|size| tree.run(workload, name(size), query.expid.as_deref()))
        };
        let runs: Vec<_> = workloads.iter().map(run).collect();
        if runs.iter().any(Option::is_some) {
            return Ok((Experiment { tune, size, label: label.clone(), expid: query.expid }, runs));
        }
    }

    let mut admitted = |workloads| {
        let mut runs = search(tree, workloads, warnings);
        runs.iter_mut().for_each(|runs| runs.retain(|run| query.admits(run)));
        if runs.iter().flatten().any(|run| run.expid.is_none()) {
            runs.iter_mut().for_each(|runs| runs.retain(|run| run.expid.is_none()));
        }
        runs
    };
    let runs = admitted(workloads);
    // Workloads that all failed to build have no run, but the others show which experiment is meant.
    let others = if runs.iter().all(Vec::is_empty) { admitted(&tree.workloads) } else { Vec::new() };
    let found = || runs.iter().chain(&others).flatten();
    let expids = found().filter_map(|run| run.expid.clone());
    query.expid = query.expid.or(only("--expid", expids, |expid| expid.display().to_string())?);
    let labels = found().map(|run| run.name.label.clone());
    query.label = query.label.or(only("--label", labels, |label| label.display().to_string())?);
    let sizes = found().map(|run| run.name.size.family());
    query.size = query.size.or(only("--size", sizes, |size| size.name().to_owned())?);
    let (Some(size), Some(label)) = (query.size, query.label) else {
        return Err(nothing_matches(tree));
    };

    let pick = |runs: Vec<RunFolder>| match number {
        Number::Exactly(_) => runs.into_iter().next(),
        Number::Latest => runs.into_iter().max_by_key(started),
    };
    Ok((Experiment { tune, size, label, expid: query.expid }, runs.into_iter().map(pick).collect()))
}

/// The one value among those found, if any were.
fn only<T: Ord>(
    flag: &str,
    found: impl Iterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Result<Option<T>> {
    let mut values: BTreeSet<T> = found.collect();
    if values.len() > 1 {
        bail!("several runs fit; choose one with {flag}: {}", listed(values.iter().map(name)));
    }
    Ok(values.pop_first())
}

/// When a run started, which survives copying the tree; or, if it never did, when it was set up.
fn started(run: &RunFolder) -> Option<Duration> {
    let ran = || Outcome::read(Input::open(&run.path.join(OUTCOME_FILE)).ok()?, 0).ok()?.started;
    let set_up =
        || run.path.join(COMMAND_FILE).metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok();
    ran().or_else(set_up)
}

fn search(tree: &Tree, workloads: &[Workload], warnings: &mut Warnings) -> Vec<Vec<RunFolder>> {
    let runs = |workload| {
        tree.runs(workload).unwrap_or_else(|error| {
            warnings.add("unreadable folders", format_args!("{error:#}"));
            Vec::new()
        })
    };
    workloads.iter().map(runs).collect()
}

/// The workloads that have a run of one name.
pub struct RunGroup {
    pub name: RunName,
    pub expid: Option<OsString>,
    pub workloads: Vec<String>,
}

fn groups(
    tree: &Tree,
    workloads: &[Workload],
    query: Option<&Query>,
    warnings: &mut Warnings,
) -> Vec<RunGroup> {
    let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (workload, runs) in workloads.iter().zip(search(tree, workloads, warnings)) {
        for run in runs.into_iter().filter(|run| query.is_none_or(|query| query.admits(run))) {
            groups.entry((run.expid, run.name)).or_default().push(workload.name.clone());
        }
    }
    groups.into_iter().map(|((expid, name), workloads)| RunGroup { name, expid, workloads }).collect()
}

/// Every run that the query does not rule out.
pub fn list(
    tree: &Tree,
    workloads: &[Workload],
    query: &Query,
    warnings: &mut Warnings,
) -> Result<Vec<RunGroup>> {
    let groups = groups(tree, workloads, Some(query), warnings);
    if groups.is_empty() { Err(nothing_matches(tree)) } else { Ok(groups) }
}

/// An error that shows what the tree does hold.
pub fn nothing_matches(tree: &Tree) -> anyhow::Error {
    const SHOWN: usize = 8;
    let groups = groups(tree, &tree.workloads, None, &mut Warnings::default());
    let root = tree.root.display();
    if groups.is_empty() {
        return anyhow!("{root}: no run folder in this tree holds a {COMMAND_FILE}");
    }
    let flags = |RunGroup { name, expid, workloads }: &RunGroup| {
        let expid = expid.as_ref().map(|expid| format!(" --expid {}", expid.display())).unwrap_or_default();
        format!("{name}{expid} ({})", shared::text::counted(workloads.len(), "workload"))
    };
    let shown: Vec<String> = groups.iter().take(SHOWN).map(flags).collect();
    let more = if groups.len() > SHOWN { "; and more, which --list shows" } else { "" };
    anyhow!("{root}: no run of the chosen workloads matches; the tree has {}{more}", shown.join("; "))
}
