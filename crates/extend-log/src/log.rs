//! One pass over the benchmark's log, to find its configurations.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use foldhash::HashMap;
use shared::input::{Input, Line, Location};
use shared::logfile::{self, Fields, Malformed, RecordText, Value};
use shared::text::{excerpt, list};
use shared::warning::Warnings;

use crate::template::Template;

/// The records that agree in the template's parameters, and so share an mpstat file.
#[derive(Debug)]
pub struct Configuration {
    /// All the parameters of the first such record.
    pub params: Fields,
}

/// Reads the log. `on_configuration` gets the possible file names of each configuration as it
/// first appears; `on_record` gets each record and the index of its configuration.
pub fn scan(
    input: &mut Input<'_>,
    template: &Template,
    skipped_names: &[String],
    warnings: &mut Warnings,
    on_configuration: impl FnMut(Vec<PathBuf>),
    mut on_record: impl FnMut(RecordText<'_>, Option<usize>) -> Result<()>,
) -> Result<Vec<Configuration>> {
    let mut scanner = Scanner {
        template,
        skipped_names,
        warnings,
        on_configuration,
        configurations: Vec::new(),
        by_key: HashMap::default(),
        by_spelling: HashMap::default(),
        differing: BTreeSet::new(),
        first_unmatched: None,
        unmatched: Warnings::default(),
    };
    while let Some(line) = input.next_line()? {
        match scanner.line(line) {
            Ok(Kind::Text) => {}
            Ok(Kind::Record(record, configuration)) => on_record(record, configuration)?,
            Err(cause) => {
                let message =
                    format_args!("{}: {cause}; the line is cut or malformed, and is skipped", line.at);
                scanner.warnings.add("malformed lines", message);
            }
        }
    }
    if !scanner.configurations.is_empty() {
        scanner.warnings.append(scanner.unmatched);
        return Ok(scanner.configurations);
    }
    let Some(params) = scanner.first_unmatched else {
        bail!("{}: no usable record of the form '[::] name | params | attributes'", input.name());
    };
    bail!(
        "{}: no record has the parameters {}; the first has {}. Say how the files are named with --mpstat-file",
        input.name(),
        list(template.params()),
        if params.is_empty() { "none".to_owned() } else { list(params.keys().map(|key| key.as_bstr())) },
    )
}

/// How many parameter lists are remembered, and how long each may be. A log repeats a few lists
/// thousands of times, but one with a run number in every record must not fill the memory.
const REMEMBERED_SPELLINGS: usize = 4096;
const REMEMBERED_BYTES: usize = 1024;
/// More differing parameters than this tell a user nothing new.
const DIFFERING_PARAMS: usize = 100;

enum Kind<'a> {
    Text,
    Record(RecordText<'a>, Option<usize>),
}

struct Scanner<'a, F> {
    template: &'a Template,
    skipped_names: &'a [String],
    warnings: &'a mut Warnings,
    on_configuration: F,
    configurations: Vec<Configuration>,
    by_key: HashMap<Vec<Vec<u8>>, usize>,
    by_spelling: HashMap<Vec<u8>, usize>,
    differing: BTreeSet<Vec<u8>>,
    first_unmatched: Option<Fields>,
    /// Kept apart, since one error says it better if no record matches.
    unmatched: Warnings,
}

impl<F: FnMut(Vec<PathBuf>)> Scanner<'_, F> {
    fn line<'a>(&mut self, line: Line<'a>) -> Result<Kind<'a>, Malformed> {
        let Some(record) = RecordText::find(line.text)? else {
            return Ok(Kind::Text);
        };
        let check = |list| logfile::pairs(list).try_for_each(|pair| pair.map(drop));
        check(record.attributes)?;
        if self.skipped_names.iter().any(|name| name.as_bytes() == record.name) {
            check(record.params)?;
            return Ok(Kind::Record(record, None));
        }
        if let Some(&known) = self.by_spelling.get(record.params) {
            return Ok(Kind::Record(record, Some(known)));
        }
        let configuration = self.configuration(record.params, line.at)?;
        if let Some(index) = configuration
            && record.params.len() <= REMEMBERED_BYTES
        {
            if self.by_spelling.len() == REMEMBERED_SPELLINGS {
                self.by_spelling.clear();
            }
            self.by_spelling.insert(record.params.to_vec(), index);
        }
        Ok(Kind::Record(record, configuration))
    }

    fn configuration(&mut self, list: &[u8], at: Location<'_>) -> Result<Option<usize>, Malformed> {
        let params = logfile::fields(list, Value::param)?;
        let mut key = Vec::new();
        for name in self.template.params() {
            let Some(value) = params.get(name.as_bytes()) else {
                let message = format_args!("{at}: the record has no parameter {name}, so it gets no load");
                self.unmatched.add("records without the template's parameters", message);
                self.first_unmatched.get_or_insert(params);
                return Ok(None);
            };
            key.push(value.spelling());
        }
        if let Some(&known) = self.by_key.get(&key) {
            self.compare(known, &params, at);
            return Ok(Some(known));
        }

        let typed = |name: &String| {
            let pairs = logfile::pairs(list).flatten();
            pairs.filter(|(key, _)| *key == name.as_bytes()).last().map(|(_, value)| value)
        };
        let values: Vec<&[u8]> = self.template.params().iter().filter_map(typed).collect();
        let file_names = self.template.file_names(&values);
        if file_names.is_empty() {
            let message = format_args!("{at}: the record's values lead outside INDIR, so it gets no load");
            self.warnings.add("records that lead outside INDIR", message);
        }
        (self.on_configuration)(file_names);
        self.by_key.insert(key, self.configurations.len());
        self.configurations.push(Configuration { params });
        Ok(Some(self.configurations.len() - 1))
    }

    /// Warns, once for each parameter, when one file stands for what may be two experiments.
    fn compare(&mut self, configuration: usize, params: &Fields, at: Location<'_>) {
        let first = &self.configurations[configuration].params;
        if params == first {
            return;
        }
        for name in params.keys().chain(first.keys()) {
            if params.get(name) != first.get(name)
                && self.differing.len() < DIFFERING_PARAMS
                && self.differing.insert(name.clone())
            {
                let name = excerpt(name);
                let message = format_args!(
                    "{at}: the record shares its mpstat file with an earlier one that differs in {name}; \
                     if each has its own file, add {{{name}}} to --mpstat-file"
                );
                self.warnings.add("parameters that differ within one file", message);
            }
        }
    }
}
