//! Reads what `perf stat` prints, in any layout, amid whatever the workload printed.
//!
//! [`parser`] says what a line is, [`lines`] what it means after the lines before it,
//! and [`collector`] gathers the rows into intervals that know their run.

mod appended;
mod collector;
mod csv;
mod cut;
pub mod document;
mod frame;
mod hyperfine;
mod json;
mod last_run;
mod lines;
pub mod measured;
mod metric_only;
mod number;
mod parser;
mod prefix;
mod reading;
mod remark;
mod repeated;
mod shapes;
mod signal;
mod stray;
mod text;
mod timeline;
mod times;

use anyhow::{Context, Error, Result, anyhow};
use shared::base::Warnings;
use shared::io::input::{Input, Line, Location};

use self::collector::Collector;
use self::lines::Lines;
use crate::model::event::{Names, Vocabulary};
use crate::model::ids::EventId;
use crate::model::interval::{Interval, Scope};

pub struct Reader<'a> {
    input: Input<'a>,
    lines: Lines<'a>,
    /// Live, the event whose rows end an interval, so that it need not wait for the next.
    last_event: Option<EventId>,
    has_intervals: bool,
    has_ended: bool,
}

impl<'a> Reader<'a> {
    /// Looking for the values that perf derived takes time, so it is done only if one `wants_derived`.
    pub fn saved(input: Input<'a>, vocabulary: &'a Vocabulary, wants_derived: bool) -> Self {
        let lines = Lines::new(Collector::new(vocabulary, Scope::Unknown), wants_derived);
        Self { input, lines, last_event: None, has_intervals: false, has_ended: false }
    }

    /// For a perf that is still printing.
    pub fn live(input: Input<'a>, vocabulary: &'a Vocabulary, scope: Scope, last_event: EventId) -> Self {
        let mut lines = Lines::new(Collector::new(vocabulary, scope), false);
        lines.collector.start_run();
        Self { input, lines, last_event: Some(last_event), has_intervals: false, has_ended: false }
    }

    pub fn names(&self) -> &Names<'a> {
        &self.lines.collector.names
    }

    /// The start of what was printed besides rows.
    pub fn other_output(&self) -> &str {
        &self.lines.stray.text
    }

    /// An input without any interval is an error.
    pub fn next_interval(&mut self, warnings: &mut Warnings) -> Result<Option<Interval>> {
        while self.lines.collector.finished.is_empty() && !self.has_ended {
            if self.last_event.is_none() {
                let (bytes, lines) =
                    self.lines.take_expected(self.input.buffered(), self.input.location())?;
                self.input.consume_lines(bytes, lines);
                if !self.lines.collector.finished.is_empty() {
                    break;
                }
            }
            match self.input.next_line_and_ending()? {
                Some((line, ending)) => self.lines.take(line, ending, warnings)?,
                None => self.end(warnings)?,
            }
            if let Some(last_event) = self.last_event {
                self.close_after(last_event);
            }
        }
        let interval = self.lines.collector.finished.pop_front();
        self.has_intervals |= interval.is_some();
        if self.has_intervals { Ok(interval) } else { Err(self.why_no_rows()) }
    }

    /// Takes an interval's memory back, for a later one.
    pub fn reuse(&mut self, interval: Interval) {
        self.lines.collector.spare = interval.entries;
    }

    /// The last event has a row for each place.
    fn close_after(&mut self, last_event: EventId) {
        let collector = &mut self.lines.collector;
        let rows = collector.entries.iter().rev().take_while(|entry| entry.event.name == last_event).count();
        if rows >= collector.names.places.count().max(1) {
            collector.end_interval(None);
        }
    }

    fn end(&mut self, warnings: &mut Warnings) -> Result<()> {
        self.has_ended = true;
        self.lines.collector.end_run();
        let file = self.input.name();
        if !self.has_intervals && self.lines.collector.finished.is_empty() {
            for kept in self.lines.stray.trust().with_context(|| file.to_owned())? {
                let line = Line { text: &kept.text, at: Location { file, line: kept.number } };
                self.lines.take(line, kept.ending, warnings)?;
            }
            self.lines.collector.end_run();
        }
        self.lines.collector.warn_of_guesses(file, warnings);
        Ok(())
    }

    fn why_no_rows(&self) -> Error {
        let file = self.input.name();
        if self.lines.stray.is_simpleperfs() {
            anyhow!("{file}: this is simpleperf's output, which has other columns than that of perf stat")
        } else if self.lines.stray.is_hyperfines() {
            anyhow!("{file}: of hyperfine's output, only the file of one --export-json FILE can be read")
        } else {
            anyhow!(
                "{file}: no counter rows of perf stat, which prints them on standard error; \
                 a table that was made from them cannot be read"
            )
        }
    }
}
