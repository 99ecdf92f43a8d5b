//! What changed in cost between the runs of a configuration and their baseline.

mod checks;
mod cost;
mod doubts;
pub mod fields;
mod functions;
pub mod gate;
mod matching;
mod noise;
mod speed;

use anyhow::Result;
use shared::base::Warnings;

pub use self::cost::{CostUnit, Operations, ScaledRecording, scaled};
use self::functions::Design;
pub use self::functions::{Changes, FunctionChange, Role};
pub use self::gate::Rules;
pub use self::matching::{Matching, is_jit};
pub use self::noise::Difference;
use crate::model::Company;

/// How many standard errors a change must span. A profile has hundreds of functions to trip over fewer.
const DEVIATIONS: f64 = 4.0;

#[derive(Debug)]
pub struct Comparison<'a> {
    pub runs: Vec<ScaledRecording<'a>>,
    pub baseline: Vec<ScaledRecording<'a>>,
    pub unit: CostUnit,
    /// Means over each side's runs.
    pub baseline_cost: f64,
    pub cost: f64,
    pub matching: Matching,
    pub changes: Changes,
}

impl<'a> Comparison<'a> {
    /// Neither side may be empty. `comparisons` is how many are made at once.
    pub fn new(
        mut runs: Vec<ScaledRecording<'a>>,
        mut baseline: Vec<ScaledRecording<'a>>,
        ignores_modules: bool,
        comparisons: usize,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let round = |run: &ScaledRecording<'_>| run.recording.timing.round;
        for side in [&mut runs, &mut baseline] {
            side.sort_by_key(|run| round(run).map(|round| round.id));
        }
        let is_paired = runs.iter().map(round).eq(baseline.iter().map(round))
            && runs.iter().all(|run| run.company() == Company::Together);
        let both = [&runs[..], &baseline].concat();
        checks::comparable(&both, warnings)?;
        let profiles: Vec<_> = both.iter().map(|run| &run.recording.profile).collect();
        let matching = Matching::new(&profiles, ignores_modules);
        let changes = Changes::new(&runs, &baseline, &matching, Design { is_paired, comparisons });
        let (baseline_cost, cost) = (mean(&totals(&baseline)), mean(&totals(&runs)));
        Ok(Self { unit: runs[0].unit, runs, baseline, baseline_cost, cost, matching, changes })
    }

    pub fn both(&self) -> impl Iterator<Item = &ScaledRecording<'a>> {
        self.runs.iter().chain(&self.baseline)
    }

    pub fn has_repeats(&self) -> bool {
        self.runs.len() > 1 && self.baseline.len() > 1
    }

    pub fn is_one_on_one(&self) -> bool {
        self.runs.len() == 1 && self.baseline.len() == 1
    }

    pub fn is_together(&self) -> bool {
        self.both().all(|run| run.company() == Company::Together)
    }

    /// Whether `--only` has kept a part of each profile.
    fn is_of_a_part(&self) -> bool {
        self.runs[0].recording.profile.whole.is_some()
    }

    fn has_equal_operations(&self) -> bool {
        self.both().all(|run| run.operations == self.runs[0].operations)
    }

    /// The change that most functions share, which as a rule is the machine's.
    pub fn common_change_percent(&self) -> f64 {
        let (new, old) = self.changes.slowness.split_at(self.runs.len());
        (mean(new) / mean(old) - 1.0) * 100.0
    }

    /// For each baseline run, what turns its amounts into its part of those that the new runs would
    /// have had together, on their machine and with nothing changed.
    pub fn baseline_scales(&self) -> impl Iterator<Item = (&ScaledRecording<'a>, f64)> {
        let (new, old) = self.changes.slowness.split_at(self.runs.len());
        let amount_of_a_cost: f64 =
            self.runs.iter().zip(new).map(|(run, slowness)| slowness / run.scale).sum();
        let share = amount_of_a_cost / old.len() as f64;
        self.baseline.iter().zip(old).map(move |(run, slowness)| (run, run.scale / slowness * share))
    }
}

fn totals(runs: &[ScaledRecording<'_>]) -> Vec<f64> {
    runs.iter().filter_map(ScaledRecording::total).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
