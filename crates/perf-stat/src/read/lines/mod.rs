//! ```text
//! 4,313,702      instructions     #    1.02  insn per cycle
//!                                 #    0.29  stalled cycles per insn     (64.48%)
//! ```
//!
//! Takes each line for what it is after the lines before it, and hands perf's to the collector.

mod countless;
mod wrapping;

use std::mem;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::text::without_colour;
use shared::io::input::{Ending, Line, Location};

use super::collector::{Block, Collector, Mishap};
use super::frame::Frame;
use super::last_run::Evidence;
use super::metric_only::Header;
use super::parser::{self, Item, Parser};
use super::prefix::Prefix;
use super::reading::{Layout, Reading, Trust, count_of};
use super::remark::Metric;
use super::shapes::Shapes;
use super::signal::Suspects;
use super::stray::Stray;
use super::{cut, text};
use crate::model::ids::{CgroupId, PlaceId, PmuId};
use crate::model::interval::{ALWAYS, Death, Derived, Entry, Share};
use crate::model::spelling;

pub struct Lines<'a> {
    pub collector: Collector<'a>,
    pub stray: Stray,
    suspects: Suspects,
    wants_derived: bool,
    parser: Parser,
    shapes: Shapes,
    prefix: Option<Prefix>,
    /// The layout of the last row that was surely perf's.
    layout: Option<Layout>,
    before: Before,
    /// Where the last row or group of metrics was counted.
    origin: (PlaceId, CgroupId, PmuId),
    metric_header: Option<Header>,
    precedent: cut::Precedent,
}

/// What the line before leaves open.
enum Before {
    Nothing,
    Heading,
    /// A row of text with a metric and no share. With a second metric, its share is on the next line.
    RowWithoutShare,
    RowOrRemark,
    /// The start of a row, up to a unit that ends in a newline.
    Unit(Vec<u8>),
    /// A time, after which the workload's output has torn the row apart.
    Time(u64),
    Footer,
}

impl Before {
    #[inline(always)]
    fn row(layout: Layout, tail: &[u8], running: Option<Share>) -> Self {
        let may_get_share = layout == Layout::Text && tail.starts_with(b"#") && running == Some(ALWAYS);
        if may_get_share { Self::RowWithoutShare } else { Self::RowOrRemark }
    }
}

impl<'a> Lines<'a> {
    pub fn new(collector: Collector<'a>, wants_derived: bool) -> Self {
        Self {
            collector,
            stray: Stray::default(),
            suspects: Suspects::default(),
            wants_derived,
            parser: Parser::default(),
            shapes: Shapes::default(),
            prefix: None,
            layout: None,
            before: Before::Nothing,
            origin: Default::default(),
            metric_header: None,
            precedent: cut::Precedent::default(),
        }
    }

    /// Takes the rows that `lines` begin with, as far as they have a known shape. Returns their bytes and lines.
    pub fn take_expected(&mut self, lines: &[u8], start: Location<'_>) -> Result<(usize, u64)> {
        if self.shapes.is_empty() {
            return Ok((0, 0));
        }
        let (mut rest, mut at) = (lines, start);
        // Each interval is handed on as it ends, while its memory is still in the cache.
        while self.collector.finished.is_empty()
            && let Some((shape, row)) = self.shapes.read(rest)
        {
            let has_derived = |tail| Metric::in_tail(tail, shape.layout, &self.parser.separator).is_some();
            if self.wants_derived && !row.tail.is_empty() && has_derived(row.tail) {
                break;
            }
            self.collector.move_to(Some(row.time_ns), row.runtime_ns);
            let entry = self.collector.push(&shape.entry).with_context(|| at.to_string())?;
            entry.value = count_of(shape.entry.event, row.number, shape.is_in_milliseconds);
            (entry.running, entry.runtime_ns, entry.line) = (Some(row.running), row.runtime_ns, at.line);
            self.precedent.is_multiplexed |= row.running < ALWAYS;
            self.before = Before::row(shape.layout, row.tail, Some(row.running));
            self.origin = origin(&shape.entry);
            self.shapes.advance();
            (rest, at.line) = (row.rest, at.line + 1);
        }
        Ok((lines.len() - rest.len(), at.line - start.line))
    }

    pub fn take(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Result<()> {
        self.parse(line, ending, warnings).with_context(|| line.at.to_string())
    }

    fn parse(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Result<()> {
        if line.text.is_empty() {
            return Ok(());
        }
        let plain = without_colour(line.text);
        let line = Line { text: &plain, ..line };
        if self.prefix.is_none()
            && ending == Ending::Newline
            && !parser::ends_in_unit(line.text)
            && let Some(reading) = &self.parser.text_row(line.text)
            && reading.trust == Trust::Certain
        {
            return self.row(line, reading);
        }
        if line.text.trim_ascii().is_empty() { Ok(()) } else { self.any_line(line, ending, warnings) }
    }

    fn any_line(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Result<()> {
        let (tag, text) = self.without_prefix(line.text);
        let joined = self.after_unit(text);
        let line = Line { text: joined.as_deref().unwrap_or(text), ..line };
        let mut object = None;
        match self.parser.item(line.text, &mut object) {
            Some(Item::Row(reading)) if reading.tail.is_empty() && self.is_broken_at_unit(line, ending) => {
                Ok(())
            }
            Some(item) => {
                if item.is_certain() {
                    self.follow_tag(tag, &item)?;
                }
                self.item(line, item, ending, warnings)
            }
            None if self.is_broken_at_unit(line, ending) => Ok(()),
            None => self.other(line, ending, warnings),
        }
    }

    fn item(
        &mut self,
        line: Line<'_>,
        item: Item<'_>,
        ending: Ending,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let mut reading = match item {
            Item::Frame(frame) => return self.frame(line, frame, ending, warnings),
            Item::Row(reading) => reading,
        };
        let is_doubtful = reading.trust == Trust::Doubtful && !self.stray.is_trusted;
        match (is_doubtful, ending) {
            (false, Ending::Newline) => return self.row(line, &reading),
            (false, Ending::EndOfInput) => match self.judge_last_row(line, &reading) {
                cut::Row::Whole => return self.row(line, &reading),
                cut::Row::WithoutTail => {
                    warn_of_cut(line, "its count is used, without a coverage", warnings);
                    (reading.running, reading.tail) = (None, b"");
                    return self.row(line, &reading);
                }
                cut::Row::Unusable => warn_of_cut(line, "it is skipped", warnings),
            },
            (true, _) if self.layout.is_none() => {
                self.stray.keep_row(line, ending, spelling::is_fixed(reading.event))
            }
            // Beside rows that are surely perf's it is the workload's, unless it is one of them cut short.
            (true, Ending::Newline) => self.before = Before::Nothing,
            (true, Ending::EndOfInput) => {
                if cut::may_begin_row(line.text, self.parser.in_block, &self.parser.separator) {
                    warn_of_cut(line, "it is skipped", warnings);
                }
            }
        }
        Ok(())
    }

    fn judge_last_row(&mut self, line: Line<'_>, reading: &Reading<'_>) -> cut::Row {
        let has_metric = self.wants_derived
            && Metric::in_tail(reading.tail, reading.layout, &self.parser.separator).is_some();
        self.precedent.has_spread_or_metric |= has_metric || self.is_mean_of_runs();
        cut::judge(line.text, reading, &self.collector.names, &self.precedent)
    }

    /// Whether the rows are those of `perf stat -r`.
    fn is_mean_of_runs(&self) -> bool {
        self.parser.in_block && self.collector.block.is_some_and(|block| block.repeats > 1)
    }

    #[inline(always)]
    fn row(&mut self, line: Line<'_>, reading: &Reading<'_>) -> Result<()> {
        let is_mean = self.is_mean_of_runs();
        let names = &mut self.collector.names;
        let event = names.event(reading.event, reading.unit)?;
        let entry = Entry {
            event,
            place: names.places.id(reading.place)?,
            cgroup: names.cgroups.id(reading.cgroup)?,
            value: reading.value.and_then(|number| count_of(event, number, reading.is_in_milliseconds())),
            running: reading.running,
            runtime_ns: reading.runtime_ns,
            // perf prints no spread of 0.
            spread_percent: is_mean.then(|| text::spread_percent(reading.tail).unwrap_or(0.0)),
            line: line.at.line,
        };
        let time_ns = match self.before {
            Before::Time(time_ns) => reading.time_ns.or(Some(time_ns)),
            _ => reading.time_ns,
        };
        self.collector.move_to(time_ns, entry.runtime_ns);
        self.collector.push(&entry)?;
        if !self.suspects.is_empty() {
            let death = self.suspects.of_any_command(time_ns.is_none());
            self.note_death(line, death);
        }
        if is_mean && let Some(block) = &mut self.collector.block {
            block.evidence.note(line.text, reading);
        }

        if reading.time_ns.is_some() && self.prefix.is_none() {
            self.shapes.learn(line.text, reading, entry);
        }
        self.precedent.is_multiplexed |= entry.is_multiplexed();
        self.precedent.has_hardware_count |= event.name.is_fixed_hardware() && entry.value.is_ok();
        self.before = Before::row(reading.layout, reading.tail, reading.running);
        (self.layout, self.origin) = (Some(reading.layout), origin(&entry));
        if self.wants_derived && !reading.tail.is_empty() {
            self.derived(line, Metric::in_tail(reading.tail, reading.layout, &self.parser.separator))?;
        }
        Ok(())
    }

    fn note_death(&mut self, line: Line<'_>, death: Option<Death>) {
        if let Some(death) = death {
            self.collector.push_mishap(line.at.line, Mishap::Death(death));
        }
    }

    fn derived(&mut self, line: Line<'_>, metric: Option<Metric<'_>>) -> Result<()> {
        let Some(Metric { name, unit, value }) = metric else { return Ok(()) };
        let (name, (place, cgroup, pmu)) = (self.collector.names.derived(name, unit)?, self.origin);
        self.collector.push_derived(Derived { name, place, cgroup, pmu, value, line: line.at.line });
        self.precedent.has_spread_or_metric = true;
        Ok(())
    }

    fn frame(
        &mut self,
        line: Line<'_>,
        frame: Frame<'_>,
        ending: Ending,
        warnings: &mut Warnings,
    ) -> Result<()> {
        if self.layout.is_none() {
            self.stray.keep_frame(line);
        }
        let before = mem::replace(&mut self.before, Before::Nothing);
        match frame {
            Frame::Start => {
                self.parser.in_block = false;
                self.collector.start_run();
            }
            Frame::Heading(heading) => {
                let command = self.collector.names.commands.id(heading.command)?;
                let (scope, repeats) = (heading.scope, heading.repeats);
                self.collector.begin_block(Block { scope, command, repeats, evidence: Evidence::default() });
                let death = self.suspects.of_command(heading.command);
                self.note_death(line, death);
                (self.parser.in_block, self.before, self.metric_header) = (true, Before::Heading, None);
            }
            Frame::IntervalHeader(columns) => {
                self.collector.note_header();
                self.metric_header =
                    (!columns.contains_str("counts")).then(|| Header::in_text(columns)).flatten();
            }
            Frame::Elapsed(time) => {
                if ending == Ending::EndOfInput
                    && self.is_mean_of_runs()
                    && !line.text.trim_ascii().ends_with(b")")
                {
                    warn_of_cut(line, "its spread is unknown", warnings);
                }
                // `perf stat --null` has only times; but so would a block whose rows were not understood.
                let has_run = !self.collector.is_empty() || matches!(before, Before::Heading);
                match time.filter(|_| has_run) {
                    Some(time) => {
                        self.collector.push_time(time);
                        self.before = Before::Footer;
                    }
                    None => self.collector.end_run(),
                }
                (self.parser.in_block, self.metric_header) = (false, None);
            }
            Frame::CpuTime(time) if matches!(before, Before::Footer) => {
                self.collector.push_time(time);
                self.before = Before::Footer;
            }
            Frame::CpuTime(_) => {}
        }
        Ok(())
    }
}

#[inline(always)]
fn origin(entry: &Entry) -> (PlaceId, CgroupId, PmuId) {
    (entry.place, entry.cgroup, entry.event.pmu)
}

fn warn_of_cut(line: Line<'_>, outcome: &str, warnings: &mut Warnings) {
    let message = format_args!("{}: the last line has no newline and may be cut short; {outcome}", line.at);
    warnings.add("cut lines", message);
}
