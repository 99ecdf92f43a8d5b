//! Tells perf's lines from the workload's, and which layout they are in.

use bstr::ByteSlice;
use shared::input::Line;
use shared::text::excerpt;
use shared::warning::Warnings;

use super::batch::{Batch, Item};
use super::reading::{Reading, Trust};
use super::{csv, json, text};
use crate::event;
use crate::interval::Scope;

/// A row has some 150 bytes. Longer lines are the workload's, though a row may end one.
const MAX_ROW_BYTES: usize = 4096;

#[derive(Default)]
pub struct Parser {
    /// Between `Performance counter stats for` and the seconds.
    in_block: bool,
    after_row: bool,
    clock: text::Clock,
    /// Of the last `-x` row.
    separator: Vec<u8>,
}

impl Parser {
    #[inline(always)]
    pub fn line(&mut self, line: Line<'_>, batch: &mut Batch, warnings: &mut Warnings) {
        let line = Line { text: &line.text[line.text.len().saturating_sub(MAX_ROW_BYTES)..], ..line };
        let after_row = std::mem::take(&mut self.after_row);
        if !self.row(line, batch) {
            self.other(line, after_row, batch, warnings);
        }
    }

    #[inline(always)]
    fn row(&mut self, line: Line<'_>, batch: &mut Batch) -> bool {
        // Once a separator is known, it is the likelier layout.
        if self.separator.is_empty()
            && let Some(reading) = &text::parse(line.text, self.in_block, &mut self.clock)
        {
            self.accept(line, reading, batch);
            return true;
        }
        self.row_of_any_layout(line, batch)
    }

    #[inline(never)]
    fn row_of_any_layout(&mut self, line: Line<'_>, batch: &mut Batch) -> bool {
        let row = line.text;
        let object = row.trim_ascii_start().starts_with(b"{").then(|| json::Object::parse(row)).flatten();
        let reading = (object.as_ref().and_then(json::Object::reading))
            .or_else(|| csv::parse_with(row, &self.separator))
            .or_else(|| text::parse(row, self.in_block, &mut self.clock))
            .or_else(|| csv::parse(row, &mut self.separator));
        reading.map(|reading| self.accept(line, &reading, batch)).is_some()
    }

    #[inline(always)]
    fn accept(&mut self, line: Line<'_>, reading: &Reading<&[u8]>, batch: &mut Batch) {
        self.after_row = reading.trust == Trust::Certain;
        batch.push_row(line.at.line, reading);
    }

    #[cold]
    fn other(&mut self, line: Line<'_>, after_row: bool, batch: &mut Batch, warnings: &mut Warnings) {
        let text = line.text;
        if let Some((_, subject)) = text.split_once_str("Performance counter stats for") {
            self.in_block = true;
            let is_system = subject.starts_with(b" 'system wide'") || subject.starts_with(b" 'CPU(s) ");
            batch.items.push(Item::Heading(if is_system { Scope::System } else { Scope::Process }));
        } else if text.starts_with(b"# started on") || text.contains_str("seconds time elapsed") {
            self.in_block = false;
            batch.items.push(Item::EndOfRun);
        } else if after_row && let Some(running) = text::continuation(text) {
            self.after_row = true;
            batch.items.extend(running.map(Item::Running));
        } else if !text.starts_with(b"#") {
            self.glued_row(line, batch, warnings);
        }
    }

    /// Output that lacks its newline runs into the row that perf prints next.
    fn glued_row(&mut self, line: Line<'_>, batch: &mut Batch, warnings: &mut Warnings) {
        let text = line.text;
        let clear_start =
            text.rfind("{\"").or_else(|| text::padded_timestamp(text)).filter(|&start| start > 0);
        if clear_start
            .is_some_and(|start| self.row_of_any_layout(Line { text: &text[start..], ..line }, batch))
        {
            return;
        }
        if let Some(reading) = csv::parse_glued(text).filter(|reading| event::is_fixed(reading.event)) {
            let message = format_args!(
                "{}: other output runs into the count of {}; reading it from its first digit. \
                 Record with perf stat -o FILE",
                line.at,
                excerpt(reading.event)
            );
            warnings.add("rows mixed with other output", message);
            self.accept(line, &reading, batch);
        } else if json::is_damaged(text)
            || csv::is_damaged(text, &self.separator)
            || text::is_damaged(text, self.in_block)
        {
            let row = excerpt(text.trim_ascii());
            warnings
                .add("unreadable rows", format_args!("{}: cannot read the row '{row}'; skipped", line.at));
        }
    }
}
