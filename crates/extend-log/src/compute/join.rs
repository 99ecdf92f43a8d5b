//! `--join`: adds to each of the log's records the mean load of its samples.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;
use shared::base::Warnings;
use shared::base::text::excerpt;
use shared::io::logfile::{Malformed, pairs};

use super::totals::{Adder, Totals};
use crate::model::load::Measure;
use crate::model::record::{Fields, Record, Value};
use crate::model::sweep::{LoggedRecord, RecordingId, Sweep};

/// Stands before the name of each attribute that is added.
pub const PREFIX: &str = "cpu_";
/// With `--window`, each record may have samples of its own, whose means must not fill the memory.
const REMEMBERED_MEANS: usize = 4096;

type Samples = (RecordingId, Range<usize>);

pub struct Joiner<'a> {
    sweep: &'a Sweep,
    adder: Adder<'a>,
    means: HashMap<Samples, Fields>,
    record: Record,
    /// All of the last record but its attributes' values.
    shape: (Option<Samples>, Vec<u8>),
}

pub struct Joined<'a> {
    pub record: &'a Record,
    /// False only if the record before had the same keys.
    pub has_new_keys: bool,
}

impl<'a> Joiner<'a> {
    pub fn new(sweep: &'a Sweep) -> Self {
        let record = Record { name: Vec::new(), params: Fields::new(), attributes: Fields::new() };
        Self { sweep, adder: Adder::new(sweep), means: HashMap::default(), record, shape: (None, Vec::new()) }
    }

    pub fn join(&mut self, logged: LoggedRecord<'_>) -> Result<Joined<'_>, Malformed> {
        let (sweep, text) = (self.sweep, logged.text);
        let samples =
            logged.configuration.map(|id| (sweep[id].recording, sweep.samples_in(id, logged.window)));
        let own = pairs(text.attributes).collect::<Result<Vec<_>, _>>()?;
        let names = [text.name, text.params].into_iter().chain(own.iter().map(|&(key, _)| key));
        let shape = (samples, names.collect::<Vec<_>>().join(&b'\n'));
        // Successive records mostly differ in their attributes' values alone, so the rest is made once.
        let has_new_keys = shape != self.shape;
        if has_new_keys {
            let mut attributes = shape.0.clone().map(|samples| self.mean_load(samples)).unwrap_or_default();
            (self.record, self.shape) = (Record::cast(text)?, shape);
            attributes.append(&mut self.record.attributes);
            self.record.attributes = attributes;
        } else {
            for (key, value) in own {
                self.record
                    .attributes
                    .get_mut(key)
                    .into_iter()
                    .for_each(|old| *old = Value::attribute(value));
            }
        }
        Ok(Joined { record: &self.record, has_new_keys })
    }

    fn mean_load(&mut self, samples: Samples) -> Fields {
        if self.means.len() == REMEMBERED_MEANS {
            self.means.clear();
        }
        let means = self.means.entry(samples).or_insert_with_key(|(recording, samples)| {
            let mut totals = Totals::default();
            self.adder.add(&mut totals, *recording, samples.clone());
            totals.by_measure.remove(&Measure::Busy);
            let means = totals.by_measure.into_iter().map(|(measure, all)| (measure.name(), all.mean()));
            means.map(|(name, mean)| (format!("{PREFIX}{name}").into(), Value::Float(mean))).collect()
        });
        means.clone()
    }
}

/// The log's own attributes that are named like the added ones.
#[derive(Default)]
pub struct ClashingKeys(BTreeSet<Vec<u8>>);

impl ClashingKeys {
    pub fn note(&mut self, record: LoggedRecord<'_>) {
        if record.configuration.is_some() {
            let keys = pairs(record.text.attributes).flatten();
            self.0.extend(keys.filter_map(|(key, _)| Some(key.strip_prefix(PREFIX.as_bytes())?.to_vec())));
        }
    }

    /// A record keeps its own `cpu_usr`, and so does not get the measured one.
    pub fn warn_of_clashes(&self, sweep: &Sweep, warnings: &mut Warnings) {
        if self.0.is_empty() {
            return;
        }
        let loads = sweep.recordings.iter().flat_map(|recording| &recording.loads);
        let measures = loads.flat_map(|load| load.known()).filter(|(measure, _)| **measure != Measure::Busy);
        let mut measured = BTreeSet::new();
        measured.extend(measures.map(|(measure, _)| measure.name().as_bytes()));
        for name in self.0.iter().filter(|name| measured.contains(name.as_slice())) {
            let name = excerpt(name);
            let message = format_args!(
                "records have their own {PREFIX}{name}; they keep it and do not get the measured one"
            );
            warnings.add("attributes that clash", message);
        }
    }
}
