//! Which functions stand out once the machine's speed is taken out.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::speed::{self, LEAST_SAMPLES, Middle, SpeedReference};
use super::{DEVIATIONS, ScaledRecording, mean};
use crate::model::{Function, Profile, UNRESOLVED, Weight, is_address};

/// Beyond sampling noise, a function's cost varies between identical runs by about this part of itself...
const OWN_VARIATION: f64 = 0.12;
/// ...and by about this part of the whole run, since waits for memory and locks land on any function.
const RUN_VARIATION: f64 = 0.003;
/// That guess weighs as much as the variance seen among this many more repeats.
const GUESS_FREEDOM: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Matching {
    pub ignores_modules: bool,
    /// How many comparisons are made at once.
    pub comparisons: usize,
}

#[derive(Debug)]
pub struct Changes {
    /// By the difference in cost, largest first.
    pub all: Vec<Change>,
    /// Of each run, the baseline's last.
    pub slowness: Vec<f64>,
    /// How many functions the machine's speed could be read from.
    pub references: usize,
}

/// Costs and samples are means over a side's runs.
#[derive(Debug)]
pub struct Change {
    pub function: Function,
    pub baseline_samples: Option<f64>,
    pub samples: Option<f64>,
    pub baseline_cost: f64,
    pub cost: f64,
    pub adjusted: Adjusted,
}

/// A function with the machine's speed taken out, in percent of the baseline's total.
#[derive(Clone, Copy, Debug)]
pub struct Adjusted {
    pub baseline_percent: f64,
    pub change_percent: f64,
    pub stands_out: bool,
}

/// The runs of both sides. Every list of costs has the new runs first, then the baseline's.
struct Trial {
    new_runs: usize,
    totals: Vec<f64>,
    costs_of_a_sample: Vec<f64>,
    deviations: f64,
}

impl Changes {
    /// Every run must have a [`ScaledRecording::total`].
    pub fn new(runs: &[ScaledRecording<'_>], baseline: &[ScaledRecording<'_>], matching: Matching) -> Self {
        let all = [runs, baseline].concat();
        let trial = Trial {
            new_runs: runs.len(),
            totals: all.iter().filter_map(ScaledRecording::total).collect(),
            costs_of_a_sample: all.iter().map(ScaledRecording::cost_of_a_sample).collect(),
            // The tail of the normal distribution beyond this is as much smaller as there are more comparisons.
            deviations: (DEVIATIONS.powi(2) + 2.0 * (matching.comparisons as f64).ln()).sqrt(),
        };
        let weights = weights_by_function(&all, matching, Profile::own_costs);
        let left_out = weights_by_function(&all, matching, |profile| {
            profile.left_out.iter().map(|(function, weight)| (function, *weight)).collect()
        });
        let costs_of =
            |weights: &Vec<Weight>| all.iter().zip(weights).map(|(run, &weight)| run.cost(weight)).collect();
        let costs: Vec<Vec<f64>> = weights.values().chain(left_out.values()).map(costs_of).collect();
        let slowness = trial.slowness(&costs);

        let change = |((function, weights), costs): ((Function, Vec<Weight>), &Vec<f64>)| {
            let samples = |side: &[ScaledRecording<'_>], weights: &[Weight]| {
                let counts =
                    side.iter().zip(weights).map(|(run, &weight)| run.recording.profile.samples(weight));
                Some(
                    counts.map(|count| count.map(|count| count as f64)).sum::<Option<f64>>()?
                        / side.len() as f64,
                )
            };

            Change {
                function,
                baseline_samples: samples(baseline, &weights[runs.len()..]),
                samples: samples(runs, &weights),
                baseline_cost: mean(&costs[runs.len()..]),
                cost: mean(&costs[..runs.len()]),
                adjusted: trial.judge(costs, &slowness),
            }
        };
        let mut all: Vec<Change> = weights.into_iter().zip(&costs).map(change).collect();
        let size = |change: &Change| (change.cost - change.baseline_cost).abs();
        all.sort_by(|a, b| size(b).total_cmp(&size(a)));
        Self { all, references: costs.iter().filter_map(|costs| trial.reference(costs)).count(), slowness }
    }

    /// Those that stand out first, and each kind by its adjusted change.
    pub fn ranked(&self) -> Vec<&Change> {
        let mut ranked: Vec<&Change> = self.all.iter().collect();
        let size = |change: &Change| change.adjusted.change_percent.abs();
        ranked.sort_by(|a, b| {
            b.adjusted.stands_out.cmp(&a.adjusted.stands_out).then(size(b).total_cmp(&size(a)))
        });
        ranked
    }

    pub fn standing_out(&self) -> Vec<&Change> {
        self.ranked().into_iter().take_while(|change| change.adjusted.stands_out).collect()
    }

    /// The net change of the functions that stand out.
    pub fn net_percent(&self) -> f64 {
        self.all
            .iter()
            .filter(|change| change.adjusted.stands_out)
            .fold(0.0, |net, change| net + change.adjusted.change_percent)
    }
}

impl Trial {
    /// First roughly, then without the functions that stand out by the rough figure.
    fn slowness(&self, functions: &[Vec<f64>]) -> Vec<f64> {
        let references = functions.iter().filter_map(|costs| self.reference(costs)).collect();
        let by_totals = || self.totals.iter().map(|total| total / mean(&self.totals)).collect();
        let rough = speed::slowness(references, Middle::Narrow).unwrap_or_else(by_totals);
        let unchanged = functions.iter().filter(|costs| !self.judge(costs, &rough).stands_out);
        speed::slowness(unchanged.filter_map(|costs| self.reference(costs)).collect(), Middle::Wide)
            .unwrap_or(rough)
    }

    fn reference(&self, costs: &[f64]) -> Option<SpeedReference> {
        let samples: Vec<f64> =
            costs.iter().zip(&self.costs_of_a_sample).map(|(cost, each)| cost / each).collect();
        samples
            .iter()
            .all(|count| count.round() >= LEAST_SAMPLES)
            .then(|| SpeedReference::new(costs, mean(&samples)))
    }

    fn judge(&self, costs: &[f64], slowness: &[f64]) -> Adjusted {
        let adjusted =
            |costs: &[f64]| costs.iter().zip(slowness).map(|(cost, slow)| cost / slow).collect::<Vec<_>>();
        let (costs, total) = (adjusted(costs), mean(&adjusted(&self.totals)[self.new_runs..]));
        let (new, old) = costs.split_at(self.new_runs);
        let (now, before) = (mean(new), mean(old));

        let sampling = f64::midpoint(now, before) * mean(&adjusted(&self.costs_of_a_sample));
        let guess = sampling + (OWN_VARIATION * now.min(before)).powi(2) + (RUN_VARIATION * total).powi(2);
        let squares = |side: &[f64], mean: f64| side.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>();
        let variance = (GUESS_FREEDOM * guess + squares(new, now) + squares(old, before))
            / (GUESS_FREEDOM + costs.len() as f64 - 2.0);
        let error = (variance / new.len() as f64 + variance / old.len() as f64).sqrt();
        Adjusted {
            baseline_percent: before / total * 100.0,
            change_percent: (now - before) / total * 100.0,
            stands_out: (now - before).abs() > self.deviations * error,
        }
    }
}

fn weights_by_function(
    runs: &[ScaledRecording<'_>],
    matching: Matching,
    costs: fn(&Profile) -> Vec<(&Function, Weight)>,
) -> IndexMap<Function, Vec<Weight>, RandomState> {
    let mut weights: IndexMap<_, Vec<Weight>, _> = IndexMap::default();
    for (index, run) in runs.iter().enumerate() {
        for (function, weight) in costs(&run.recording.profile) {
            let new = || vec![Weight::default(); runs.len()];
            weights.entry(matching.key(function)).or_insert_with(new)[index] += weight;
        }
    }
    weights
}

impl Matching {
    /// Raw addresses and the thread id in a JIT's module differ from run to run, so they are merged.
    pub fn key(self, Function { module, name }: &Function) -> Function {
        let module = module.clone().filter(|_| !self.ignores_modules);
        Function {
            module: module
                .map(|module| if module.starts_with("[JIT] tid ") { "[JIT]".into() } else { module }),
            name: name.clone().map(|name| if is_address(&name) { UNRESOLVED.into() } else { name }),
        }
    }
}
