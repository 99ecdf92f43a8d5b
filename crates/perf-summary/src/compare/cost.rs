//! What a run cost, in a unit that all runs of its workload share.

use std::collections::HashMap;

use serde::Serialize;
use shared::experiment::{Params, Run};

use crate::model::{Benchmark, Recording, WHOLE_SHARE, Weight, Weighting};

/// `--operations`: the work that each run did.
#[derive(Clone, Copy, Debug)]
pub struct Operations {
    pub runs: f64,
    pub baseline: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CostUnit {
    Samples,
    SamplesPerOp,
    Events,
    EventsPerOp,
}

impl CostUnit {
    pub fn is_per_op(self) -> bool {
        matches!(self, Self::SamplesPerOp | Self::EventsPerOp)
    }

    pub fn is_events(self) -> bool {
        matches!(self, Self::Events | Self::EventsPerOp)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Samples => "samples",
            Self::SamplesPerOp => "samples_per_op",
            Self::Events => "events",
            Self::EventsPerOp => "events_per_op",
        }
    }

    /// As it follows a number.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Samples | Self::Events => self.name(),
            Self::SamplesPerOp => "samples/op",
            Self::EventsPerOp => "events/op",
        }
    }
}

/// A recording, with what turns its weights into cost.
#[derive(Clone, Copy, Debug)]
pub struct ScaledRecording<'a> {
    pub recording: &'a Recording,
    pub unit: CostUnit,
    weighting: Weighting,
    /// The cost of one of [`ScaledRecording::amount`]: less for more operations, and more for lost samples.
    pub scale: f64,
}

/// Both sides. Runs that agree in the baseline's parameters may be compared, and so get one unit.
pub fn scaled<'a>(
    sides: [&'a [Run<Recording>]; 2],
    stated: Option<Operations>,
    weighting: Weighting,
) -> [Vec<Run<ScaledRecording<'a>>>; 2] {
    let names = Params::names(sides[1].iter().map(|run| &run.params));
    let workload =
        |run: &'a Run<Recording>| names.iter().map(|name| run.params.get(name)).collect::<Vec<_>>();
    let mut workloads: HashMap<_, Vec<&Recording>> = HashMap::new();
    sides.into_iter().flatten().for_each(|run| workloads.entry(workload(run)).or_default().push(&run.data));
    let rules: HashMap<_, _> =
        workloads.into_iter().map(|(key, all)| (key, Rule::for_all(&all, weighting))).collect();

    let side = |runs: &'a [Run<Recording>], stated: Option<f64>| {
        runs.iter().map(|run| run.with(rules[&workload(run)].scale(&run.data, stated, weighting))).collect()
    };
    [side(sides[0], stated.map(|stated| stated.runs)), side(sides[1], stated.map(|stated| stated.baseline))]
}

struct Rule {
    is_in_events: bool,
    count: Option<fn(&Benchmark) -> Option<u64>>,
}

impl Rule {
    fn for_all(all: &[&Recording], weighting: Weighting) -> Self {
        let counts = |count: fn(&Benchmark) -> Option<u64>| {
            all.iter().map(|run| run.timing.total(count)).collect::<Option<Vec<u64>>>()
        };
        let printed: fn(&Benchmark) -> Option<u64> = |benchmark| benchmark.operations;
        let count = if counts(printed).is_some() {
            Some(printed)
        } else if counts(Benchmark::operations_worked_out).is_some() && !is_same_work(all) {
            Some(Benchmark::operations_worked_out as _)
        } else {
            None
        };
        let wants_events =
            weighting == Weighting::Overhead || all.iter().any(|run| !run.profile.columns.samples);
        Self { is_in_events: wants_events && all.iter().all(|run| run.sampling.event_count.is_some()), count }
    }

    fn scale<'a>(
        &self,
        recording: &'a Recording,
        stated: Option<f64>,
        weighting: Weighting,
    ) -> ScaledRecording<'a> {
        let operations = stated.or(self.count.and_then(|count| Some(recording.timing.total(count)? as f64)));
        let unit = match (self.is_in_events, operations) {
            (false, None) => CostUnit::Samples,
            (false, Some(_)) => CostUnit::SamplesPerOp,
            (true, None) => CostUnit::Events,
            (true, Some(_)) => CostUnit::EventsPerOp,
        };
        // Nothing says where the lost samples fell, so every function gets its share of them.
        let with_lost =
            1.0 + recording.lost_share().filter(|_| recording.sampling.events == 1).unwrap_or_default();
        ScaledRecording { recording, unit, weighting, scale: with_lost / operations.unwrap_or(1.0) }
    }
}

/// Whether db_bench's `(700 of 900 found)` shows that all runs did as much, and not ran as long.
pub fn is_same_work(all: &[&Recording]) -> bool {
    let work = |run: &Recording| run.timing.total(|benchmark| benchmark.operations_of_a_thread);
    all.iter().all(|run| work(run).is_some() && work(run) == work(all[0]))
}

impl ScaledRecording<'_> {
    /// The samples or events that `weight` stands for.
    pub fn amount(&self, weight: Weight) -> f64 {
        let Recording { sampling, profile, .. } = self.recording;
        let share_of =
            |whole: Option<u64>| weight.share as f64 / WHOLE_SHARE as f64 * whole.unwrap_or(0) as f64;
        match (self.unit.is_events(), self.weighting) {
            (true, _) if profile.columns.period => weight.period as f64,
            (true, _) => share_of(sampling.event_count),
            (false, Weighting::Overhead) if profile.columns.share => share_of(self.recording.kept_samples()),
            (false, _) => weight.samples as f64,
        }
    }

    pub fn cost(&self, weight: Weight) -> f64 {
        self.amount(weight) * self.scale
    }

    /// `None` for a report that has only percentages.
    pub fn total(&self) -> Option<f64> {
        let Recording { sampling, profile, .. } = self.recording;
        let amount = match (self.unit.is_events(), profile.whole) {
            // The header's count is exact, where the sum of the percentages is not.
            (true, None) => sampling.event_count? as f64,
            (true, Some(_)) => self.amount(profile.total),
            (false, _) => profile.samples(profile.total)? as f64,
        };
        Some(amount * self.scale).filter(|&cost| cost > 0.0)
    }

    /// What one sample adds to the cost, which decides how large sampling noise is.
    pub fn cost_of_a_sample(&self) -> f64 {
        let events = self.recording.sampling.event_count.filter(|_| self.unit.is_events());
        let period = events
            .zip(self.recording.kept_samples())
            .map(|(events, samples)| events as f64 / samples.max(1) as f64);
        period.unwrap_or(1.0) * self.scale
    }
}
