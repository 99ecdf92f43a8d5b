//! Under `--together`, which fields come from the pairs, and which from the rounds in which each command ran alone.

use super::fields::{Fields, Operand};
use super::recording::Recording;
use super::row::{Gap, Presence};
use super::samples::Samples;
use crate::model::measurement::MAX_RSS;

/// On one CPU beside another program, these say nothing of the command by itself.
const SPOILT_BY_SHARING: [&str; 5] =
    ["elapsed", "duration_time", "context-switches", "cpu-migrations", MAX_RSS];

/// Returns the fields that only runs alone can give. What a command prints may be a speed, so it is among them.
pub fn needing_solitude<'a>(fields: &'a Fields, captures: impl Iterator<Item = &'a str>) -> Vec<String> {
    fields.made_from(SPOILT_BY_SHARING.into_iter().chain(captures))
}

impl Fields {
    /// Returns `counts`, their other names, and the metrics that use any of them.
    pub fn made_from<'a>(&self, counts: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut vocabulary = self.vocabulary.clone();
        let mut names: Vec<String> = counts.map(str::to_owned).collect();
        let mut found: Vec<Operand> = names.iter().map(|name| Operand::Count(vocabulary.add(name))).collect();
        for (position, metric) in self.metrics.iter().enumerate() {
            let mut operands =
                self.formulas[metric.formulas.clone()].iter().flat_map(|formula| &formula.operands);
            if operands.any(|operand| found.contains(operand)) {
                found.push(Operand::Metric(position));
                names.push(metric.name.to_string());
            }
        }
        let chosen = self.chosen.iter().flatten().filter(|(_, operand)| found.contains(operand));
        names.extend(chosen.map(|(name, _)| name.to_string()));
        names
    }
}

/// Takes from a run the values that belong to the other kind of round.
pub fn keep_own_fields(recording: &mut Recording, is_together: bool, needing_solitude: &[String]) {
    recording.samples = Samples::default();
    for row in &mut recording.rows {
        let is_foreign = |name: &str| needing_solitude.iter().any(|own| own == name) == is_together;
        for value in row.values.iter_mut().filter(|value| is_foreign(&value.field.name)) {
            (value.number, value.coverage) = (Err((Gap::Absent, value.field.name.clone())), None);
        }
        // They are still listed here, so that the summary has the fields in their usual order.
        recording.samples.add(row.part.clone(), &row.values, 1);
        for value in row.values.iter_mut().filter(|value| is_foreign(&value.field.name)) {
            value.presence = Presence::Unlisted;
        }
    }
}
