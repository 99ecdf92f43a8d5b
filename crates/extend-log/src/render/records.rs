//! The records that the log, CSV and JSON formats list.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use shared::logfile::{Fields, Record, Value};
use shared::text::excerpt;
use shared::warning::Warnings;

use crate::Experiment;
use crate::load::Means;
use crate::spool::Spool;

/// One record for each sample or, given the spool of `--join`, the log's own records.
pub struct Records<'a> {
    pub name: &'a str,
    pub experiments: &'a [Experiment],
    pub spool: Option<&'a mut Spool>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(flatten)]
    pub record: &'a Record,
    #[serde(flatten)]
    pub origin: Option<Origin<'a>>,
}

/// The sample that a record was made from.
#[derive(Serialize)]
pub struct Origin<'a> {
    pub sample: usize,
    pub timestamp: Option<&'a str>,
}

impl Records<'_> {
    pub fn for_each(&mut self, mut each: impl FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        if let Some(spool) = &mut self.spool {
            let added: Vec<Fields> = self.experiments.iter().map(mean_load).collect();
            return spool.replay(|mut record, configuration| {
                if let Some(index) = configuration {
                    let own = std::mem::replace(&mut record.attributes, added[index].clone());
                    record.attributes.extend(own);
                }
                each(Row { record: &record, origin: None })
            });
        }
        for Experiment { configuration, measurement } in self.experiments {
            let params = configuration.params.clone();
            let mut record = Record { name: self.name.into(), params, attributes: Fields::new() };
            for load in &measurement.loads {
                record.attributes = load.attributes();
                let origin = Origin { sample: load.index, timestamp: load.timestamp.as_deref() };
                each(Row { record: &record, origin: Some(origin) })?;
            }
        }
        Ok(())
    }
}

/// A record keeps its own `cpu_usr`, and so does not get the measured one.
pub fn warn_of_clashes(experiments: &[Experiment], spool: &Spool, warnings: &mut Warnings) {
    let added: BTreeSet<Vec<u8>> =
        experiments.iter().flat_map(|experiment| mean_load(experiment).into_keys()).collect();
    for name in added.intersection(&spool.cpu_attributes) {
        let name = excerpt(name);
        let message =
            format_args!("records have their own {name}; they keep it and do not get the measured one");
        warnings.add("attributes that clash", message);
    }
}

fn mean_load(experiment: &Experiment) -> Fields {
    let means = Means::of_attributes(&experiment.measurement.loads);
    means.iter().map(|(name, mean)| (format!("cpu_{name}").into(), Value::Float(mean))).collect()
}
