//! From the runs of a measurement, made just now or read back, to recordings.

use std::sync::Arc;

use anyhow::{Context, Error, Result};
use indexmap::IndexMap;
use shared::base::Warnings;
use shared::experiment::Params;

use crate::compute::recording::{Recording, Roles};
use crate::compute::row::{Kind, Row};
use crate::compute::sharing;
use crate::compute::tally::{Rules, Tally};
use crate::model::event::{Override, Vocabulary};
use crate::model::measurement::{MeasuredRun, Measurement, Side};
use crate::read;

pub struct Reading<'a> {
    rules: &'a Rules,
    /// That of the rules, with the events that stood for fields in this measurement.
    vocabulary: Vocabulary,
    roles: Arc<Roles>,
}

impl<'a> Reading<'a> {
    pub fn new(measurement: &Measurement, rules: &'a Rules) -> Result<Self> {
        let mut vocabulary = rules.fields.vocabulary.clone();
        for event in &measurement.setup.events {
            let own: Override = event.parse().map_err(Error::msg)?;
            if vocabulary.overrides.iter().all(|given| given.count != own.count) {
                vocabulary.overrides.push(own);
            }
        }
        let (fields, captures) = (&rules.fields, measurement.captures());
        let alone = measurement.has_pairs().then(|| sharing::needing_solitude(fields, captures.clone()));
        let roles = Roles { captured: fields.made_from(captures), alone: alone.unwrap_or_default() };
        Ok(Self { rules, vocabulary, roles: roles.into() })
    }

    pub fn recording(&self, run: &MeasuredRun, warnings: &mut Warnings) -> Result<Recording> {
        let (intervals, names) = read::measured::intervals(run, &self.vocabulary, warnings)?;
        let rules = self.rules.with_params(&run.params.iter().collect());
        let (mut tally, mut rows) = (Tally::of_command(&rules), Vec::new());
        let mut keep = |row: &Row| {
            // There may be thousands of runs, and only JSON has keys for what is unlisted.
            let values = row.values.iter().filter(|value| self.rules.shows_rows || value.is_listed());
            let mut row =
                Row { values: values.cloned().collect(), part: row.part.clone(), compared: None, ..*row };
            for value in row.values.iter_mut().filter(|value| run.captured.contains_key(&*value.field.name)) {
                value.field.kind = Kind::Metric;
            }
            rows.reserve_exact(rows.is_empty().into());
            rows.push(row);
            Ok(())
        };
        for mut interval in intervals {
            tally.add(&mut interval, &names, &mut keep)?;
        }
        // Under the command's name, what holds for all its runs is said once.
        let recording = tally.finish(&run.command, &names, &mut keep, warnings)?;
        let (is_baseline, roles) = (run.side == Side::Baseline, Some(Arc::clone(&self.roles)));
        let mut recording = Recording { rows, round: Some(run.round), is_baseline, roles, ..recording };
        if !self.roles.alone.is_empty() {
            sharing::keep_own_fields(&mut recording, run.together, &self.roles.alone);
        }
        Ok(recording)
    }
}

/// The runs of a measurement that was read back from `source`, each with its parameters.
pub fn record(
    source: &str,
    measurement: &Measurement,
    rules: &Rules,
    warnings: &mut Warnings,
) -> Result<Vec<(Params, Recording)>> {
    let fault = measurement.fault().map(|failure| format!("its measurement ended early ({failure})"));
    if let Some(fault) = &fault {
        warnings.add("unfinished measurements", format_args!("{source}: {fault}"));
    }
    let reading = Reading::new(measurement, rules).context(source.to_owned())?;
    let record = |run: &MeasuredRun| {
        let recording =
            reading.recording(run, warnings).with_context(|| format!("{source}: {}", run.source))?;
        Ok((run.params.iter().collect(), Recording { fault: fault.clone(), ..recording }))
    };
    measurement.runs.iter().map(record).collect()
}

/// Returns what a run adds to the summary, unless it is split into parts.
pub fn values(recording: &Recording) -> IndexMap<String, f64> {
    let mut all: Vec<_> =
        recording.samples.series().filter(|_| recording.samples.parts().count() == 1).collect();
    all.sort_by_key(|series| series.rank);
    all.into_iter()
        .filter_map(|series| Some((series.field.name.to_string(), series.runs.first()?.mean())))
        .collect()
}
