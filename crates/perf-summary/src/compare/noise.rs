//! How far a function's cost differs between the sides, and how far it would by chance.

use super::speed::{self, LEAST_SAMPLES, Middle, SpeedReference};
use super::{ScaledRecording, mean};

/// What a function's cost varies by beyond sampling noise, as standard deviations.
struct Variation {
    of_itself: f64,
    /// Waits for memory and locks land on any function.
    of_the_run: f64,
}

/// Between identical runs. Repeats average it out.
const BETWEEN_RUNS: Variation = Variation { of_itself: 0.12, of_the_run: 0.003 };
/// Between two programs that run together and share the caches. More pairs do not average it out.
const WITHIN_PAIRS: Variation = Variation { of_itself: 0.015, of_the_run: 0.001 };
/// The expected variance weighs as much as that seen among this many more repeats.
const GUESS_FREEDOM: f64 = 3.0;

/// A function's cost in the runs that have it, by their position: the new runs first, then the baseline's.
#[derive(Clone, Debug, Default)]
pub struct Costs(Vec<(usize, f64)>);

/// A function with the machine's speed taken out, in percent of the baseline's total.
#[derive(Clone, Copy, Debug, Default)]
pub struct Difference {
    pub baseline_percent: f64,
    pub change_percent: f64,
    /// The standard error of the change. It is infinite if nothing shows the noise.
    pub error_percent: f64,
}

/// The runs of both sides, and how slow the machine was in each.
pub struct Noise {
    new_runs: usize,
    /// Whether each new run ran together with the baseline's run at the same position.
    is_paired: bool,
    totals: Vec<f64>,
    /// Of each run, as a multiple of the usual.
    pub slowness: Vec<f64>,
    /// The baseline's mean total at the usual speed.
    total: f64,
    /// What a sample adds to the cost of each run, if all tell.
    sample_costs: Option<Vec<f64>>,
    /// The sampling variance of a cost of 1, at the usual speed.
    sampling: f64,
    /// The largest share of its cost that a run's rows lack.
    missing: f64,
}

impl Costs {
    /// Runs must come in order.
    pub fn add(&mut self, run: usize, cost: f64) {
        match self.0.last_mut() {
            Some((last, sum)) if *last == run => *sum += cost,
            Some(_) => self.0.push((run, cost)),
            None => self.0 = vec![(run, cost)],
        }
    }

    pub fn sum(functions: impl Iterator<Item = Self>) -> Self {
        let mut all: Vec<(usize, f64)> = functions.flat_map(|costs| costs.0).collect();
        all.sort_by_key(|&(run, _)| run);
        let mut sum = Self::default();
        all.into_iter().for_each(|(run, cost)| sum.add(run, cost));
        sum
    }

    fn sides(&self, new_runs: usize) -> [&[(usize, f64)]; 2] {
        self.0.split_at(self.0.partition_point(|&(run, _)| run < new_runs)).into()
    }
}

impl Variation {
    fn variance(&self, cost: f64, total: f64) -> f64 {
        (self.of_itself * cost).powi(2) + (self.of_the_run * total).powi(2)
    }
}

impl Noise {
    /// `runs` has the new runs first. The machine's speed is read from `functions`: first roughly, and then
    /// without those that stand out by the rough figure.
    pub fn new(
        runs: &[ScaledRecording<'_>],
        new_runs: usize,
        is_paired: bool,
        functions: &[&Costs],
        stands_out: impl Fn(Difference) -> bool,
    ) -> Self {
        let totals: Vec<f64> = runs.iter().filter_map(ScaledRecording::total).collect();
        let usual = mean(&totals);
        let by_totals = totals.iter().map(|total| total / usual).collect();
        let mut noise = Self {
            new_runs,
            is_paired,
            totals,
            slowness: Vec::new(),
            total: 0.0,
            sample_costs: runs.iter().map(ScaledRecording::cost_of_a_sample).collect(),
            sampling: 0.0,
            missing: runs.iter().map(ScaledRecording::missing_percent).fold(0.0, f64::max) / 100.0,
        };
        noise.set_slowness(by_totals, functions);
        for middle in [Middle::Narrow, Middle::Wide] {
            let is_unchanged =
                |costs: &Costs| middle == Middle::Narrow || !stands_out(noise.difference(costs));
            let references =
                functions.iter().filter_map(|costs| noise.reference(costs).filter(|_| is_unchanged(costs)));
            if let Some(slowness) = speed::slowness(references.collect(), middle) {
                noise.set_slowness(noise.of_each_run(slowness), functions);
            }
        }
        noise
    }

    /// The mean cost of the new runs and of the baseline's, as measured.
    pub fn means(&self, costs: &Costs) -> [f64; 2] {
        let sides = costs.sides(self.new_runs);
        [0, 1].map(|side| sides[side].iter().fold(0.0, |sum, (_, cost)| sum + cost) / self.counts()[side])
    }

    /// `None` for a function with too few samples to show the machine's speed.
    pub fn reference(&self, costs: &Costs) -> Option<SpeedReference> {
        let (costs, samples): (Vec<f64>, Vec<f64>) = if self.is_paired {
            // The two runs of a pair met the same machine, so only the sides as wholes can differ.
            let means = self.means(costs);
            means.map(|cost| (cost, cost * self.new_runs as f64 / self.sampling)).into_iter().unzip()
        } else if costs.0.len() == self.totals.len() {
            let each = |run: usize| self.sample_costs.as_ref().map_or(self.sampling, |each| each[run]);
            costs.0.iter().map(|&(run, cost)| (cost, cost / each(run))).unzip()
        } else {
            return None;
        };
        let has_enough = samples.iter().all(|count| count.round() >= LEAST_SAMPLES);
        has_enough.then(|| SpeedReference::new(&costs, mean(&samples)))
    }

    pub fn difference(&self, costs: &Costs) -> Difference {
        let ([now, before], squares) = self.spread(costs);
        let [new_runs, old_runs] = self.counts();
        let (sampling, smaller) = (f64::midpoint(now, before) * self.sampling, now.min(before));
        let variance = if self.is_paired {
            let seen = self.squares_of_pairs(costs, now - before);
            (GUESS_FREEDOM * 2.0 * sampling + seen) / (GUESS_FREEDOM + new_runs - 1.0) / new_runs
                + WITHIN_PAIRS.variance(smaller, self.total)
        } else {
            let guess = sampling + BETWEEN_RUNS.variance(smaller, self.total);
            (GUESS_FREEDOM * guess + squares) / (GUESS_FREEDOM + new_runs + old_runs - 2.0)
                * (1.0 / new_runs + 1.0 / old_runs)
        };
        // A function that a report does not list may be among the rows that it lacks.
        let hidden = if costs.0.len() < self.totals.len() { self.missing * self.total / 2.0 } else { 0.0 };
        let [baseline_percent, change_percent, error_percent] =
            [before, now - before, variance.sqrt().hypot(hidden)].map(|cost| cost / self.total * 100.0);
        Difference { baseline_percent, change_percent, error_percent }
    }

    fn counts(&self) -> [f64; 2] {
        [self.new_runs, self.totals.len() - self.new_runs].map(|count| count as f64)
    }

    /// Pairs have a slowness for each side, which is multiplied by that of each pair's total.
    fn of_each_run(&self, slowness: Vec<f64>) -> Vec<f64> {
        if !self.is_paired {
            return slowness;
        }
        let ((new, old), usual) = (self.totals.split_at(self.new_runs), mean(&self.totals));
        let pairs = || new.iter().zip(old).map(|(new, old)| new.midpoint(*old) / usual);
        slowness.into_iter().flat_map(|side| pairs().map(move |pair| side * pair)).collect()
    }

    fn set_slowness(&mut self, slowness: Vec<f64>, functions: &[&Costs]) {
        let adjusted =
            |costs: &[f64]| costs.iter().zip(&slowness).map(|(cost, slow)| cost / slow).collect::<Vec<_>>();
        self.total = mean(&adjusted(&self.totals)[self.new_runs..]);
        let sampling = self.sample_costs.as_ref().map(|each| mean(&adjusted(each)));
        self.slowness = slowness;
        self.sampling = sampling.unwrap_or_else(|| self.sampling_among_repeats(functions));
    }

    /// Where the number of samples is unknown, all variance among the repeats is taken for sampling noise.
    fn sampling_among_repeats(&self, functions: &[&Costs]) -> f64 {
        let squares: f64 = functions.iter().map(|costs| self.spread(costs).1).sum();
        match self.totals.len() - 2 {
            0 => f64::INFINITY,
            freedom => (squares / freedom as f64 / self.total).max(f64::EPSILON * self.total),
        }
    }

    /// At the usual speed: each side's mean, and the sum of the squared distances from those means.
    fn spread(&self, costs: &Costs) -> ([f64; 2], f64) {
        let [new, old] = [0, 1].map(|side| {
            let (costs, runs) = (costs.sides(self.new_runs)[side], self.counts()[side]);
            let adjusted = || costs.iter().map(|&(run, cost)| cost / self.slowness[run]);
            let mean = adjusted().fold(0.0, |sum, cost| sum + cost) / runs;
            let of_absent = (runs - costs.len() as f64) * mean * mean;
            (mean, adjusted().map(|cost| (cost - mean).powi(2)).sum::<f64>() + of_absent)
        });
        ([new.0, old.0], new.1 + old.1)
    }

    fn squares_of_pairs(&self, costs: &Costs, mean: f64) -> f64 {
        let mut distances = vec![-mean; self.new_runs];
        for &(run, cost) in &costs.0 {
            let sign = if run < self.new_runs { 1.0 } else { -1.0 };
            distances[run % self.new_runs] += sign * cost / self.slowness[run];
        }
        distances.iter().map(|distance| distance * distance).sum()
    }
}
