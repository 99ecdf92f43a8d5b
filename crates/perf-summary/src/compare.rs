//! What changed in cost between a recording and its baselines.

use anyhow::{Result, bail};
use indexmap::IndexMap;
use serde::Serialize;
use shared::warning::Warnings;

use crate::profile::{Name, UNRESOLVED, is_address};
use crate::recording::Recording;
use crate::tally::WHOLE_SHARE;

/// How many standard deviations a change must span. A profile has hundreds of functions to trip over fewer.
const DEVIATIONS: f64 = 4.0;
/// Beyond sampling noise, a function's cost varies between identical runs by about this part of itself...
const OWN_VARIATION: f64 = 0.15;
/// ...and by about this part of the whole run, since waits for memory and locks land on any function.
const RUN_VARIATION: f64 = 0.004;

#[derive(Debug)]
pub struct Comparison {
    pub total: Total,
    /// Largest first.
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
pub struct Total {
    pub baselines: Vec<String>,
    pub cost_unit: CostUnit,
    /// The mean over the baselines, like every `baseline_` value.
    pub baseline_cost: f64,
    pub cost: f64,
    pub change_percent: f64,
    /// The rise that counts as a regression: the threshold, or the baselines' spread if that is wider.
    pub limit_percent: f64,
    pub regression: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CostUnit {
    Samples,
    SamplesPerOp,
}

#[derive(Debug)]
pub struct Change {
    pub module: Name,
    pub function: Name,
    pub baseline_samples: f64,
    pub samples: u64,
    pub baseline_cost: f64,
    pub cost: f64,
    pub significant: bool,
}

impl Change {
    pub fn difference(&self) -> f64 {
        self.cost - self.baseline_cost
    }
}

/// A cost, with the variance that sampling gives it.
#[derive(Clone, Copy, Debug)]
struct Estimate {
    cost: f64,
    variance: f64,
}

impl Estimate {
    /// The mean of runs, each given as its samples and what one of them costs.
    fn of(runs: impl Iterator<Item = (u64, f64)>) -> Self {
        let (mut count, mut cost, mut variance) = (0.0, 0.0, 0.0);
        for (samples, each) in runs {
            count += 1.0;
            cost += samples as f64 * each;
            variance += samples as f64 * each * each;
        }
        Self { cost: cost / count, variance: variance / (count * count) }
    }
}

impl Comparison {
    pub fn new(
        current: &Recording,
        baselines: &[Recording],
        threshold_percent: f64,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let runs: Vec<&Recording> = [current].into_iter().chain(baselines).collect();
        check_comparable(&runs, warnings)?;
        let operations: Option<Vec<u64>> = runs.iter().map(|run| run.timing.operations()).collect();
        let cost_unit = if operations.is_some() { CostUnit::SamplesPerOp } else { CostUnit::Samples };
        let each: Vec<f64> =
            operations.unwrap_or(vec![1; runs.len()]).into_iter().map(|count| 1.0 / count as f64).collect();
        let costs = Costs { each: &each };

        let totals: Vec<u64> = runs.iter().map(|run| run.profile.total.samples).collect();
        let (now, before) = costs.estimates(&totals);
        let change_percent = (now.cost / before.cost - 1.0) * 100.0;
        let limit_percent = threshold_percent.max(costs.baseline_spread(&totals) / before.cost * 100.0);
        let is_beyond_noise = now.cost - before.cost > DEVIATIONS * (now.variance + before.variance).sqrt();
        if change_percent > limit_percent && !is_beyond_noise {
            let message = format_args!(
                "{}: too few samples to tell a rise of {change_percent:.0}% from chance; record longer",
                current.name
            );
            warnings.add("short recordings", message);
        }
        let total = Total {
            baselines: baselines.iter().map(|run| run.name.clone()).collect(),
            cost_unit,
            baseline_cost: before.cost,
            cost: now.cost,
            change_percent,
            limit_percent,
            regression: change_percent > limit_percent && is_beyond_noise,
        };

        let change = |((module, function), samples): ((Name, Name), Vec<u64>)| {
            let (now, before) = costs.estimates(&samples);
            Change {
                module,
                function,
                baseline_samples: samples[1..].iter().map(|&count| count as f64).sum::<f64>()
                    / baselines.len() as f64,
                samples: samples[0],
                baseline_cost: before.cost,
                cost: now.cost,
                significant: costs.is_significant(&samples, &total),
            }
        };
        let mut changes: Vec<Change> = samples_by_function(&runs).into_iter().map(change).collect();
        changes.sort_by(|a, b| b.difference().abs().total_cmp(&a.difference().abs()));
        if total.regression && !changes.iter().any(|change| change.significant) {
            let message = format_args!(
                "{}: the total rose but no function stands out, as when the machine itself is slower; \
                 give several reruns as --baseline to measure that",
                current.name
            );
            warnings.add("doubts about the comparison", message);
        }
        Ok(Self { total, changes })
    }
}

/// Turns samples into cost. In every slice the current run comes first, then the baselines.
struct Costs<'a> {
    each: &'a [f64],
}

impl Costs<'_> {
    fn estimates(&self, samples: &[u64]) -> (Estimate, Estimate) {
        let runs = samples.iter().copied().zip(self.each.iter().copied());
        (Estimate::of(runs.clone().take(1)), Estimate::of(runs.skip(1)))
    }

    /// The dearest baseline minus the cheapest.
    fn baseline_spread(&self, samples: &[u64]) -> f64 {
        let costs = samples.iter().zip(self.each).skip(1).map(|(&count, each)| count as f64 * each);
        costs.clone().fold(0.0, f64::max) - costs.fold(f64::INFINITY, f64::min)
    }

    /// Whether a function's cost lies clearly outside everything between its baseline and
    /// what the drift of the rest of the run would have made of that.
    fn is_significant(&self, samples: &[u64], total: &Total) -> bool {
        let (now, before) = self.estimates(samples);
        let rest_before = total.baseline_cost - before.cost;
        let drift = if rest_before > 0.0 { (total.cost - now.cost) / rest_before } else { 1.0 };
        let expected = now.cost.clamp(before.cost * drift.clamp(0.0, 1.0), before.cost * drift.max(1.0));
        let variance = now.variance
            + before.variance
            + (OWN_VARIATION * expected.min(now.cost)).powi(2)
            + (RUN_VARIATION * total.cost.min(total.baseline_cost)).powi(2);
        (now.cost - expected).abs() > (DEVIATIONS * variance.sqrt()).max(self.baseline_spread(samples))
    }
}

/// Raw addresses and the thread id in a JIT's module differ from run to run, so they are merged.
fn samples_by_function(runs: &[&Recording]) -> IndexMap<(Name, Name), Vec<u64>> {
    let mut samples: IndexMap<_, Vec<u64>> = IndexMap::new();
    for (index, run) in runs.iter().enumerate() {
        for ((module, function), weight) in &run.profile.functions {
            let module =
                module.clone().map(|name| if name.starts_with("[JIT] tid ") { "[JIT]".into() } else { name });
            let function =
                function.clone().map(|name| if is_address(&name) { UNRESOLVED.into() } else { name });
            samples.entry((module, function)).or_insert_with(|| vec![0; runs.len()])[index] += weight.samples;
        }
    }
    samples
}

fn check_comparable(runs: &[&Recording], warnings: &mut Warnings) -> Result<()> {
    let event = |run: &Recording| run.profile.event.as_ref().map(|name| without_precision(name).to_owned());
    let period = |run: &Recording| {
        // The header also counts the periods of rows that a filter dropped.
        let is_nearly_whole = run.profile.total.share >= WHOLE_SHARE / 10 * 9;
        is_nearly_whole.then_some(run.profile.event_count? as f64 / run.profile.total.samples as f64)
    };
    let benchmarks = |run: &Recording| {
        run.timing.benchmarks.iter().map(|benchmark| benchmark.name.clone()).collect::<Vec<_>>()
    };
    let names = |run: &Recording| (run.profile.columns.module, run.profile.columns.function);
    let current = runs[0];
    for run in runs {
        let both = format!("{} and {}", current.name, run.name);
        if !run.profile.columns.samples {
            bail!("{}: percentages alone do not show cost; make the report with perf report -n", run.name);
        }
        if names(run) != names(current) {
            bail!("{both} have different columns; make both with the same --sort");
        }
        if let Some((ours, theirs)) = event(current).zip(event(run)).filter(|(ours, theirs)| ours != theirs) {
            bail!("{both} count different events, {ours} and {theirs}; choose one with --event");
        }
        let rates_differ = period(current)
            .zip(period(run))
            .is_some_and(|(ours, theirs)| !(0.8..1.25).contains(&(ours / theirs)));
        // The period of a clock is set by the user; that of a hardware event also follows the load.
        if rates_differ && event(run).is_some_and(|name| name.contains("-clock")) {
            bail!("{both} were sampled at different rates, so their costs do not compare; use the same -F");
        }
        let mut warn =
            |message| warnings.add("doubts about the comparison", format_args!("{both} {message}"));
        if rates_differ {
            warn("have samples of different periods; check that both were recorded with the same -F");
        }
        if current.timing.operations().is_some() != run.timing.operations().is_some() {
            warn("do not both have a count of operations, so cost is plain samples");
        } else if current.timing.operations().is_some() && benchmarks(current) != benchmarks(run) {
            warn("ran different benchmarks");
        }
    }
    Ok(())
}

/// `cycles:ppp` and `cycles:P` count what `cycles` does.
fn without_precision(event: &str) -> &str {
    let stripped = event.trim_end_matches(['p', 'P']);
    if stripped.contains([':', '/']) { stripped.trim_end_matches(':') } else { event }
}
