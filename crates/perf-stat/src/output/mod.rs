//! Reads what `perf stat` prints, in any layout, amid whatever the workload printed.

mod collector;
mod csv;
mod json;
mod reading;
mod text;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use shared::input::{Input, Line};
use shared::text::excerpt;
use shared::warning::Warnings;

use self::collector::Collector;
use self::reading::{Reading, Trust};
use crate::event;
use crate::interval::Scope;
use crate::tally::{Rules, Tally};

/// A row has some 150 bytes. Longer lines are the workload's, though a row may end one.
const MAX_ROW_BYTES: usize = 4096;

pub fn read(mut input: Input<'_>, rules: &Rules, warnings: &mut Warnings) -> Result<Tally> {
    let mut reader = Reader::new(input.name(), rules, Scope::Unknown);
    while let Some(line) = input.next_line()? {
        reader.line(line, warnings)?;
    }
    let tally = reader.finish(warnings);
    if tally.intervals == 0 {
        bail!("{}: no counter rows of perf stat, which prints them on standard error", input.name());
    }
    Ok(tally)
}

pub struct Reader {
    rows: Collector,
    /// Lines that could as well be the workload's. They count only if nothing better turns up.
    doubtful_rows: Option<Collector>,
    /// Between `Performance counter stats for` and the seconds.
    in_block: bool,
    after_row: bool,
    separator: Vec<u8>,
}

impl Reader {
    pub(crate) fn new(source: &str, rules: &Rules, scope: Scope) -> Self {
        let collector = || Collector::new(Tally::new(source, rules), scope);
        Self {
            rows: collector(),
            doubtful_rows: Some(collector()),
            in_block: false,
            after_row: false,
            separator: Vec::new(),
        }
    }

    /// Takes in a line, and returns the name of the event if it is a row.
    #[inline]
    pub(crate) fn line(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<Option<usize>> {
        let text = &line.text[line.text.len().saturating_sub(MAX_ROW_BYTES)..];
        let after_row = std::mem::take(&mut self.after_row);
        let name = self.row(text, warnings).with_context(|| line.at.to_string())?;
        if name.is_none() {
            return self
                .other(Line { text, ..line }, after_row, warnings)
                .with_context(|| line.at.to_string());
        }
        Ok(name)
    }

    #[inline(always)]
    fn row(&mut self, line: &[u8], warnings: &mut Warnings) -> Result<Option<usize>> {
        // Once a separator is known, it is the likelier layout.
        if self.separator.is_empty()
            && let Some(reading) = &text::parse(line, self.in_block)
        {
            return self.take(reading, warnings);
        }
        let object = line.trim_ascii_start().starts_with(b"{").then(|| json::Object::parse(line)).flatten();
        let reading = (object.as_ref().and_then(json::Object::reading))
            .or_else(|| csv::parse_with(line, &self.separator))
            .or_else(|| text::parse(line, self.in_block))
            .or_else(|| csv::parse(line, &mut self.separator));
        reading.map_or(Ok(None), |reading| self.take(&reading, warnings))
    }

    #[inline]
    fn take(&mut self, reading: &Reading<'_>, warnings: &mut Warnings) -> Result<Option<usize>> {
        if reading.trust == Trust::Doubtful {
            return self.doubtful_rows.as_mut().map(|rows| rows.push(reading, warnings)).transpose();
        }
        if self.doubtful_rows.is_some() {
            self.doubtful_rows = None;
        }
        self.after_row = true;
        self.rows.push(reading, warnings).map(Some)
    }

    #[cold]
    fn other(&mut self, line: Line<'_>, after_row: bool, warnings: &mut Warnings) -> Result<Option<usize>> {
        let text = line.text;
        if let Some((_, subject)) = text.split_once_str("Performance counter stats for") {
            self.in_block = true;
            let is_system = subject.starts_with(b" 'system wide'") || subject.starts_with(b" 'CPU(s) ");
            self.collectors().for_each(|rows| {
                rows.begin_block(if is_system { Scope::System } else { Scope::Process }, warnings)
            });
        } else if text.starts_with(b"# started on") || text.contains_str("seconds time elapsed") {
            self.in_block = false;
            self.collectors().for_each(|rows| rows.end_run(warnings));
        } else if after_row && let Some(running) = text::continuation(text) {
            self.after_row = true;
            if let Some(running) = running {
                self.rows.amend_running(running);
            }
        } else if !text.starts_with(b"#") {
            return self.glued_row(line, warnings);
        }
        Ok(None)
    }

    fn collectors(&mut self) -> impl Iterator<Item = &mut Collector> {
        [&mut self.rows].into_iter().chain(&mut self.doubtful_rows)
    }

    /// Output that lacks its newline runs into the row that perf prints next.
    fn glued_row(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<Option<usize>> {
        let text = line.text;
        let clear_start =
            text.rfind("{\"").or_else(|| text::padded_timestamp(text)).filter(|&start| start > 0);
        if let Some(start) = clear_start
            && let Some(name) = self.row(&text[start..], warnings)?
        {
            return Ok(Some(name));
        }
        if let Some(reading) = csv::parse_glued(text).filter(|reading| event::is_fixed(reading.event)) {
            let message = format_args!(
                "{}: other output runs into the count of {}; reading it from its first digit. Record with perf stat -o FILE",
                line.at,
                excerpt(reading.event)
            );
            warnings.add("rows mixed with other output", message);
            return self.take(&reading, warnings);
        }
        if json::is_damaged(text) || text::is_damaged(text, self.in_block) {
            let message =
                format_args!("{}: cannot read the row '{}'; skipped", line.at, excerpt(text.trim_ascii()));
            warnings.add("unreadable rows", message);
        }
        Ok(None)
    }

    /// Closes the interval now, without waiting for the next to begin.
    pub(crate) fn end_interval(&mut self, warnings: &mut Warnings) {
        self.rows.end_interval(warnings);
    }

    pub(crate) fn tally(&mut self) -> &mut Tally {
        &mut self.rows.tally
    }

    pub(crate) fn finish(self, warnings: &mut Warnings) -> Tally {
        let mut rows = self.doubtful_rows.filter(|rows| rows.has_fixed_event).unwrap_or(self.rows);
        rows.end_run(warnings);
        rows.tally
    }
}
