//! From the flags to one run folder for each workload.

use std::collections::BTreeMap;
use std::ffi::OsString;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use shared::base::Warnings;

use super::logs;
use super::run_folder::{COMMAND_FILE, RunFolder};
use super::tree::Tree;
use crate::model::catalog::Workload;
use crate::model::query::{self, ListedRun, Number, Query, only};
use crate::model::run_name::{Experiment, RunName, Size};

/// The query with its gaps filled, and what it finds.
pub struct Selection {
    pub experiment: Experiment,
    pub expid: Option<OsString>,
    pub number: Number,
    /// One for each workload that was asked for.
    pub runs: Vec<Option<RunFolder>>,
}

pub fn find(
    tree: &Tree,
    workloads: &[Workload],
    query: &Query,
    warnings: &mut Warnings,
) -> Result<Selection> {
    let (tune, number) = (query.tune.unwrap_or_default(), query.number.unwrap_or(Number::Exactly(0)));
    let mut query = Query { tune: Some(tune), number: Some(number), ..query.clone() };
    let mut runs = by_full_name(tree, workloads, &query).unwrap_or_default();
    if runs.iter().all(Vec::is_empty) {
        runs = admitted(tree, workloads, &query, warnings);
        fill_gaps(&mut query, tree, &runs, warnings)?;
    }
    let (Some(size), Some(label)) = (query.size, query.label) else {
        return Err(nothing_matches(tree));
    };
    let runs = runs.into_iter().map(|runs| pick(runs, number)).collect::<Result<_>>()?;
    Ok(Selection { experiment: Experiment { label, tune, size }, expid: query.expid, number, runs })
}

/// A tree holds thousands of run folders; a full name needs no search among them.
fn by_full_name(tree: &Tree, workloads: &[Workload], query: &Query) -> Option<Vec<Vec<RunFolder>>> {
    let (label, tune, wanted) = (query.label.as_ref()?, query.tune?, query.size?);
    let number = query.number?.exact()?;
    let sizes = Size::value_variants().iter().filter(|&&size| wanted.covers(size));
    let names: Vec<_> = sizes.map(|&size| RunName { label: label.clone(), tune, size, number }).collect();
    let runs = |workload| {
        names.iter().flat_map(|name| tree.runs_named(workload, name, query.expid.as_deref())).collect()
    };
    Some(workloads.iter().map(runs).collect())
}

/// Each workload's runs that fit. Those in `expid` subfolders count only if there are no others.
fn admitted(
    tree: &Tree,
    workloads: &[Workload],
    query: &Query,
    warnings: &mut Warnings,
) -> Vec<Vec<RunFolder>> {
    let mut runs = search(tree, workloads, warnings);
    runs.iter_mut().for_each(|runs| runs.retain(|run| query.admits(&run.id())));
    if runs.iter().flatten().any(|run| run.expid.is_none()) {
        runs.iter_mut().for_each(|runs| runs.retain(|run| run.expid.is_none()));
    }
    runs
}

fn fill_gaps(query: &mut Query, tree: &Tree, runs: &[Vec<RunFolder>], warnings: &mut Warnings) -> Result<()> {
    // Workloads that all failed to build have no run. The others, or else the logs, show what is meant.
    let others = if runs.iter().all(Vec::is_empty) {
        admitted(tree, &tree.workloads, query, warnings)
    } else {
        Vec::new()
    };
    let found = || runs.iter().chain(&others).flatten();
    let mut experiments: Vec<Experiment> = found().map(|run| run.name.experiment()).collect();
    if experiments.is_empty() {
        experiments = logs::failed_before_running(tree, query);
    }
    let expid = only("--expid", found().filter_map(|run| run.expid.as_ref()), |id| id.display().to_string())?;
    let label =
        only("--label", experiments.iter().map(|found| &found.label), |label| label.display().to_string())?;
    let size = only("--size", experiments.iter().map(|found| found.size), |size| size.name().to_owned())?;
    query.expid = query.expid.take().or(expid.cloned());
    query.label = query.label.take().or(label.cloned());
    query.size = query.size.or(size);
    Ok(())
}

/// One of a workload's runs, which differ in nothing but their number.
pub fn pick(runs: Vec<RunFolder>, number: Number) -> Result<Option<RunFolder>> {
    if let Some(other) = runs.iter().find(|run| run.parent != runs[0].parent) {
        let (first, other) = (runs[0].path.display(), other.path.display());
        bail!("both {first} and {other} fit; name a folder that holds only one of them");
    }
    Ok(match number {
        Number::Exactly(number) => runs.into_iter().find(|run| run.name.number == number),
        Number::Latest => runs.into_iter().max_by_key(RunFolder::started),
    })
}

/// All the runs of each workload.
pub fn search(tree: &Tree, workloads: &[Workload], warnings: &mut Warnings) -> Vec<Vec<RunFolder>> {
    let runs = |workload| {
        tree.runs(workload).unwrap_or_else(|error| {
            warnings.add("unreadable folders", format_args!("{error:#}"));
            Vec::new()
        })
    };
    workloads.iter().map(runs).collect()
}

/// Every run that the query does not rule out.
pub fn list(tree: &Tree, workloads: &[Workload], query: &Query, warnings: &mut Warnings) -> Vec<ListedRun> {
    let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (workload, runs) in workloads.iter().zip(search(tree, workloads, warnings)) {
        for id in runs.iter().map(RunFolder::id).filter(|id| query.admits(id)) {
            groups.entry(id).or_default().push(workload.name.clone());
        }
    }
    groups.into_iter().map(|(id, workloads)| ListedRun { id, workloads, files: Vec::new() }).collect()
}

/// An error that shows what the tree does hold.
pub fn nothing_matches(tree: &Tree) -> anyhow::Error {
    let root = tree.root.display();
    match list(tree, &tree.workloads, &Query::default(), &mut Warnings::default()).as_slice() {
        [] if tree.workloads.is_empty() => {
            anyhow!(
                "{root}: no workload's folder, such as 505.mcf_r, lies below; for result files, add --times"
            )
        }
        [] => anyhow!(
            "{root}: no run folder holds a usable {COMMAND_FILE}; --status shows what failed to build, \
             and --times reads result files"
        ),
        runs => query::nothing_matches(&tree.root, runs),
    }
}
