//! Keeps the log's entries on disk until their load is known, so that `--join` and `--window` need
//! little memory and work on standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use anyhow::{Context, Result};
use shared::io::logfile::{RECORD_MARK, RecordText};

use crate::model::stamp::Period;
use crate::model::sweep::{ConfigurationId, Entry, LoggedRecord};

const WHAT: &str = "the temporary copy of the log (TMPDIR says where it goes)";
const NONE: i64 = i64::MIN;

/// Before each line stand its number, its configuration, and the start and end of its window.
type Head = [[u8; 8]; 4];

pub struct Spool {
    file: BufWriter<File>,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile().context(WHAT)?) })
    }

    pub fn push(&mut self, entry: Entry<'_>) -> Result<()> {
        match entry {
            Entry::Trace(line) => self.write([NONE; 4], &[line]),
            Entry::Record(LoggedRecord { text, line, configuration, window }) => {
                let configuration = configuration.map_or(NONE, |id| id.0 as i64);
                let (start, end) = window.map_or((NONE, NONE), |window| (window.start, window.end));
                let parts = [RECORD_MARK, text.name, b"|", text.params, b"|", text.attributes];
                self.write([line as i64, configuration, start, end], &parts)
            }
        }
        .context(WHAT)
    }

    fn write(&mut self, head: [i64; 4], parts: &[&[u8]]) -> io::Result<()> {
        self.file.write_all(head.map(i64::to_le_bytes).as_flattened())?;
        parts.iter().try_for_each(|part| self.file.write_all(part))?;
        self.file.write_all(b"\n")
    }

    /// Like [`Spool::replay`], without the trace lines.
    pub fn replay_records(&mut self, mut each: impl FnMut(LoggedRecord<'_>) -> Result<()>) -> Result<()> {
        self.replay(|entry| match entry {
            Entry::Record(record) => each(record),
            Entry::Trace(_) => Ok(()),
        })
    }

    /// Goes through the entries in the log's order, as often as asked.
    pub fn replay(&mut self, mut each: impl FnMut(Entry<'_>) -> Result<()>) -> Result<()> {
        self.file.rewind().context(WHAT)?;
        let mut file = BufReader::new(self.file.get_ref());
        let (mut head, mut text) = (Head::default(), Vec::new());
        while !file.fill_buf().context(WHAT)?.is_empty() {
            text.clear();
            file.read_exact(head.as_flattened_mut()).context(WHAT)?;
            file.read_until(b'\n', &mut text).context(WHAT)?;
            text.pop();
            let [line, configuration, start, end] = head.map(i64::from_le_bytes);
            each(match RecordText::find(&text)? {
                None => Entry::Trace(&text),
                Some(text) => Entry::Record(LoggedRecord {
                    text,
                    line: line as u64,
                    configuration: (configuration != NONE).then_some(ConfigurationId(configuration as usize)),
                    window: (start != NONE).then_some(Period { start, end }),
                }),
            })?;
        }
        Ok(())
    }
}
