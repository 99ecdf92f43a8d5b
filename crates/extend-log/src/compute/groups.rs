//! Gathers the records that share a row of the summary.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::text::excerpt;
use shared::number::statistics::Moments;
use shared::table::check_size;

use super::summary::Group;
use super::totals::{Adder, Totals, Weighted};
use crate::model::load::Measure;
use crate::model::record::{Value, fields};
use crate::model::sweep::{ConfigurationId, LoggedRecord, Selection, Sweep};

#[derive(Default)]
struct Gathered {
    values: BTreeMap<Measure, Moments>,
    samples: Selection,
}

pub struct Groups<'a> {
    sweep: &'a Sweep,
    /// Records of different names measure different things, so they stay apart.
    groups: BTreeMap<(ConfigurationId, Vec<u8>), Gathered>,
    attributes: BTreeSet<Vec<u8>>,
    /// Attributes that have had no number, with the first such line.
    non_numeric: BTreeMap<Vec<u8>, u64>,
}

impl<'a> Groups<'a> {
    /// For [`Groups::add`] to fill.
    pub fn empty(sweep: &'a Sweep) -> Self {
        Self { sweep, groups: BTreeMap::new(), attributes: BTreeSet::new(), non_numeric: BTreeMap::new() }
    }

    /// A group without attributes for each configuration.
    pub fn of_configurations(sweep: &'a Sweep) -> Self {
        let mut all = Self::empty(sweep);
        for id in (0..sweep.configurations.len()).map(ConfigurationId) {
            all.groups.entry((id, Vec::new())).or_default().samples = sweep[id].samples.clone();
        }
        all
    }

    pub fn add(&mut self, record: LoggedRecord<'_>, warnings: &mut Warnings) -> Result<()> {
        let Some(id) = record.configuration else { return Ok(()) };
        let sweep = self.sweep;
        let group = self.groups.entry((id, record.text.name.to_vec())).or_default();
        group.samples.add(sweep.samples_in(id, record.window));
        for (name, value) in fields(record.text.attributes, Value::attribute)? {
            if sweep.time_keys.contains(&name) {
                continue;
            }
            let Value::Float(value) = value else {
                self.non_numeric.entry(name).or_insert(record.line);
                continue;
            };
            if !value.is_finite() {
                let (log, line, name) = (&sweep.log_name, record.line, excerpt(&name));
                let message = format_args!("{log}:{line}: {name} is {value}, so its mean has no value");
                warnings.add("attributes without a mean", message);
            }
            let one = Moments::one(value);
            let known = group.values.entry(Measure::Attribute(name.to_str_lossy().into_owned()));
            known.and_modify(|all| *all = Moments::pooled([*all, one]).unwrap_or(one)).or_insert(one);
            self.attributes.insert(name);
        }
        check_size(self.groups.len(), 1 + sweep.key_params.len() + self.attributes.len())
    }

    /// In the order of the configurations. The records' name is a parameter if there are several.
    pub fn finish(self, warnings: &mut Warnings) -> Result<Vec<Group>> {
        self.warn_of_partial_means(warnings);
        let sweep = self.sweep;
        check_size(self.groups.len(), sweep.key_params.len())?;
        let (params, mut names) = (&sweep.key_params, self.groups.keys().map(|(_, name)| name));
        let has_several_names = names.next().is_some_and(|first| names.any(|name| name != first));
        let name_key = has_several_names.then_some(name_key(sweep));

        let (mut groups, mut adder) = (Vec::new(), Adder::new(sweep));
        for ((id, name), Gathered { mut values, samples }) in self.groups {
            let mut totals = Totals::default();
            samples.ranges().for_each(|samples| adder.add(&mut totals, sweep[id].recording, samples));
            values.extend(totals.figures(Weighted::moments));
            check_size(groups.len() + 1, params.len() + values.len())?;
            let own = params.iter().filter_map(|key| Some((&key[..], sweep[id].params.get(key)?.spelling())));
            let own = own.chain(name_key.map(|key| (key.as_bytes(), name)));
            let params = own.map(|(key, value)| (key.to_str_lossy(), value.to_str_lossy().into_owned()));
            groups.push(Group { params: params.collect(), values, is_of_peaks: false });
        }
        Ok(groups)
    }

    /// Warns of attributes that are numbers in some records only, as when the benchmark crashed in one.
    fn warn_of_partial_means(&self, warnings: &mut Warnings) {
        for (name, line) in self.non_numeric.iter().filter(|(name, _)| self.attributes.contains(*name)) {
            let (log, name) = (&self.sweep.log_name, excerpt(name));
            let message =
                format_args!("{log}:{line}: {name} is no number, so its mean leaves such records out");
            warnings.add("attributes that are no number", message);
        }
    }
}

/// The key by which a view means the name of a record.
pub fn name_key(sweep: &Sweep) -> &'static str {
    if sweep.key_params.iter().any(|param| param == b"name") { "record" } else { "name" }
}
