//! The fields that the gate judges.

use anyhow::{Result, bail};
use shared::base::UsageError;
use shared::experiment::{Gating, Selection};

use super::fields::{Fields, Operand};
use super::metric::{CPU_TIME, Origin};
use super::samples::Samples;
use crate::model::count::CYCLES;
use crate::model::ids::EventId;

/// The costs of a run, on which repeats should agree. The gate judges them unless fields are chosen.
pub const COSTS: [&str; 5] = ["elapsed", "task-clock", "cpu-clock", "cycles", "instructions"];

pub struct Gated {
    are_chosen: bool,
    has_cpu_time: bool,
}

impl Gated {
    pub fn new<'a>(fields: &Fields, samples: impl Iterator<Item = &'a Samples>) -> Self {
        let series = samples.flat_map(Samples::series).filter(|series| &*series.field.name == CPU_TIME);
        // A mean without its spread, as hyperfine 1 gives, could never earn a pass.
        let has_cpu_time = series.flat_map(|series| &series.runs).all(|run| run.n() == 1);
        Self { are_chosen: fields.chosen.is_some(), has_cpu_time }
    }

    pub fn gating(&self, field: &str) -> Gating {
        match field {
            _ if self.are_chosen => Gating::Required,
            CPU_TIME if self.has_cpu_time => Gating::IfMeasured,
            _ if COSTS.contains(&field) => Gating::IfMeasured,
            _ => Gating::Off,
        }
    }

    pub fn has(&self, field: &str) -> bool {
        self.gating(field) != Gating::Off
    }
}

/// Fails if the gate would have to guess which way a metric of the user's improves.
pub fn check_directions(fields: &Fields, selection: &Selection) -> Result<()> {
    for (name, operand) in fields.chosen.iter().flatten() {
        if let Operand::Metric(position) = *operand
            && fields.metrics[position].origin == Origin::User
            && selection.direction(name).is_none()
            && divides_by_time(fields, position)
        {
            bail!(UsageError(format!(
                "{name} divides by a time or by cycles, so it may be a speed or a cost; \
                 give the gate --higher-is-better {name} or --lower-is-better {name}"
            )));
        }
    }
    Ok(())
}

/// Tries the metric on made-up counts, and so sees through sums and earlier metrics.
fn divides_by_time(fields: &Fields, position: usize) -> bool {
    let value = |time_factor: f64| {
        let mut values: Vec<Option<f64>> = Vec::new();
        for metric in &fields.metrics[..=position] {
            let formula = &fields.formulas[metric.formulas.start];
            let operand = |index: usize| match formula.operands[index] {
                Operand::Metric(earlier) => values[earlier],
                Operand::Count(count) => {
                    // Square roots keep the counts from cancelling each other out.
                    let made_up = (count.index() as f64 + 1.5).sqrt();
                    Some(if is_time_or_cycles(fields, count) { made_up * time_factor } else { made_up })
                }
            };
            values.push(formula.expression.evaluate(operand).ok());
        }
        values[position]
    };
    match (value(0.0), value(1.0), value(1e6)) {
        (Some(_), Some(short), Some(long)) => long < short,
        (none, some, _) => none.is_none() && some.is_some(),
    }
}

/// `cycles:u`, `ref-cycles` and `cpu_clk_unhalted.thread` are cycles too.
fn is_time_or_cycles(fields: &Fields, count: EventId) -> bool {
    let is_spelt_so =
        |spelling: &String| ["cycles", "clk", "-clock", "_time"].iter().any(|word| spelling.contains(word));
    count.is_time() || count == CYCLES || fields.spellings.get(&count).is_some_and(is_spelt_so)
}
