//! The fields that the gate judges.

use std::collections::HashSet;

use anyhow::{Result, bail};
use shared::base::UsageError;
use shared::experiment::{Gating, Selection, divides_by_time};

use super::fields::{Fields, Operand};
use super::metric::{CPU_TIME, Origin};
use super::recording::{Recording, Roles};
use crate::model::count::CYCLES;
use crate::model::ids::EventId;

/// The costs of a run, on which repeats should agree. The gate judges them unless fields are chosen.
pub const COSTS: [&str; 5] = ["elapsed", "task-clock", "cpu-clock", "cycles", "instructions"];

pub struct Gated {
    are_chosen: bool,
    has_cpu_time: bool,
    /// What a command prints is gated unasked once the user has said which way it improves.
    captured: HashSet<String>,
    /// Under `--together`, the fields of the few rounds alone. Their noise does not hold back a pass.
    advisory: HashSet<String>,
}

impl Gated {
    pub fn new<'a>(
        fields: &Fields,
        selection: &Selection,
        recordings: impl Iterator<Item = &'a Recording> + Clone,
    ) -> Self {
        let series = recordings.clone().flat_map(|recording| recording.samples.series());
        let series = series.filter(|series| &*series.field.name == CPU_TIME);
        // A mean without its spread, as hyperfine 1 gives, could never earn a pass.
        let has_cpu_time = series.flat_map(|series| &series.runs).all(|run| run.n() == 1);
        let mut roles: Vec<&Roles> = recordings.filter_map(|recording| recording.roles.as_deref()).collect();
        roles.dedup();
        let captured = roles.iter().flat_map(|roles| &roles.captured);
        Self {
            are_chosen: fields.chosen.is_some(),
            has_cpu_time,
            captured: captured.filter(|name| selection.direction(name).is_some()).cloned().collect(),
            advisory: roles.iter().flat_map(|roles| &roles.alone).cloned().collect(),
        }
    }

    pub fn gating(&self, field: &str) -> Gating {
        let gating = match field {
            _ if self.are_chosen || self.captured.contains(field) => Gating::Required,
            CPU_TIME if self.has_cpu_time => Gating::IfMeasured,
            _ if COSTS.contains(&field) => Gating::IfMeasured,
            _ => return Gating::Off,
        };
        if self.advisory.contains(field) { Gating::Advisory } else { gating }
    }

    pub fn has(&self, field: &str) -> bool {
        self.gating(field) != Gating::Off
    }
}

/// Fails if the gate would have to guess which way a field of the user's improves.
pub fn check_directions<'a>(
    fields: &Fields,
    selection: &Selection,
    captures: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let captured = fields.made_from(captures);
    for (name, operand) in
        fields.chosen.iter().flatten().filter(|(name, _)| selection.direction(name).is_none())
    {
        let doubt = match *operand {
            _ if captured.iter().any(|captured| **captured == **name) => "comes from the command's output",
            Operand::Metric(at) if is_users_rate(fields, at) => "divides by a time or by cycles",
            _ => continue,
        };
        bail!(UsageError(format!(
            "{name} {doubt}, so it may be a speed or a cost; \
             give the gate --higher-is-better {name} or --lower-is-better {name}"
        )));
    }
    Ok(())
}

/// The user's fields that may be a speed as well as a cost.
pub fn without_direction<'a>(
    fields: &'a Fields,
    selection: &Selection,
    recordings: impl Iterator<Item = &'a Recording>,
) -> HashSet<&'a str> {
    let captured =
        recordings.filter_map(|recording| recording.roles.as_deref()).flat_map(|roles| &roles.captured);
    let rates =
        (0..fields.metrics.len()).filter(|&at| is_users_rate(fields, at)).map(|at| &*fields.metrics[at].name);
    captured.map(String::as_str).chain(rates).filter(|name| selection.direction(name).is_none()).collect()
}

fn is_users_rate(fields: &Fields, position: usize) -> bool {
    let value = |time_factor: f64| {
        let mut values: Vec<Option<f64>> = Vec::new();
        for metric in &fields.metrics[..=position] {
            let formula = &fields.formulas[metric.formulas.start];
            let operand = |index: usize| match formula.operands[index] {
                Operand::Param(value) => Some(value),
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
    fields.metrics[position].origin == Origin::User && divides_by_time(value)
}

/// `cycles:u`, `ref-cycles` and `cpu_clk_unhalted.thread` are cycles too.
fn is_time_or_cycles(fields: &Fields, count: EventId) -> bool {
    let is_spelt_so =
        |spelling: &String| ["cycles", "clk", "-clock", "_time"].iter().any(|word| spelling.contains(word));
    count.is_time() || count == CYCLES || fields.spellings.get(&count).is_some_and(is_spelt_so)
}
