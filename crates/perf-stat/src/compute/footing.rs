//! Brings the files of an experiment to one footing, so that only like things are averaged and compared.

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use shared::base::Warnings;
use shared::base::text::list;
use shared::experiment::{Experiment, Incomplete, Repeats, Run};

use super::gated::Gated;
use super::recording::Recording;
use super::tally::Rules;
use super::{commands, comparison, passes};
use crate::model::label::Label;

/// `gated` is `None` without a gate.
pub fn prepare(
    runs: &mut Vec<Run<Recording>>,
    baseline: &mut Vec<Run<Recording>>,
    rules: &Rules,
    gated: Option<&Gated>,
    warnings: &mut Warnings,
) -> Result<()> {
    if !baseline.is_empty() {
        runs.iter_mut().chain(&mut *baseline).for_each(|run| comparison::average_rows(&mut run.data));
    }
    for side in [&mut *runs, &mut *baseline] {
        if gated.is_none() {
            leave_out_stopped(side, warnings);
        }
        passes::join(side, rules, warnings);
    }
    if rules.shows_rows && !rules.split.interval && gated.is_none() {
        commands::warn_of_sums(runs, rules.split, warnings);
    }
    commands::align(runs, baseline);
    part_unlike_modes(runs, baseline, gated, warnings)
}

/// A run that was interrupted is no repeat of one that ended by itself.
fn leave_out_stopped(runs: &mut Vec<Run<Recording>>, warnings: &mut Warnings) {
    if !runs.iter().any(|run| run.data.is_stopped) {
        return;
    }
    let whole = runs.iter().filter(|run| !run.data.is_stopped);
    let whole: foldhash::HashSet<_> = whole.map(|run| run.params.clone()).collect();
    for run in runs.extract_if(.., |run| run.data.is_stopped && whole.contains(&run.params)) {
        let fault = run.data.fault.as_deref().unwrap_or_default();
        warnings.add("runs left out", format_args!("{}: {fault}; the run is left out", run.name()));
    }
}

/// `cycles:u` against `cycles` would show a change that is none, so where they meet they are two fields.
fn part_unlike_modes(
    runs: &mut [Run<Recording>],
    baseline: &mut [Run<Recording>],
    gated: Option<&Gated>,
    warnings: &mut Warnings,
) -> Result<()> {
    if fields_of_unlike_modes(runs.iter().chain(&*baseline)).is_empty() {
        return Ok(());
    }
    let unheard = &mut Warnings::default();
    let mut parted = IndexSet::<Label>::new();
    for configuration in
        Experiment::new(runs, baseline, Repeats::EqualParams, Incomplete::Warn, unheard)?.configurations
    {
        let unlike =
            fields_of_unlike_modes(configuration.runs.iter().chain(&configuration.baseline).copied());
        let cause = format!(
            "{}: the {} have different modifiers, such as :u (user mode only) and none, for {}",
            configuration.name(),
            if configuration.baseline.is_empty() { "repeats" } else { "runs and their baseline" },
            list(&unlike)
        );
        if gated.is_some_and(|gated| unlike.iter().any(|field| gated.has(field))) {
            bail!("{cause}, so the gate cannot judge them; record them as the same user, or choose --fields");
        } else if !unlike.is_empty() {
            let message = format_args!("{cause}, so these are kept apart; record them as the same user");
            warnings.add("runs with different modifiers", message);
        }
        parted.extend(unlike);
    }
    for run in runs.iter_mut().chain(baseline) {
        run.data.samples.name_modes(|field| parted.contains(field));
    }
    Ok(())
}

fn fields_of_unlike_modes<'a>(runs: impl Iterator<Item = &'a Run<Recording>>) -> IndexSet<Label> {
    let mut first: IndexMap<&Label, _, RandomState> = IndexMap::default();
    let all = runs.flat_map(|run| run.data.samples.series());
    all.filter(|series| {
        series.modes.is_some_and(|own| own != *first.entry(&series.field.name).or_insert(own))
    })
    .map(|series| series.field.name.clone())
    .collect()
}
