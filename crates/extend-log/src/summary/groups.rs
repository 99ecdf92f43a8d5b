//! Gathers the records that share a row of the summary.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::text::excerpt;
use shared::number::statistics::Moments;
use shared::table::check_size;

use crate::model::record::{Value, fields};
use crate::model::sweep::{ConfigurationId, LoggedRecord, Selection, Sweep};

pub struct Group {
    pub configuration: ConfigurationId,
    pub name: Option<String>,
    pub attributes: BTreeMap<String, Moments>,
    pub samples: Selection,
}

pub struct Groups<'a> {
    sweep: &'a Sweep,
    /// Records of different names measure different things, so they stay apart.
    groups: BTreeMap<(ConfigurationId, Vec<u8>), Group>,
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
            all.group(id, b"").samples = sweep[id].samples.clone();
        }
        all
    }

    pub fn add(&mut self, record: LoggedRecord<'_>, warnings: &mut Warnings) -> Result<()> {
        let Some(id) = record.configuration else { return Ok(()) };
        let sweep = self.sweep;
        let group = self.group(id, record.text.name);
        group.samples.add(sweep.samples_in(id, record.window));
        let (mut names, mut non_numeric) = (Vec::new(), Vec::new());
        for (name, value) in fields(record.text.attributes, Value::attribute)? {
            if sweep.time_keys.contains(&name) {
                continue;
            }
            let Value::Float(value) = value else {
                non_numeric.push(name);
                continue;
            };
            if !value.is_finite() {
                let (log, line, name) = (&sweep.log_name, record.line, excerpt(&name));
                let message = format_args!("{log}:{line}: {name} is {value}, so its mean has no value");
                warnings.add("attributes without a mean", message);
            }
            super::add(&mut group.attributes, &name.to_str_lossy(), value);
            names.push(name);
        }
        self.attributes.extend(names);
        non_numeric.into_iter().for_each(|name| _ = self.non_numeric.entry(name).or_insert(record.line));
        check_size(self.groups.len(), 1 + sweep.key_params.len() + self.attributes.len())
    }

    /// Of attributes that are numbers in some records only, as when the benchmark crashed in one.
    pub fn warn_of_partial_means(&self, warnings: &mut Warnings) {
        for (name, line) in self.non_numeric.iter().filter(|(name, _)| self.attributes.contains(*name)) {
            let (log, name) = (&self.sweep.log_name, excerpt(name));
            let message =
                format_args!("{log}:{line}: {name} is no number, so its mean leaves such records out");
            warnings.add("attributes that are no number", message);
        }
    }

    fn group(&mut self, configuration: ConfigurationId, name: &[u8]) -> &mut Group {
        self.groups.entry((configuration, name.to_vec())).or_insert_with(|| Group {
            configuration,
            name: None,
            attributes: BTreeMap::new(),
            samples: Selection::default(),
        })
    }

    /// In the order of the configurations. Groups get their name only where it tells them apart.
    pub fn into_list(self) -> impl Iterator<Item = Group> {
        let mut names = self.groups.keys().map(|(_, name)| name);
        let has_several_names = names.next().is_some_and(|first| names.any(|name| name != first));
        self.groups.into_iter().map(move |((_, name), group)| Group {
            name: has_several_names.then(|| name.to_str_lossy().into_owned()),
            ..group
        })
    }
}
