//! Whether two runs can be compared, and how far the result can be trusted.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::number::statistics::median;

use super::{Change, Comparison, FAR_APART, ScaledRecording, totals};
use crate::model::{Loss, Recording, UNRESOLVED, event};

pub const DOUBTS: &str = "doubts about the comparison";

/// A loss below this share of the samples changes no verdict.
const HARMLESS_LOSS: f64 = 0.005;
/// A module that holds less of the cost is not worth a word.
const NOTABLE_SHARE: f64 = 0.05;

/// The period of a clock is exact, so more than this between two runs is another `-F`.
const CLOCKS_AGREE_WITHIN: f64 = 0.02;

/// Checks every run against the first.
pub fn comparable(
    runs: &[ScaledRecording<'_>],
    ignores_modules: bool,
    warnings: &mut Warnings,
) -> Result<()> {
    if let Some(bare) = runs.iter().find(|run| run.total().is_none()) {
        let blamed = runs.iter().find(|run| run.recording.sampling.event_count.is_none()).unwrap_or(bare);
        bail!(
            "{}: percentages alone do not show cost; keep the header's event count in {}, \
             or make the report with perf report -n",
            bare.recording.name,
            blamed.recording.name
        );
    }
    for run in runs {
        loss_is_known(run.recording)?;
        pair(&runs[0], run, ignores_modules, warnings)?;
    }
    Ok(())
}

/// A run that failed or was cut short costs less than it should, and would hide a regression.
pub fn broken_run(Comparison { runs, baseline, .. }: &Comparison<'_>) -> Option<String> {
    let failure = |run: &ScaledRecording<'_>| {
        let mut endings = run.recording.timing.timings.iter().map(|time| (time.exit_status, time.signal));
        endings.find(|&(status, signal)| status.is_some_and(|status| status != 0) || signal.is_some())
    };
    let all = || runs.iter().chain(baseline);
    // Runs that all end alike are meant to, as under `timeout`.
    if let Some(failed) = all().find(|run| failure(run).is_some())
        && all().any(|run| failure(run) != failure(failed))
    {
        return Some(format!("{}: the program failed", failed.recording.name));
    }
    let usual = median(totals(runs))?;
    let short = runs.iter().find(|run| run.total().is_some_and(|total| total * FAR_APART < usual))?;
    Some(format!("{}: it cost under a third of its repeats, as if cut short", short.recording.name))
}

fn loss_is_known(run: &Recording) -> Result<()> {
    let cause = match run.sampling.loss {
        Loss { samples: 0, chunks: 1.. } => "does not say how many",
        _ if run.sampling.events > 1 && run.lost_share() > Some(HARMLESS_LOSS) => {
            "does not say of which event"
        }
        _ => return Ok(()),
    };
    bail!("{}: perf lost samples and {cause}, so the cost is unknown; record again", run.name)
}

fn pair(
    first: &ScaledRecording<'_>,
    other: &ScaledRecording<'_>,
    ignores_modules: bool,
    warnings: &mut Warnings,
) -> Result<()> {
    let (ours, theirs, unit) = (first.recording, other.recording, first.unit);
    let both = format!("{} and {}", ours.name, theirs.name);
    let names =
        |run: &Recording| (run.profile.columns.module && !ignores_modules, run.profile.columns.function);
    if names(ours) != names(theirs) {
        let has_functions = ours.profile.columns.function && theirs.profile.columns.function;
        let remedy = if has_functions { "use --ignore-modules" } else { "make both with the same --sort" };
        bail!("{both} have different columns; {remedy}");
    }
    let event = ours.sampling.event.as_ref();
    if let Some((ours, theirs)) =
        event.zip(theirs.sampling.event.as_ref()).filter(|(a, b)| !event::is_same(a, b))
    {
        bail!("{both} count different events, {ours} and {theirs}; choose one with --event");
    }
    let ratio = period(ours).zip(period(theirs)).map(|(a, b)| a / b).filter(|_| !unit.is_events());
    let rates_differ = ratio.is_some_and(|ratio| !(0.8..1.25).contains(&ratio));
    let is_clock = event.is_some_and(|name| event::is_clock(name));
    // The period of a clock is set by the user; that of a hardware event also follows the load.
    if rates_differ && is_clock {
        bail!(
            "{both} were sampled at different rates, so their samples do not compare; \
             use the same -F, or --weight overhead"
        );
    }

    let mut warn = |message| warnings.add(DOUBTS, format_args!("{both} {message}"));
    let are_exact = is_clock && [ours, theirs].iter().all(|run| run.sampling.missing_percent.is_none());
    if rates_differ || (are_exact && ratio.is_some_and(|ratio| (ratio - 1.0).abs() > CLOCKS_AGREE_WITHIN)) {
        warn("have samples of different periods; check that both were recorded with the same -F");
    }
    let is_counted = |run: &Recording| run.timing.total(|benchmark| benchmark.operations).is_some();
    let benchmarks =
        |run: &Recording| run.timing.benchmarks.iter().map(|one| one.name.clone()).collect::<Vec<_>>();
    if !unit.is_per_op() && is_counted(ours) != is_counted(theirs) {
        warn("do not both have a count of operations, so cost is plain samples");
    } else if is_counted(ours) && is_counted(theirs) && benchmarks(ours) != benchmarks(theirs) {
        warn("ran different benchmarks");
    }
    Ok(())
}

/// The mean period of a sample.
fn period(run: &Recording) -> Option<f64> {
    let whole = run.profile.whole.unwrap_or(run.profile.total);
    // The header also counts the periods of rows that a filter dropped.
    let is_nearly_whole = run.sampling.missing_percent.is_none_or(|missing| missing <= 10.0)
        && (run.profile.columns.share || run.profile.columns.period);
    Some(run.sampling.event_count? as f64 / run.profile.samples(whole)? as f64).filter(|_| is_nearly_whole)
}

/// The old and the new name of a module that only the baseline has, and whose functions one new module has.
pub fn renamed_module(changes: &[Change]) -> Option<(&str, &str)> {
    let mut modules: HashMap<&str, (f64, f64)> = HashMap::new();
    for change in changes {
        let costs = modules.entry(change.function.module.as_deref()?).or_default();
        *costs = (costs.0 + change.baseline_cost, costs.1 + change.cost);
    }
    let largest = |cost: fn(&(f64, f64)) -> Option<f64>| {
        modules
            .iter()
            .filter_map(|(name, costs)| Some((*name, cost(costs)?)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let (gone, cost) = largest(|&(before, now)| (now == 0.0).then_some(before))?;
    let (new, _) = largest(|&(before, now)| (before == 0.0).then_some(now))?;

    let within =
        |module| changes.iter().filter(move |change| change.function.module.as_deref() == Some(module));
    let new_names: HashSet<_> = within(new).filter_map(|change| change.function.name.as_deref()).collect();
    let has_moved = |change: &&Change| {
        change.function.name.as_deref().is_some_and(|name| name != UNRESOLVED && new_names.contains(name))
    };
    let moved: f64 = within(gone).filter(has_moved).map(|change| change.baseline_cost).sum();
    let total: f64 = changes.iter().map(|change| change.baseline_cost).sum();
    (moved > cost / 2.0 && cost > NOTABLE_SHARE * total).then_some((gone, new))
}
