//! Choosing a run, and its baseline, among those that a path holds.

use std::collections::BTreeSet;
use std::ffi::OsString;

use anyhow::{Context, Result, bail};
use shared::base::text;

use crate::model::catalog::{Choice, Filter, Workload};
use crate::model::query::{self, ListedRun, Query, only};
use crate::model::run_name::{Size, Tune};
use crate::model::timing::{Mode, TimedRun};
use crate::read::results::Results;

/// A run, and the workloads of its edition that the user wants.
type Fit<'a> = (&'a TimedRun, Vec<Workload>);

/// The newest run that fits. Base goes before peak, and any other label before the baseline's.
pub fn newest<'a>(
    results: &'a Results,
    query: &Query,
    choice: &Choice,
    baseline_label: Option<&OsString>,
) -> Result<Fit<'a>> {
    let mut fits = fitting(results, query, choice)?;
    keep_one_expid(&mut fits, |(run, _)| run)?;
    let rank = |(run, _): &Fit<'_>| {
        (Some(&run.id.experiment.label) == baseline_label, run.id.experiment.tune != Tune::Base)
    };
    fits.into_iter().min_by_key(rank).ok_or_else(|| nothing_matches(results))
}

/// Fails unless the runs can stand side by side.
pub fn check_alike<'a>(runs: impl Iterator<Item = &'a TimedRun> + Clone) -> Result<()> {
    only("--size", runs.clone().map(|run| run.id.experiment.size), |size| size.name().to_owned())?;
    let first_in = |mode| {
        runs.clone()
            .flat_map(|run| &run.timings)
            .find(|timing| timing.workload.is_of_cpu2006() && timing.mode == Some(mode))
    };
    if let Some((rate, speed)) = first_in(Mode::Rate).zip(first_in(Mode::Speed)) {
        let (rate, speed) = (rate.source.path.display(), speed.source.path.display());
        bail!("{rate} is a rate run and {speed} a speed run, and those are never compared");
    }
    Ok(())
}

/// Every run that fits, newest first.
pub fn list(results: &Results, query: &Query, choice: &Choice) -> Result<Vec<ListedRun>> {
    let listed = |(run, wanted): Fit<'_>| {
        let timings = run.timings.iter().filter(|timing| wanted.contains(&timing.workload));
        TimedRun { id: run.id.clone(), timings: timings.cloned().collect() }.listed()
    };
    let runs: Vec<_> = fitting(results, query, choice)?.into_iter().map(listed).collect();
    if runs.is_empty() { Err(nothing_matches(results)) } else { Ok(runs) }
}

/// The newest run at another path that can be compared with `own`; of its tune and the typed label, if there is one.
pub fn baseline_in<'a>(results: &'a Results, own: &TimedRun, query: &Query) -> Result<&'a TimedRun> {
    let mut runs: Vec<_> = results.runs.iter().filter(|run| is_comparable(run, own)).collect();
    if runs.iter().any(|run| run.id.expid == query.expid) {
        runs.retain(|run| run.id.expid == query.expid);
    }
    keep_one_expid(&mut runs, |run| run)?;
    let rank = |run: &&TimedRun| {
        let experiment = &run.id.experiment;
        (experiment.tune != own.id.experiment.tune, Some(&experiment.label) != query.label.as_ref())
    };
    runs.into_iter().min_by_key(rank).with_context(|| nothing_to_compare(results, "no run", own))
}

/// The newest run of `label`, other than `own`, that can be compared with it; of its tune, if there is one.
pub fn baseline_labelled<'a>(results: &'a Results, label: &OsString, own: &TimedRun) -> Result<&'a TimedRun> {
    let labelled = results.runs.iter().filter(|run| run.id.experiment.label == *label);
    if labelled.clone().next().is_none() {
        let labels: BTreeSet<_> = results.runs.iter().map(|run| &run.id.experiment.label).collect();
        let (path, labels) = (results.path.display(), text::list(labels.iter().map(|label| label.display())));
        bail!(
            "--baseline {}: no such path, and no such label in {path}, which has {labels}",
            label.display()
        );
    }
    labelled
        .filter(|run| run.id != own.id && is_comparable(run, own))
        .min_by_key(|run| (run.id.experiment.tune != own.id.experiment.tune, run.id.expid != own.id.expid))
        .with_context(|| {
            nothing_to_compare(results, &format!("no other run of label {}", label.display()), own)
        })
}

fn is_comparable(run: &TimedRun, own: &TimedRun) -> bool {
    run.id.experiment.size == own.id.experiment.size
        && !run.has_other_mode_than(own)
        && own.shares_a_workload_with(run)
}

fn nothing_to_compare(results: &Results, subject: &str, own: &TimedRun) -> String {
    let (path, size) = (results.path.display(), own.id.experiment.size.name());
    let workloads = text::list(own.timings.iter().map(|timing| &timing.workload.name));
    let has_other_mode = results.runs.iter().any(|run| run.has_other_mode_than(own));
    let mode = if has_other_mode { "; a rate run is never compared with a speed run" } else { "" };
    format!("{path}: no baseline: {subject} has size {size} and any of {workloads}{mode}")
}

fn fitting<'a>(results: &'a Results, query: &Query, choice: &Choice) -> Result<Vec<Fit<'a>>> {
    // Results have one reference size; the workloads tell refrate from refspeed.
    let implied = match query.size {
        Some(Size::Refrate) => Some(Filter::Rate),
        Some(Size::Refspeed) => Some(Filter::Speed),
        _ => None,
    };
    let query = Query { size: query.size.map(Size::family), ..query.clone() };
    let mut fits = Vec::new();
    for run in results.runs.iter().filter(|run| query.admits(&run.id)) {
        let mut wanted = choice.among(&run.edition())?;
        wanted.retain(|workload| implied.is_none_or(|filter| filter.admits(workload)));
        if wanted.iter().any(|workload| run.timing(workload).is_some()) {
            fits.push((run, wanted));
        }
    }
    Ok(fits)
}

/// Each subfolder of `result/` counts its runs by itself, so none of them is the newest.
fn keep_one_expid<T>(found: &mut Vec<T>, run: impl Fn(&T) -> &TimedRun) -> Result<()> {
    if found.iter().any(|item| run(item).id.expid.is_none()) {
        found.retain(|item| run(item).id.expid.is_none());
    }
    let expids = found.iter().filter_map(|item| run(item).id.expid.as_ref());
    only("--expid", expids, |expid| expid.display().to_string()).map(drop)
}

fn nothing_matches(results: &Results) -> anyhow::Error {
    query::nothing_matches(&results.path, &results.runs.iter().map(TimedRun::listed).collect::<Vec<_>>())
}
