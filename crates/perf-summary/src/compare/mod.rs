//! What changed in cost between the runs of a configuration and their baseline.

mod checks;
mod cost;
pub mod fields;
mod functions;
mod gate;
mod speed;

use anyhow::Result;
use shared::base::Warnings;

pub use self::cost::{CostUnit, Operations, ScaledRecording, scaled};
pub use self::functions::{Adjusted, Change, Changes, Matching};
pub use self::gate::{Check, Rules, Verdict};

/// How many standard errors a change must span. A profile has hundreds of functions to trip over fewer.
const DEVIATIONS: f64 = 4.0;
/// Identical runs on a busy machine differ by up to a factor of two.
pub const FAR_APART: f64 = 3.0;

#[derive(Debug)]
pub struct Comparison<'a> {
    pub runs: Vec<ScaledRecording<'a>>,
    pub baseline: Vec<ScaledRecording<'a>>,
    pub unit: CostUnit,
    /// Means over each side's runs.
    pub baseline_cost: f64,
    pub cost: f64,
    pub changes: Changes,
}

impl<'a> Comparison<'a> {
    /// Neither side may be empty.
    pub fn new(
        runs: Vec<ScaledRecording<'a>>,
        baseline: Vec<ScaledRecording<'a>>,
        matching: Matching,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        checks::comparable(&[&runs[..], &baseline].concat(), matching.ignores_modules, warnings)?;
        let changes = Changes::new(&runs, &baseline, matching);
        if let Some((old, new)) = checks::renamed_module(&changes.all) {
            let message =
                format_args!("{old} seems to have been renamed {new}; compare with --ignore-modules");
            warnings.add(checks::DOUBTS, message);
        }
        let (baseline_cost, cost) = (mean(&totals(&baseline)), mean(&totals(&runs)));
        Ok(Self { unit: runs[0].unit, runs, baseline, baseline_cost, cost, changes })
    }

    pub fn change_percent(&self) -> f64 {
        (self.cost / self.baseline_cost - 1.0) * 100.0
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
