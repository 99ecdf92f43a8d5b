//! Speed-ups over a baseline.

use shared::base::Warnings;
use shared::base::text::list;
use shared::number::statistics::{self, Moments, Shift, change_percent, geometric_mean};

use super::score::Scored;
use crate::model::catalog::{Suite, Workload};
use crate::model::timing::Timing;

pub struct Comparison {
    pub baseline: Scored,
    /// For the workloads that both sides have.
    changes: Vec<(Workload, Change)>,
    suites: Vec<(Suite, SuiteChange)>,
}

#[derive(Clone, Copy, Default)]
pub struct Change {
    /// Above 1 is faster.
    pub speedup: Option<f64>,
    /// Whether the speeds of the two sides' iterations differ by more than they scatter.
    pub p_value: Option<f64>,
    pub verdict: Option<Shift>,
    pub instructions_percent: Option<f64>,
}

/// Geometric means over the workloads that both sides ran.
#[derive(Clone, Copy, Default)]
pub struct SuiteChange {
    pub speedup: Option<f64>,
    /// How many workloads the speed-up is over.
    pub compared: usize,
    pub instructions_percent: Option<f64>,
}

impl Comparison {
    pub fn new(own: &Scored, baseline: Scored, warnings: &mut Warnings) -> Self {
        let timings = own.run.timings.iter();
        let pairs: Vec<_> =
            timings.filter_map(|own| Some((own, baseline.run.timing(&own.workload)?))).collect();
        warn_of_mismatches(own, &baseline, &pairs, warnings);
        let changes: Vec<_> =
            pairs.iter().map(|(own, old)| (own.workload.clone(), Change::new(own, old))).collect();
        let suite_change = |suite: Suite| {
            let members = changes.iter().filter(|(workload, _)| workload.suite == Some(suite));
            (suite, SuiteChange::new(members.map(|(_, change)| change)))
        };
        let suites = own.scores.iter().map(|score| suite_change(score.suite)).collect();
        Self { baseline, changes, suites }
    }

    pub fn change(&self, workload: &Workload) -> Change {
        self.changes
            .iter()
            .find(|(known, _)| known == workload)
            .map(|(_, change)| *change)
            .unwrap_or_default()
    }

    pub fn suite_change(&self, suite: Suite) -> SuiteChange {
        self.suites.iter().find(|(known, _)| *known == suite).map(|(_, change)| *change).unwrap_or_default()
    }
}

impl Change {
    fn new(own: &Timing, baseline: &Timing) -> Self {
        let of_ratios = own.ratio().zip(baseline.ratio()).map(|(own, baseline)| own / baseline);
        let speedup = of_ratios.or_else(|| Some(baseline.seconds()? / own.seconds()?));
        // A ratio is proportional to copies over seconds, and a log rounds that to two places.
        let speeds = |timing: &Timing| {
            let copies = if of_ratios.is_some() { timing.copies? as f64 } else { 1.0 };
            Moments::of(timing.times().map(|seconds| copies / seconds))
        };
        let samples = speedup.and(speeds(baseline).zip(speeds(own)));
        let speed = samples.map(|(before, after)| statistics::Change::of_moments(before, after));
        let counts = baseline.instructions.zip(own.instructions);
        Self {
            speedup,
            p_value: speed.and_then(|change| change.p_value),
            verdict: speed.and_then(statistics::Change::shift),
            instructions_percent: counts
                .and_then(|(before, after)| change_percent(before as f64, after as f64)),
        }
    }
}

impl SuiteChange {
    fn new<'a>(changes: impl Iterator<Item = &'a Change> + Clone) -> Self {
        let speedups = changes.clone().filter_map(|change| change.speedup);
        let growths = changes.filter_map(|change| Some(1.0 + change.instructions_percent? / 100.0));
        Self {
            compared: speedups.clone().count(),
            speedup: geometric_mean(speedups),
            instructions_percent: geometric_mean(growths).and_then(|mean| change_percent(1.0, mean)),
        }
    }
}

fn warn_of_mismatches(
    own: &Scored,
    baseline: &Scored,
    pairs: &[(&Timing, &Timing)],
    warnings: &mut Warnings,
) {
    for (side, other, name) in [(own, baseline, "this run"), (baseline, own, "the baseline")] {
        let alone = side.run.timings.iter().map(|timing| &timing.workload);
        let alone: Vec<_> = alone.filter(|workload| other.run.timing(workload).is_none()).collect();
        if !alone.is_empty() {
            let names = list(alone.iter().map(|workload| &workload.name));
            warnings.add("unpaired workloads", format_args!("no speed-up for what only {name} has: {names}"));
        }
    }
    let (tune, baseline_tune) = (own.run.id.experiment.tune, baseline.run.id.experiment.tune);
    if tune != baseline_tune {
        let message =
            format_args!("the baseline has no {} run, so its {} is taken", tune.name(), baseline_tune.name());
        warnings.add("unlike runs", message);
    }
    for (own, baseline) in pairs.iter().filter(|(own, baseline)| own.ratio().and(baseline.ratio()).is_none())
    {
        if let Some((copies, baseline_copies)) = own.copies.zip(baseline.copies)
            && copies != baseline_copies
            && own.seconds().and(baseline.seconds()).is_some()
        {
            let name = &own.workload.name;
            let message = format_args!(
                "{name}: copies were {copies} against {baseline_copies}, which a speed-up of times ignores"
            );
            warnings.add("unlike runs", message);
        }
    }
}
