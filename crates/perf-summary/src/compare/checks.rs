//! Whether runs can be compared at all.

use anyhow::{Result, bail};
use shared::base::Warnings;

use super::ScaledRecording;
use crate::model::{Loss, Recording, event};

/// A loss below this share of the samples changes no verdict.
const HARMLESS_LOSS: f64 = 0.005;
/// The period of a clock is exact, so a larger ratio between two runs is another `-F`.
const CLOCKS_AGREE_WITHIN: f64 = 1.02;
/// The period of a hardware event also follows the load.
const OTHERS_AGREE_WITHIN: f64 = 1.25;

pub fn comparable(runs: &[ScaledRecording<'_>], warnings: &mut Warnings) -> Result<()> {
    if let Some(bare) = runs.iter().find(|run| run.total().is_none()) {
        let blamed = runs.iter().find(|run| run.recording.sampling.event_count.is_none()).unwrap_or(bare);
        bail!(
            "{}: percentages alone do not show cost; keep the header's event count in {}, \
             or make the report with perf report -n",
            bare.recording.name,
            blamed.recording.name
        );
    }
    let all = || runs.iter().map(|run| run.recording);
    let unit = runs[0].unit;
    all().filter(|_| !unit.is_cpu_time()).try_for_each(loss_is_known)?;
    if let Some((both, ..)) = unlike(all(), |run| Some(run.profile.columns.function), |a, b| a == b) {
        bail!("{both} have different columns; make both with the same --sort");
    }
    if let Some((both, a, b)) =
        unlike(all(), |run| run.sampling.event.as_deref(), |a, b| event::is_same(a, b))
    {
        bail!("{both} count different events, {a} and {b}; choose one with --event");
    }
    if let Some((both, a, b)) = unlike(all(), benchmarks, |a, b| a == b) {
        bail!("{both} ran different benchmarks, {a} and {b}");
    }
    let is_clock = all().any(|run| run.sampling.event.as_deref().is_some_and(event::is_clock));
    let most = if is_clock { CLOCKS_AGREE_WITHIN } else { OTHERS_AGREE_WITHIN };
    if let Some((both, ..)) = unlike(all(), Recording::period, |a, b| (a / b).max(b / a) <= most)
        && unit.is_samples()
    {
        bail!(
            "{both} were sampled at different rates, so their samples do not compare; \
             keep every report's header, and do without --weight samples"
        );
    }
    let is_counted = |run: &Recording| Some(run.timing.total(|benchmark| benchmark.operations).is_some());
    if let Some((both, ..)) = unlike(all(), is_counted, |a, b| a == b).filter(|_| !unit.is_per_op()) {
        let message =
            format_args!("{both} do not both have a count of operations, so cost is that of a whole run");
        warnings.add("doubts about the comparison", message);
    }
    Ok(())
}

/// The names and values of the first run that has a value, and of one whose value does not agree with that.
fn unlike<'a, T>(
    runs: impl Iterator<Item = &'a Recording>,
    value: impl Fn(&'a Recording) -> Option<T>,
    agree: impl Fn(&T, &T) -> bool,
) -> Option<(String, T, T)> {
    let mut values = runs.filter_map(|run| Some((&run.name, value(run)?)));
    let (first, usual) = values.next()?;
    let (other, value) = values.find(|(_, value)| !agree(&usual, value))?;
    Some((format!("{first} and {other}"), usual, value))
}

fn benchmarks(run: &Recording) -> Option<String> {
    let mut names: Vec<&str> = run.timing.benchmarks.iter().map(|one| one.name.as_str()).collect();
    names.dedup();
    (!names.is_empty()).then(|| names.join("+"))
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
