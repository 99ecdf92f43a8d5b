//! The rows of one event.

use anyhow::{Context, Result};
use shared::base::Warnings;
use shared::base::scan::skip_spaces;
use shared::base::text::excerpt;
use shared::io::input::{Line, Location};

use super::header::{Fixed, Header};
use super::headerless::{self, leading_share};
use super::layout::{Layout, Row, markers, symbol, unpadded, without_fold_sign};
use super::tally::Tally;
use super::totals::Totals;
use crate::model::{Measured, Sampling};
use crate::read::Detail;

/// perf gives all rows of a table the same widths, so its first rows tell the layout of the rest.
const EXAMINED_ROWS: usize = 1024;
const EXAMINED_BYTES: usize = 4 << 20;

/// Whether a line below a header starts the table. Text of other kinds can stand there too.
pub fn could_be_row(line: &[u8]) -> bool {
    let starts_with_number = without_fold_sign(line).first().is_some_and(u8::is_ascii_digit);
    leading_share(line).is_some()
        || markers(line).next().is_some()
        || (starts_with_number && line.starts_with(b" "))
}

pub struct Table {
    sampling: Sampling,
    has_header: bool,
    layout: Option<Layout>,
    /// Rows with their line numbers, held back until the layout is known.
    waiting: Vec<(u64, Vec<u8>)>,
    waiting_bytes: usize,
    previous_share: u64,
    /// The last row up to its Symbol cell, or nothing. perf sorts its rows, so most start like the one before.
    previous_lead: Vec<u8>,
    after_blank_line: bool,
    tally: Tally,
}

impl Table {
    /// `member` picks an event of a group.
    pub fn new(
        header: &Header,
        fixed: &Fixed,
        member: usize,
        detail: Detail,
        file: &str,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let layout = header.layout().with_context(|| file.to_owned())?.map(|(layout, is_cut)| {
            if is_cut {
                let message = format_args!(
                    "{file}: perf report -w has cut the columns, so different names may be merged"
                );
                warnings.add("reports with cut columns", message);
            }
            Layout { member, ..layout }
        });
        let mut table = Self {
            sampling: Sampling {
                event: header.events.get(member).cloned(),
                event_count: header.event_count.filter(|_| header.events.len() == 1),
                rounded_samples: header.rounded_samples.filter(|_| header.events.len() == 1),
                ..Sampling::default()
            },
            has_header: layout.is_some(),
            layout: None,
            waiting: Vec::new(),
            waiting_bytes: 0,
            previous_share: u64::MAX,
            previous_lead: Vec::new(),
            after_blank_line: false,
            tally: Tally::new(detail),
        };
        table.use_layout(layout, fixed);
        Ok(table)
    }

    fn use_layout(&mut self, layout: Option<Layout>, fixed: &Fixed) {
        self.tally.totals.has_weightless_rows = layout.as_ref().is_some_and(Layout::has_weightless_rows);
        let columns = &mut self.tally.totals.columns;
        *columns = layout.as_ref().map(Layout::columns).unwrap_or_default();
        columns.thread |= fixed.thread.is_some();
        columns.module |= fixed.module.is_some();
        columns.function |= fixed.function.is_some();
        self.layout = layout;
    }

    /// Takes in a line; false if it turns out to start another event's table.
    #[inline(always)]
    pub fn push(&mut self, line: Line<'_>, fixed: &Fixed, warnings: &mut Warnings) -> Result<bool> {
        if !self.has_header && self.starts_anew(line, fixed, warnings)? {
            return Ok(false);
        }
        if self.layout.is_some() {
            self.add(line, fixed, warnings)?;
        } else if let Some(share) = leading_share(line.text) {
            self.previous_share = share;
            self.waiting.push((line.at.line, line.text.to_vec()));
            self.waiting_bytes += line.text.len();
            if self.waiting.len() == EXAMINED_ROWS || self.waiting_bytes > EXAMINED_BYTES {
                self.settle_layout(fixed, line.at.file, warnings)?;
            }
        }
        Ok(true)
    }

    /// With `-q`, all that shows a second event is a blank line, after which the percentages
    /// start from the top although they have reached 100.
    #[inline(always)]
    fn starts_anew(&mut self, line: Line<'_>, fixed: &Fixed, warnings: &mut Warnings) -> Result<bool> {
        if line.text.last().is_none_or(|&last| last == b' ') && skip_spaces(line.text).is_empty() {
            self.after_blank_line = true;
            return Ok(false);
        }
        if !std::mem::take(&mut self.after_blank_line)
            || leading_share(line.text).is_none_or(|share| share <= self.previous_share)
        {
            return Ok(false);
        }
        self.settle_layout(fixed, line.at.file, warnings)?;
        Ok(self.tally.totals.missing_percent().is_none())
    }

    fn settle_layout(&mut self, fixed: &Fixed, file: &str, warnings: &mut Warnings) -> Result<()> {
        let waiting = std::mem::take(&mut self.waiting);
        if !waiting.is_empty() {
            let rows: Vec<&[u8]> = waiting.iter().map(|(_, text)| text.as_slice()).collect();
            self.use_layout(Some(headerless::infer(&rows).with_context(|| file.to_owned())?), fixed);
        }
        waiting.iter().try_for_each(|(line, text)| {
            self.add(Line { text, at: Location { file, line: *line } }, fixed, warnings)
        })
    }

    #[inline(always)]
    fn add(&mut self, line: Line<'_>, fixed: &Fixed, warnings: &mut Warnings) -> Result<()> {
        if !self.previous_lead.is_empty()
            && let Some(cell) = line.text.strip_prefix(&self.previous_lead[..])
            && let Some(function) = symbol(unpadded(cell))
            && self
                .tally
                .add_like_last(fixed.function.as_deref().unwrap_or(function))
                .with_context(|| line.at.to_string())?
        {
            return Ok(());
        }
        self.split_and_add(line, fixed, warnings)
    }

    #[inline(never)]
    fn split_and_add(&mut self, line: Line<'_>, fixed: &Fixed, warnings: &mut Warnings) -> Result<()> {
        let Some(layout) = &self.layout else { return Ok(()) };
        // `-g folded` prints stacks that start like a row, but in the first column.
        let is_stack = line.text.first().is_some_and(u8::is_ascii_digit)
            && markers(line.text).next().is_none()
            && self.tally.totals.columns.function;
        match layout.split(line.text).filter(|_| !is_stack) {
            Some((row, lead)) => {
                self.previous_lead.clear();
                self.previous_lead.extend_from_slice(lead.unwrap_or_default());
                self.previous_share = row.children_share.max(row.weight.share);
                let row = Row {
                    thread: fixed.thread.as_deref().unwrap_or(row.thread),
                    module: fixed.module.as_deref().unwrap_or(row.module),
                    function: fixed.function.as_deref().unwrap_or(row.function),
                    ..row
                };
                self.tally.add(row).with_context(|| line.at.to_string())?;
            }
            None if leading_share(line.text).is_some() => {
                // Without a Samples column, percentages are of the whole anyway.
                let row = layout.without_names(line.text).filter(|row| row.weight.samples > 0);
                let fate =
                    if row.is_some() { "its samples count as [unknown]" } else { "the row is skipped" };
                let text = excerpt(line.text.trim_ascii());
                let message = format_args!("{}: cannot tell the columns of '{text}'; {fate}", line.at);
                warnings.add("unreadable rows", message);
                if let Some(row) = row {
                    self.previous_lead.clear();
                    self.tally.add(row).with_context(|| line.at.to_string())?;
                }
            }
            None => {}
        }
        Ok(())
    }

    /// `None` if the table holds no samples.
    pub fn finish(
        mut self,
        fixed: &Fixed,
        file: &str,
        warnings: &mut Warnings,
    ) -> Result<Option<(Measured, Totals)>> {
        self.settle_layout(fixed, file, warnings)?;
        let totals = self.tally.totals;
        let measured = Measured {
            sampling: totals.sampling(self.sampling),
            columns: totals.columns,
            total: totals.total,
            body: self.tally.finish().with_context(|| file.to_owned())?,
        };
        Ok(totals.has_samples().then_some((measured, totals)))
    }
}
