//! What a run cost, in a unit that all runs of its workload share.

use std::collections::HashMap;

use shared::experiment::{Params, Run};

use crate::model::{Benchmark, Company, Recording, Weight, Weighting, are_one_rate};

/// A filter on `#` drops less than this of most reports, and about as much of every run.
pub const HARMLESS_MISSING_PERCENT: f64 = 1.0;

/// `--operations`: the work that each run did.
#[derive(Clone, Copy, Debug)]
pub struct Operations {
    pub runs: f64,
    pub baseline: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CostUnit {
    measure: Measure,
    is_per_op: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    Samples,
    Events,
    /// The kernel's own account of a run that we started. The samples only divide it among the functions.
    CpuTime,
}

impl CostUnit {
    pub fn is_per_op(self) -> bool {
        self.is_per_op
    }

    pub fn is_samples(self) -> bool {
        self.measure == Measure::Samples
    }

    pub fn is_events(self) -> bool {
        self.measure == Measure::Events
    }

    pub fn is_cpu_time(self) -> bool {
        self.measure == Measure::CpuTime
    }

    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    /// As it follows a number.
    pub fn symbol(self) -> &'static str {
        self.words()[1]
    }

    fn words(self) -> [&'static str; 2] {
        match (self.measure, self.is_per_op) {
            (Measure::Samples, false) => ["samples", "samples"],
            (Measure::Samples, true) => ["samples_per_op", "samples/op"],
            (Measure::Events, false) => ["events", "events"],
            (Measure::Events, true) => ["events_per_op", "events/op"],
            (Measure::CpuTime, false) => ["cpu_s", "s"],
            (Measure::CpuTime, true) => ["cpu_s_per_op", "s/op"],
        }
    }
}

/// A recording, with what turns its weights into cost.
#[derive(Clone, Copy, Debug)]
pub struct ScaledRecording<'a> {
    pub recording: &'a Recording,
    pub unit: CostUnit,
    pub operations: Option<f64>,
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
    measure: Measure,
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
        let rates_differ = !are_one_rate(all.iter().filter_map(|run| run.period()));
        let wants_events = all.iter().any(|run| !run.profile.columns.samples)
            || match weighting {
                Weighting::Natural => rates_differ || all.iter().any(|run| !run.profile.has_even_periods),
                Weighting::Original => rates_differ,
                Weighting::Samples => false,
                Weighting::Overhead => true,
            };
        let measure = if all.iter().all(|run| run.timing.round.is_some() && cpu_seconds(run).is_some()) {
            Measure::CpuTime
        } else if wants_events && all.iter().all(|run| run.sampling.event_count.is_some()) {
            Measure::Events
        } else {
            Measure::Samples
        };
        Self { measure, count }
    }

    fn scale<'a>(
        &self,
        recording: &'a Recording,
        stated: Option<f64>,
        weighting: Weighting,
    ) -> ScaledRecording<'a> {
        let operations = stated.or(self.count.and_then(|count| Some(recording.timing.total(count)? as f64)));
        let unit = CostUnit { measure: self.measure, is_per_op: operations.is_some() };
        // Nothing says where the lost samples fell, so every function gets its share of them.
        let scale = match cpu_seconds(recording).filter(|_| unit.is_cpu_time()) {
            Some([sampled, _]) => sampled / recording.kept_samples().unwrap_or_default().max(1) as f64,
            None => {
                1.0 + recording.lost_share().filter(|_| recording.sampling.events == 1).unwrap_or_default()
            }
        };
        ScaledRecording { recording, unit, operations, weighting, scale: scale / operations.unwrap_or(1.0) }
    }
}

/// The CPU time that perf sampled, and the rest: an ordinary user may not sample the kernel.
fn cpu_seconds(run: &Recording) -> Option<[f64; 2]> {
    let timing = run.timing.timings.first()?;
    let (user, system) = timing.user_s.zip(timing.system_s)?;
    let has_kernel = !run
        .sampling
        .event
        .as_deref()
        .is_some_and(|event| event.split_once(':').is_some_and(|(_, modifiers)| modifiers.contains('u')));
    Some(if has_kernel { [user + system, 0.0] } else { [user, system] })
}

/// Whether db_bench's `(700 of 900 found)` shows that all runs did as much, and not ran as long.
pub fn is_same_work(all: &[&Recording]) -> bool {
    let work = |run: &Recording| run.timing.total(|benchmark| benchmark.operations_of_a_thread);
    all.iter().all(|run| work(run).is_some() && work(run) == work(all[0]))
}

impl ScaledRecording<'_> {
    /// The samples or events that `weight` stands for.
    pub fn amount(&self, weight: Weight) -> f64 {
        let profile = &self.recording.profile;
        let goes_by_period = matches!(self.weighting, Weighting::Natural | Weighting::Overhead);
        if self.unit.is_events() {
            profile.events(weight).unwrap_or(weight.samples as f64 * self.recording.period().unwrap_or(0.0))
        } else if goes_by_period && !profile.has_even_periods {
            let percent = profile.percent(weight) * profile.kept_percent().map_or(1.0, |kept| kept / 100.0);
            percent / 100.0 * self.recording.kept_samples().unwrap_or_default() as f64
        } else {
            weight.samples as f64
        }
    }

    pub fn cost(&self, weight: Weight) -> f64 {
        self.amount(weight) * self.scale
    }

    /// With the rows that a filter dropped. `None` for a report that has only percentages.
    pub fn total(&self) -> Option<f64> {
        let Recording { sampling, profile, .. } = self.recording;
        let operations = self.operations.unwrap_or(1.0);
        let total = match self.unit.measure {
            Measure::Samples if !profile.columns.samples => return None,
            _ if profile.whole.is_some() => self.cost(profile.total),
            Measure::Samples if self.missing_percent() <= HARMLESS_MISSING_PERCENT => {
                profile.total.samples as f64 * self.scale
            }
            Measure::Samples => self.recording.kept_samples()? as f64 * self.scale,
            Measure::Events => sampling.event_count? as f64 * self.scale,
            Measure::CpuTime => cpu_seconds(self.recording)?.iter().sum::<f64>() / operations,
        };
        Some(total).filter(|&cost| cost > 0.0)
    }

    /// The part of the total that was spent in the kernel, if perf could not sample there.
    pub fn unsampled_cost(&self) -> Option<f64> {
        let is_in_total = self.unit.is_cpu_time() && self.recording.profile.whole.is_none();
        let [_, seconds] = cpu_seconds(self.recording).filter(|_| is_in_total)?;
        (seconds > 0.0).then(|| seconds / self.operations.unwrap_or(1.0))
    }

    /// What one sample adds to the cost, which decides how large sampling noise is.
    pub fn cost_of_a_sample(&self) -> Option<f64> {
        let samples = self.recording.kept_samples()?.max(1) as f64;
        let events = self.recording.sampling.event_count.filter(|_| self.unit.is_events());
        Some(events.map_or(1.0, |events| events as f64 / samples) * self.scale)
    }

    pub fn company(&self) -> Company {
        self.recording.timing.company()
    }

    pub fn missing_percent(&self) -> f64 {
        self.recording.sampling.missing_percent.unwrap_or_default()
    }
}
