//! Whether a comparison is a regression.

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::experiment::old_gate::Gate;
use shared::experiment::{Params, Row, Summary};
use shared::number::statistics::Moments;

use super::checks::{DOUBTS, broken_run};
use super::cost::is_same_work;
use super::fields::{self, COST, MICROS_PER_OP, OPS_PER_SEC, WALL};
use super::{Comparison, DEVIATIONS, ScaledRecording, totals};

/// With fewer functions than this, a change in one cannot be told from one in the machine's speed.
const LEAST_REFERENCES: usize = 3;
/// Throughput and running time disagree by less than this between identical runs.
const THROUGHPUT_NOISE_PERCENT: f64 = 10.0;

/// One item of `--gate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Functions,
    Total,
    /// Any field of the summary but cost, which is `Total`.
    Field(&'static str),
}

impl Check {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Functions, Self::Total]
            .into_iter()
            .chain(fields::names().filter(|&name| name != COST).map(Self::Field))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Functions => "functions",
            Self::Total => "total",
            Self::Field(name) => name,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rules {
    pub checks: Vec<Check>,
    pub threshold_percent: f64,
    /// `--fail-on-regression`
    pub is_enforced: bool,
}

#[derive(Debug)]
pub struct Verdict {
    /// The rise in total cost that counts: the threshold or, without Welch's test, the repeats' spread if wider.
    pub limit_percent: f64,
    pub tripped: Vec<Check>,
}

impl Verdict {
    pub fn is_regression(&self) -> bool {
        !self.tripped.is_empty()
    }
}

impl Rules {
    /// The rows of the summary that trip the gate. They are judged together, for Holm's correction.
    pub fn worse_rows<'a>(&self, summary: &'a Summary, warnings: &mut Warnings) -> Result<Vec<&'a Row>> {
        let gate = Gate::new(self.threshold_percent);
        let is_gated = |field: &str| {
            self.checks.iter().any(|check| matches!(check, Check::Field(name) if *name == field))
        };
        // Each field by itself, since one without values must not pass behind another.
        for name in fields::names().filter(|name| is_gated(name)) {
            gate.judge(summary, |field| field.name == name, warnings)?;
        }
        let is_tested_total =
            |row: &Row| row.field.name == COST && self.has(Check::Total) && row.change.p_value.is_some();
        let rows: Vec<&Row> =
            summary.rows.iter().filter(|row| is_gated(&row.field.name) || is_tested_total(row)).collect();
        Ok(gate.regressions(&rows).into_iter().map(|regression| regression.row).collect())
    }

    pub fn judge(
        &self,
        comparison: &Comparison<'_>,
        params: &Params,
        worse_rows: &[&Row],
        warnings: &mut Warnings,
    ) -> Result<Verdict> {
        let name = &comparison.runs[0].recording.name;
        let mut warn = |message: &str| warnings.add(DOUBTS, format_args!("{name}: {message}"));
        let is_worse =
            |field: &str| worse_rows.iter().any(|row| row.params == *params && row.field.name == field);
        let has_repeats = comparison.runs.len() > 1 && comparison.baseline.len() > 1;
        let spread = if has_repeats { 0.0 } else { spread_percent(comparison) };
        let limit_percent = self.threshold_percent.max(spread);
        let is_past_limit = comparison.change_percent() > limit_percent;

        let trips = |check: &Check| match *check {
            Check::Functions => comparison.changes.net_percent() > self.threshold_percent,
            Check::Total if has_repeats => is_worse(COST),
            Check::Total => is_past_limit && is_beyond_sampling_noise(comparison),
            Check::Field(field) => is_worse(field),
        };
        let verdict = Verdict {
            limit_percent,
            tripped: Check::all().filter(|&check| self.has(check)).filter(trips).collect(),
        };

        if self.has(Check::Total) && !has_repeats && is_past_limit {
            if !verdict.tripped.contains(&Check::Total) {
                let rise = comparison.change_percent();
                warn(&format!("too few samples to tell a rise of {rise:.0}% from chance; record longer"));
            } else if comparison.changes.standing_out().is_empty() {
                warn(
                    "the total rose but no function stands out, as when the machine itself is slower; \
                     use --gate functions, or repeat the runs of both sides",
                );
            }
        }
        if self.has(Check::Functions)
            && !self.has(Check::Total)
            && comparison.changes.references < LEAST_REFERENCES
        {
            warn(
                "too few functions have samples to tell a change of code from the machine's speed; gate the total too",
            );
        }
        if let Some(fall) = self.hidden_fall_percent(comparison).filter(|_| !verdict.is_regression()) {
            let message = format!(
                "throughput fell by {fall:.0}% but the run took hardly longer, as with --duration, so its cost is \
                 that of less work; give the counts with --operations, or use --gate ops_per_sec"
            );
            if self.is_enforced {
                bail!("{name}: {message}");
            }
            warn(&message);
        }
        if let Some(reason) = broken_run(comparison).filter(|_| self.is_enforced && !verdict.is_regression())
        {
            bail!("{reason}, so the gate cannot pass it");
        }
        Ok(verdict)
    }

    fn has(&self, check: Check) -> bool {
        self.checks.contains(&check)
    }

    /// A fall in db_bench's throughput that the total cannot show, since nothing says how much work was done.
    fn hidden_fall_percent(&self, comparison: &Comparison<'_>) -> Option<f64> {
        let Comparison { runs, baseline, unit, .. } = comparison;
        let recordings: Vec<_> = runs.iter().chain(baseline).map(|run| run.recording).collect();
        let is_seen = [MICROS_PER_OP, OPS_PER_SEC].into_iter().any(|field| self.has(Check::Field(field)));
        if is_seen || !self.has(Check::Total) || unit.is_per_op() || is_same_work(&recordings) {
            return None;
        }
        let ratio = |values: fn(&ScaledRecording<'_>) -> Vec<f64>| {
            let mean =
                |side: &[ScaledRecording<'_>]| Moments::of(side.iter().flat_map(values)).map(Moments::mean);
            Some(mean(runs)? / mean(baseline)?).filter(|ratio| ratio.is_finite())
        };
        let slowdown =
            ratio(|run| run.recording.timing.benchmarks.iter().map(|one| one.micros_per_op).collect())?;
        let duration =
            ratio(|run| fields::values(run, WALL)).unwrap_or(comparison.cost / comparison.baseline_cost);
        // For fixed work the duration would rise by the slowdown, and for fixed time not at all.
        let is_fixed_time = duration < slowdown.sqrt();
        let matters = (slowdown - 1.0) * 100.0 > self.threshold_percent.max(THROUGHPUT_NOISE_PERCENT);
        (is_fixed_time && matters).then(|| (1.0 - 1.0 / slowdown) * 100.0)
    }
}

/// The dearest run minus the cheapest, on the side that has several.
fn spread_percent(comparison: &Comparison<'_>) -> f64 {
    let spread = |side: &[ScaledRecording<'_>]| {
        Moments::of(totals(side)).and_then(|all| Some(all.max()? - all.min()?))
    };
    let widest = [&comparison.runs, &comparison.baseline]
        .into_iter()
        .filter_map(|side| spread(side))
        .fold(0.0, f64::max);
    widest / comparison.baseline_cost * 100.0
}

fn is_beyond_sampling_noise(comparison: &Comparison<'_>) -> bool {
    let variance = |side: &[ScaledRecording<'_>]| {
        let each = side.iter().filter_map(|run| Some(run.total()? * run.cost_of_a_sample()));
        each.sum::<f64>() / (side.len() as f64).powi(2)
    };
    let error = (variance(&comparison.runs) + variance(&comparison.baseline)).sqrt();
    comparison.cost - comparison.baseline_cost > DEVIATIONS * error
}
