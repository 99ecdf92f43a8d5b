//! The records that the log, CSV and JSON formats list.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use shared::logfile::{Fields, Record, Value, pairs};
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
    /// False only if the row before had the same keys.
    #[serde(skip)]
    pub has_new_keys: bool,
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
            return joined(self.experiments, spool, each);
        }
        for Experiment { configuration, measurement } in self.experiments {
            let params = configuration.params.clone();
            let mut record = Record { name: self.name.into(), params, attributes: Fields::new() };
            for load in &measurement.loads {
                record.attributes = load.attributes();
                let origin = Origin { sample: load.index, timestamp: load.timestamp.as_deref() };
                each(Row { record: &record, origin: Some(origin), has_new_keys: true })?;
            }
        }
        Ok(())
    }
}

fn joined(
    experiments: &[Experiment],
    spool: &mut Spool,
    mut each: impl FnMut(Row<'_>) -> Result<()>,
) -> Result<()> {
    let added: Vec<Fields> = experiments.iter().map(mean_load).collect();
    let mut record = Record { name: Vec::new(), params: Fields::new(), attributes: Fields::new() };
    let mut last_shape = Vec::new();
    spool.replay(|text, configuration| {
        // Successive records mostly differ in their attributes' values alone, so the rest is made once.
        let own = pairs(text.attributes).collect::<Result<Vec<_>, _>>()?;
        let parts = [text.name, text.params].into_iter().chain(own.iter().map(|&(key, _)| key));
        let shape = parts.collect::<Vec<_>>().join(&b'\n');
        let repeats = shape == last_shape;
        if repeats {
            for (key, value) in own {
                record.attributes.get_mut(key).into_iter().for_each(|old| *old = Value::attribute(value));
            }
        } else {
            (record, last_shape) = (Record::cast(text)?, shape);
            let load = configuration.map(|index| added[index].clone()).unwrap_or_default();
            let own = std::mem::replace(&mut record.attributes, load);
            record.attributes.extend(own);
        }
        each(Row { record: &record, origin: None, has_new_keys: !repeats })
    })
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
