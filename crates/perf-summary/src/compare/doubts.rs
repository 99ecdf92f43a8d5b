//! Why a comparison cannot pass, whatever its figures say.

use shared::experiment::collapse;
use shared::number::statistics::{Moments, median};

use super::cost::{HARMLESS_MISSING_PERCENT, is_same_work};
use super::fields::{self, WALL};
use super::gate::Compared;
use super::{Comparison, DEVIATIONS, ScaledRecording, totals};
use crate::model::Recording;

/// Identical runs on a busy machine differ by up to a factor of two.
const FAR_APART: f64 = 3.0;
/// Throughput and running time disagree by less than this between identical runs.
const THROUGHPUT_NOISE_PERCENT: f64 = 10.0;
/// From this exit status on, a shell or `timeout` could not start the program.
const NOT_STARTED: u32 = 125;

/// A run that failed, was cut short or lacks rows costs less than it should, and would hide a regression.
pub fn broken_run(comparison: &Comparison<'_>, threshold: f64) -> Option<String> {
    let failure = |run: &Recording| {
        run.timing.timings.iter().find_map(|time| time.exit_status.filter(|&status| status != 0))
    };
    let first = failure(comparison.runs[0].recording);
    // Runs that all exit alike are meant to, as under `timeout`.
    let all_end_alike = comparison.both().all(|run| failure(run.recording) == first);
    let fault = |run: &ScaledRecording<'_>| {
        let Recording { sampling, timing, .. } = run.recording;
        let has_total = sampling.event_count.or(timing.recorded_samples).is_some();
        if let Some(signal) = timing.signal() {
            Some(format!("the program died of signal {signal}"))
        } else if failure(run.recording).is_some_and(|status| !all_end_alike || status >= NOT_STARTED) {
            Some("the program failed".to_owned())
        } else if !has_total && run.missing_percent() > threshold.max(HARMLESS_MISSING_PERCENT) {
            let missing = run.missing_percent();
            Some(format!("{missing:.1}% of its cost is missing, and no header gives the total"))
        } else {
            None
        }
    };
    let usual = median(totals(&comparison.runs))?;
    // The runner has seen its own runs end well.
    let is_short = |run: &&ScaledRecording<'_>| {
        run.recording.timing.round.is_none() && run.total().is_some_and(|total| total * FAR_APART < usual)
    };
    let short = || {
        Some((
            comparison.runs.iter().find(is_short)?,
            "it cost under a third of its repeats, as if cut short".to_owned(),
        ))
    };
    let (run, fault) = comparison.both().find_map(|run| Some((run, fault(run)?))).or_else(short)?;
    Some(format!("{}: {fault}", run.recording.name))
}

/// A fall in db_bench's throughput that the total cannot show, since nothing says how much work was done.
pub fn less_work(Compared { comparison, rows }: Compared<'_>, threshold: f64) -> Option<String> {
    let recordings: Vec<_> = comparison.both().map(|run| run.recording).collect();
    if comparison.unit.is_per_op() || is_same_work(&recordings) {
        return None;
    }
    let micros_per_op = |side: &[ScaledRecording<'_>]| {
        let results = side.iter().flat_map(|run| &run.recording.timing.benchmarks);
        Moments::of(results.map(|result| result.micros_per_op)).map(Moments::mean)
    };
    let slowdown = micros_per_op(&comparison.runs)? / micros_per_op(&comparison.baseline)?;
    let duration =
        fields::row(rows, WALL).change.ratio().unwrap_or(comparison.cost / comparison.baseline_cost);
    // For fixed work the duration would rise by the slowdown, and for fixed time not at all.
    let is_fixed_time = duration < slowdown.sqrt();
    let matters = (slowdown - 1.0) * 100.0 > threshold.max(THROUGHPUT_NOISE_PERCENT);
    (is_fixed_time && matters).then(|| {
        format!(
            "{}: throughput fell by {:.0}% but the run took hardly longer, as with --duration, so its cost is \
             that of less work; give the counts with --operations, or use --gate ops_per_sec",
            recordings[0].name,
            (1.0 - 1.0 / slowdown) * 100.0
        )
    })
}

/// A sign that the new runs did not do the baseline's work, or that their times are not theirs.
pub fn other_work(comparison: &Comparison<'_>) -> Option<String> {
    let has_results = |run: &&ScaledRecording<'_>| !run.recording.timing.benchmarks.is_empty();
    let has_lost_results = |run: &&ScaledRecording<'_>| !run.recording.timing.is_empty() && !has_results(run);
    if let Some(doubt) = collapse(comparison.cost / comparison.baseline_cost) {
        return Some(doubt.to_owned());
    }
    let is_mismatched =
        |run: &&Recording| run.timing.recorded_samples.is_some_and(|all| all < run.profile.total.samples);
    if let Some(run) = comparison.both().map(|run| run.recording).find(is_mismatched) {
        return Some(format!(
            "{} has more samples than its timing file tells of, which is another run's",
            run.name
        ));
    }
    comparison.baseline.iter().find(has_results)?;
    let name = &comparison.runs.iter().find(has_lost_results)?.recording.name;
    Some(format!("{name} lacks the results of db_bench that the baseline has; check that it ran to its end"))
}

/// Whether the rise of the total may be no more than the chance of sampling.
pub fn sampling_noise(comparison: &Comparison<'_>) -> Option<&'static str> {
    let variance = |side: &[ScaledRecording<'_>]| {
        let each = side.iter().map(|run| Some(run.total()? * run.cost_of_a_sample()?));
        Some(each.sum::<Option<f64>>()? / (side.len() as f64).powi(2))
    };
    match variance(&comparison.runs).zip(variance(&comparison.baseline)) {
        _ if comparison.unit.is_cpu_time() => None,
        Some((new, old)) => (comparison.cost - comparison.baseline_cost <= DEVIATIONS * (new + old).sqrt())
            .then_some(
                "there are too few samples to tell that from chance; record longer, or repeat the runs",
            ),
        None => comparison
            .is_one_on_one()
            .then_some("sums of periods do not show how many samples there were; repeat the runs"),
    }
}
