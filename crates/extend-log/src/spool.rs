//! Keeps the log's records on disk until their load is known, so that `--join` needs little
//! memory and works on standard input.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};

use anyhow::{Context, Result};
use shared::logfile::{RECORD_MARK, RecordText, pairs};
use shared::scan;

const WHAT: &str = "the temporary copy of the log (TMPDIR says where it goes)";

pub struct Spool {
    file: BufWriter<File>,
    /// The log's own attributes that are named like those to be added.
    pub cpu_attributes: BTreeSet<Vec<u8>>,
    /// Of the records that have a configuration; two are enough to tell that they differ.
    names: BTreeSet<Vec<u8>>,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: BufWriter::new(tempfile::tempfile().context(WHAT)?),
            cpu_attributes: BTreeSet::new(),
            names: BTreeSet::new(),
        })
    }

    pub fn has_several_names(&self) -> bool {
        self.names.len() > 1
    }

    /// Stores a record behind its configuration's index, where a log may hold any text.
    pub fn push(&mut self, record: RecordText<'_>, configuration: Option<usize>) -> Result<()> {
        if configuration.is_some() {
            if !self.has_several_names() && !self.names.contains(record.name) {
                self.names.insert(record.name.to_vec());
            }
            let keys = pairs(record.attributes).flatten().map(|(key, _)| key);
            self.cpu_attributes.extend(keys.filter(|key| key.starts_with(b"cpu_")).map(<[u8]>::to_vec));
        }
        let index = configuration.map(|index| index.to_string()).unwrap_or_default();
        let parts =
            [index.as_bytes(), RECORD_MARK, record.name, b"|", record.params, b"|", record.attributes, b"\n"];
        parts.iter().try_for_each(|part| self.file.write_all(part)).context(WHAT)
    }

    /// Goes through the records in the log's order, as often as asked.
    pub fn replay(
        &mut self,
        mut each: impl FnMut(RecordText<'_>, Option<usize>) -> Result<()>,
    ) -> Result<()> {
        self.file.rewind().context(WHAT)?;
        for line in BufReader::new(self.file.get_ref()).split(b'\n') {
            let line = line.context(WHAT)?;
            let configuration = scan::integer(scan::split_digits(&line).0).map(|index| index as usize);
            each(RecordText::find(&line)?.context(WHAT)?, configuration)?;
        }
        Ok(())
    }
}
