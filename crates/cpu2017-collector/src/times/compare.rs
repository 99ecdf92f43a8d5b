//! Speed-ups over a baseline.

use shared::base::Warnings;
use shared::base::text::list;
use shared::number::statistics::{Change, Moments, geometric_mean};

use super::score::Scored;
use crate::model::catalog::{Suite, Workload};
use crate::model::timing::Timing;

pub struct Comparison {
    pub baseline: Scored,
    /// For the workloads that both sides have.
    speedups: Vec<(Workload, Speedup)>,
    suites: Vec<(Suite, SuiteSpeedup)>,
}

#[derive(Clone, Copy, Default)]
pub struct Speedup {
    /// That of the selected iterations. Above 1 is faster.
    pub factor: Option<f64>,
    /// The change over all iterations, which tells whether the sides differ by more than they scatter.
    pub speed: Change,
    pub instructions: Change,
}

/// Geometric means over the workloads that both sides ran.
#[derive(Clone, Copy, Default)]
pub struct SuiteSpeedup {
    pub factor: Option<f64>,
    /// How many workloads the factor is over.
    pub compared: usize,
    pub instructions: Change,
}

impl Comparison {
    pub fn new(own: &Scored, baseline: Scored, warnings: &mut Warnings) -> Self {
        let timings = own.run.timings.iter();
        let pairs: Vec<_> =
            timings.filter_map(|own| Some((own, baseline.run.timing(&own.workload)?))).collect();
        warn_of_mismatches(own, &baseline, &pairs, warnings);
        let speedups: Vec<_> =
            pairs.iter().map(|(own, old)| (own.workload.clone(), Speedup::new(own, old))).collect();
        let suite_speedup = |suite: Suite| {
            let members = speedups.iter().filter(|(workload, _)| workload.suite == Some(suite));
            (suite, SuiteSpeedup::new(members.map(|(_, speedup)| speedup)))
        };
        let suites = own.scores.iter().map(|score| suite_speedup(score.suite)).collect();
        Self { baseline, speedups, suites }
    }

    pub fn speedup(&self, workload: &Workload) -> Speedup {
        self.speedups
            .iter()
            .find(|(known, _)| known == workload)
            .map(|(_, speedup)| *speedup)
            .unwrap_or_default()
    }

    pub fn suite_speedup(&self, suite: Suite) -> SuiteSpeedup {
        self.suites.iter().find(|(known, _)| *known == suite).map(|(_, speedup)| *speedup).unwrap_or_default()
    }
}

impl Speedup {
    fn new(own: &Timing, baseline: &Timing) -> Self {
        let of_ratios = own.ratio().zip(baseline.ratio()).map(|(own, baseline)| own / baseline);
        let of_times =
            || Some(baseline.seconds()? / own.seconds()?).filter(|_| own.unequal_copies(baseline).is_none());
        let factor = of_ratios.or_else(of_times);
        // A ratio is proportional to copies over seconds, and a log rounds that to two places.
        let speeds = |timing: &Timing| {
            let copies = if of_ratios.is_some() { timing.copies? as f64 } else { 1.0 };
            let speeds = Moments::of(timing.times().map(|seconds| copies / seconds))?;
            // Times that were rounded to 133, 133 and 133 do scatter, by up to their last digit.
            let (seconds, spread) = (timing.seconds()?, speeds.stddev()?);
            let hidden = speeds.mean() * timing.source.last_digit_of(seconds) / seconds;
            Some(if hidden > spread { Moments::reported(speeds.n(), speeds.mean(), hidden) } else { speeds })
        };
        let samples = factor.and(speeds(baseline).zip(speeds(own)));
        let count = |timing: &Timing| timing.instructions.map(|count| count as f64);
        Self {
            factor,
            speed: samples.map(|(before, after)| Change::of_moments(before, after)).unwrap_or_default(),
            instructions: Change::of_means(count(baseline), count(own)),
        }
    }
}

impl SuiteSpeedup {
    fn new<'a>(speedups: impl Iterator<Item = &'a Speedup> + Clone) -> Self {
        let factors = speedups.clone().filter_map(|speedup| speedup.factor);
        let instructions: Vec<_> = speedups.map(|speedup| speedup.instructions).collect();
        Self {
            compared: factors.clone().count(),
            factor: geometric_mean(factors),
            instructions: Change::geometric_mean(&instructions),
        }
    }
}

fn warn_of_mismatches(
    own: &Scored,
    baseline: &Scored,
    pairs: &[(&Timing, &Timing)],
    warnings: &mut Warnings,
) {
    let Some(path) = own.run.timings.first().map(|timing| timing.source.path.display()) else { return };
    for (side, other, name) in [(own, baseline, "this run"), (baseline, own, "the baseline")] {
        let alone = side.run.timings.iter().map(|timing| &timing.workload);
        let alone: Vec<_> = alone.filter(|workload| other.run.timing(workload).is_none()).collect();
        if !alone.is_empty() {
            let names = list(alone.iter().map(|workload| &workload.name));
            warnings.add(
                "unpaired workloads",
                format_args!("{path}: no speed-up for what only {name} has: {names}"),
            );
        }
    }
    let (tune, baseline_tune) = (own.run.id.experiment.tune, baseline.run.id.experiment.tune);
    if tune != baseline_tune {
        let message = format_args!(
            "{path}: the baseline has no {} run, so its {} is taken",
            tune.name(),
            baseline_tune.name()
        );
        warnings.add("unlike runs", message);
    }
    for (own, baseline) in pairs.iter().filter(|(own, baseline)| own.ratio().and(baseline.ratio()).is_none())
    {
        if let Some((copies, baseline_copies)) = own.unequal_copies(baseline)
            && own.seconds().and(baseline.seconds()).is_some()
        {
            let name = &own.workload.name;
            let message = format_args!(
                "{path}: {name} has no speed-up: times of {copies} and of {baseline_copies} copies cannot be compared"
            );
            warnings.add("unlike runs", message);
        }
    }
}
