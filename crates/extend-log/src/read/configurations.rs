//! `threads=2 value_size=100`: which configuration, and so which recording, a record's parameters mean.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use foldhash::HashMap;
use shared::base::Warnings;
use shared::base::text::excerpt;
use shared::io::input::Location;
use shared::io::logfile::{self, Malformed};

use super::source::Source;
use super::time_keys::TimeKeys;
use crate::model::record::{Fields, Value, fields};
use crate::model::sweep::{Configuration, ConfigurationId, RecordingId, Selection};

/// How many parameter lists are remembered, and how long each may be. A log repeats a few lists
/// thousands of times, but one with a run number in every record must not fill the memory.
const REMEMBERED_SPELLINGS: usize = 4096;
const REMEMBERED_BYTES: usize = 1024;
/// More differing parameters than this tell a user nothing new.
const DIFFERING_PARAMS: usize = 100;

/// A configuration takes a kilobyte of memory, and each of its parameters 200 bytes more.
const MAX_CONFIGURATIONS: usize = 250_000;
const MAX_PARAMS: usize = 2_000_000;

type Texts = Vec<Vec<u8>>;

pub enum Found<'a> {
    Configuration(ConfigurationId),
    /// The record lacks this one of the template's parameters.
    Lacking(&'a str),
}

pub struct Configurations<'a, F> {
    pub list: Vec<Configuration>,
    source: &'a Source,
    time_keys: Option<&'a TimeKeys>,
    first_record_wins: bool,
    on_recording: F,
    /// Of all configurations together.
    params: usize,
    /// By the values of the template's parameters.
    recordings: HashMap<Texts, RecordingId>,
    /// By recording and, with `--window`, by the other parameters.
    by_key: HashMap<(RecordingId, Texts), ConfigurationId>,
    by_spelling: HashMap<Vec<u8>, ConfigurationId>,
    differing: BTreeSet<Vec<u8>>,
}

impl<'a, F: FnMut(Vec<PathBuf>)> Configurations<'a, F> {
    /// `on_recording` gets the possible paths of each recording, when a record first needs it.
    pub fn new(
        source: &'a Source,
        time_keys: Option<&'a TimeKeys>,
        first_record_wins: bool,
        on_recording: F,
    ) -> Self {
        Self {
            list: Vec::new(),
            source,
            time_keys,
            first_record_wins,
            on_recording,
            params: 0,
            recordings: HashMap::default(),
            by_key: HashMap::default(),
            by_spelling: HashMap::default(),
            differing: BTreeSet::new(),
        }
    }

    pub fn find(
        &mut self,
        list: &[u8],
        at: Location<'_>,
        warnings: &mut Warnings,
    ) -> Result<Found<'a>, Malformed> {
        if let Some(&known) = self.by_spelling.get(list) {
            return Ok(Found::Configuration(known));
        }
        let mut params = fields(list, Value::param)?;
        if let Some(lacking) = self.source.params().iter().find(|name| !params.contains_key(name.as_bytes()))
        {
            return Ok(Found::Lacking(lacking));
        }
        let recording = self.recording(list, at, warnings);
        let mut settings = Texts::new();
        if let Some(time_keys) = self.time_keys {
            params.retain(|name, _| !time_keys.names().contains(&name.as_slice()));
            settings.extend(params.iter().flat_map(|(name, value)| [name.clone(), value.canonical()]));
        }
        let next = ConfigurationId(self.list.len());
        let id = *self.by_key.entry((recording, settings)).or_insert(next);
        if id == next {
            self.params += params.len();
            self.list.push(Configuration {
                params,
                recording,
                period: None,
                is_mixed: false,
                samples: Selection::default(),
            });
        } else {
            self.compare(id, &params, at, warnings);
        }
        self.remember(list, id);
        Ok(Found::Configuration(id))
    }

    pub fn check_limits(&self, at: Location<'_>) -> Result<()> {
        if self.list.len() > MAX_CONFIGURATIONS || self.params > MAX_PARAMS {
            bail!(
                "{at}: more than the limit of {MAX_CONFIGURATIONS} configurations, or of {MAX_PARAMS} parameters \
                 in all; log what differs in every record, such as a run's number, as an attribute"
            );
        }
        Ok(())
    }

    /// The parameters that tell the configurations apart.
    pub fn key_params(&self) -> Texts {
        let template = self.source.params().iter().map(String::as_bytes);
        let others = self.list.iter().filter(|_| self.time_keys.is_some());
        let names =
            template.chain(others.flat_map(|configuration| configuration.params.keys().map(Vec::as_slice)));
        let mut seen = BTreeSet::new();
        names.filter(|&name| seen.insert(name)).map(Vec::from).collect()
    }

    fn recording(&mut self, list: &[u8], at: Location<'_>, warnings: &mut Warnings) -> RecordingId {
        let typed = |name: &String| {
            let pairs = logfile::pairs(list).flatten();
            pairs.filter(|(key, _)| *key == name.as_bytes()).last().map(|(_, value)| value)
        };
        let values: Vec<&[u8]> = self.source.params().iter().filter_map(typed).collect();
        let next = RecordingId(self.recordings.len());
        let key = values.iter().map(|value| Value::param(value).spelling()).collect();
        let id = *self.recordings.entry(key).or_insert(next);
        if id == next {
            let paths = self.source.paths(&values);
            if paths.is_empty() {
                let message = format_args!(
                    "{at}: the record's values lead outside the folder of recordings, so it gets no load"
                );
                warnings.add("records that lead outside the folder", message);
            }
            (self.on_recording)(paths);
        }
        id
    }

    fn remember(&mut self, list: &[u8], id: ConfigurationId) {
        if self.by_spelling.len() == REMEMBERED_SPELLINGS {
            self.by_spelling.clear();
        }
        if list.len() <= REMEMBERED_BYTES {
            self.by_spelling.insert(list.to_vec(), id);
        }
    }

    /// Finds out whether one file stands for two experiments, and warns once for each parameter.
    fn compare(&mut self, id: ConfigurationId, params: &Fields, at: Location<'_>, warnings: &mut Warnings) {
        let Configuration { params: first, is_mixed, .. } = &mut self.list[id.0];
        let differs = |name: &&Vec<u8>| {
            let (own, earlier) = (params.get(*name), first.get(*name));
            own != earlier && own.map(Value::canonical) != earlier.map(Value::canonical)
        };
        for name in params.keys().chain(first.keys()).filter(differs).take(DIFFERING_PARAMS) {
            *is_mixed = !self.first_record_wins;
            if self.differing.len() == DIFFERING_PARAMS || !self.differing.insert(name.clone()) {
                continue;
            }
            let name = excerpt(name);
            let outcome = if *is_mixed { "such records get no load" } else { "only the first is written" };
            let remedy = match self.source {
                Source::Folder(..) => format!("add {{{name}}} to --mpstat-file, or "),
                Source::File(_) => String::new(),
            };
            let message = format_args!(
                "{at}: the record shares its mpstat file with an earlier one that differs in {name}, so {outcome}; \
                 {remedy}give each the load of its own time with --window START,END"
            );
            warnings.add("parameters that differ within one file", message);
        }
    }
}
