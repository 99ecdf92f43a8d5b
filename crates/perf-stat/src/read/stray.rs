//! `2548,cycles`
//!
//! Lines that may as well be the workload's. They are kept in case nothing that is surely perf's turns up.

use std::mem;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::io::input::{Ending, Line};

const MAX_KEPT_BYTES: usize = 4 << 20;
const MAX_TEXT_BYTES: usize = 8192;

#[derive(Default)]
pub struct Stray {
    /// Whether the kept rows are being read as perf's.
    pub is_trusted: bool,
    /// The start of what was no row at all, which may say why there is none.
    pub text: String,
    lines: Vec<KeptLine>,
    bytes: usize,
    has_fixed_event: bool,
}

pub struct KeptLine {
    pub text: Vec<u8>,
    pub number: u64,
    pub ending: Ending,
}

impl Stray {
    pub fn keep_row(&mut self, line: Line<'_>, ending: Ending, is_of_fixed_event: bool) {
        self.has_fixed_event |= is_of_fixed_event;
        self.bytes += line.text.len() + size_of::<KeptLine>();
        if self.bytes <= MAX_KEPT_BYTES {
            self.lines.push(KeptLine { text: line.text.to_vec(), number: line.at.line, ending });
        }
    }

    pub fn keep_frame(&mut self, line: Line<'_>) {
        self.keep_row(line, Ending::Newline, false);
    }

    pub fn keep_text(&mut self, line: &[u8]) {
        if self.text.len() < MAX_TEXT_BYTES {
            self.text.extend([&line.to_str_lossy(), " "]);
        }
    }

    /// The lines to read again, as perf's. There are none unless one of them names a well-known event.
    pub fn trust(&mut self) -> Result<Vec<KeptLine>> {
        if !self.has_fixed_event || self.is_simpleperfs() {
            return Ok(Vec::new());
        }
        if self.bytes > MAX_KEPT_BYTES {
            bail!("rows that have neither perf's columns nor its runtime are limited to 4 MiB");
        }
        self.is_trusted = true;
        Ok(mem::take(&mut self.lines))
    }

    /// Whether this is hyperfine's report, one of its tables, or its JSON amid other text.
    pub fn is_hyperfines(&self) -> bool {
        let marks = ["Time (mean ± σ)", "command,mean,stddev", "| Command | Mean", "\"results\":"];
        marks.iter().any(|mark| self.text.contains(mark))
    }

    /// Android's simpleperf has other columns in its CSV.
    pub fn is_simpleperfs(&self) -> bool {
        self.text.contains("Performance counter statistics,")
    }
}
