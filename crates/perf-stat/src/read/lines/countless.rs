//! `S0        8            TopdownL1       #     30.0 %  tma_backend_bound      (20.00%)`
//!
//! Lines that are no counter row and no frame: perf's own metrics, damaged rows, and the workload's output.

use std::mem;

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::text::excerpt;
use shared::io::input::{Ending, Line};

use super::{Before, Lines, warn_of_cut};
use crate::model::ids::{CgroupId, PmuId};
use crate::model::interval::Uncounted;
use crate::model::spelling;
use crate::read::collector::Mishap;
use crate::read::metric_only::{self, Header, Values};
use crate::read::parser::{self, Item};
use crate::read::reading::Layout;
use crate::read::remark::Remark;
use crate::read::{csv, cut, text};

impl Lines<'_> {
    pub(super) fn other(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Result<()> {
        let before = mem::replace(&mut self.before, Before::Nothing);
        if self.metric_header(line.text, &before) || self.metric_row(line, ending, warnings)? {
            return Ok(());
        }
        let (text, separator) = (line.text, &self.parser.separator);
        let damaged_event = self.parser.damaged_event(text);
        let follows_row =
            matches!(before, Before::RowWithoutShare | Before::RowOrRemark) && damaged_event.is_none();
        let remark =
            self.layout.filter(|_| follows_row).and_then(|layout| Remark::parse(text, layout, separator));
        let is_in_footer = matches!(before, Before::Footer) && text.contains_str(" second");
        let may_be_cut = ending == Ending::EndOfInput
            && !text.ends_with(b"%)")
            && (remark.is_some()
                || cut::may_begin_row(text, self.parser.in_block || is_in_footer, separator));
        if let Some(remark) = remark.filter(|_| !may_be_cut) {
            return self.remark(line, remark, &before);
        }
        if text.starts_with(b"#") || self.glued_row(line, ending, warnings)? {
            return Ok(());
        }
        self.stray.keep_text(text);
        self.suspects.note(text);
        // perf prints the intervals of a run before it learns how the command ended.
        if self.collector.is_timed() {
            let death = self.suspects.of_any_command(false);
            self.note_death(line, death);
        }
        if may_be_cut {
            warn_of_cut(line, "it is skipped", warnings);
        } else if let Some(event) = damaged_event {
            if let (time_ns @ Some(_), _) = text::after_time(text) {
                self.collector.move_to(time_ns, None);
            }
            if !event.is_empty() {
                let name = self.collector.names.event(event, b"")?.name;
                self.collector.push_mishap(line.at.line, Mishap::DamagedRow(name));
            }
            let row = excerpt(text.trim_ascii());
            warnings
                .add("unreadable rows", format_args!("{}: cannot read the row '{row}'; skipped", line.at));
        } else if let (Some(time_ns), _) = text::after_time(text) {
            self.before = Before::Time(time_ns);
        } else if let Before::Time(_) | Before::Footer = before {
            self.before = before;
        }
        Ok(())
    }

    fn remark(&mut self, line: Line<'_>, remark: Remark<'_>, before: &Before) -> Result<()> {
        self.before = Before::RowOrRemark;
        if let (Before::RowWithoutShare, None, Some(row)) =
            (before, remark.group, self.collector.entries.last_mut())
        {
            row.spread_percent = row.spread_percent.map(|own| text::spread_percent(line.text).unwrap_or(own));
            match text::running(line.text) {
                Some(share) => (row.running, self.precedent.is_multiplexed) = (Some(share), true),
                None => self.before = Before::RowWithoutShare,
            }
        }
        if remark.time_ns.is_some() {
            self.collector.move_to(remark.time_ns, None);
        }
        if let Some(place) = remark.place {
            self.origin.0 = self.collector.names.places.id(&place)?;
        }
        if let Some(pmu) = remark.group {
            self.origin.2 = self.collector.names.pmus.id(pmu)?;
        }
        self.derived(line, remark.metric.filter(|_| self.wants_derived))
    }

    /// Whether the line names the columns of `--metric-only`.
    fn metric_header(&mut self, line: &[u8], before: &Before) -> bool {
        let is_perfs = |header: &Header| header.is_familiar() || line.trim_ascii().starts_with(b"time,");
        let header = match before {
            Before::Heading => Header::in_text(line),
            _ if self.has_counts() => None,
            _ => Header::in_csv(line).filter(is_perfs),
        };
        let Some(header) = header else { return false };
        if !self.parser.in_block {
            self.collector.note_header();
        }
        self.metric_header = Some(header);
        true
    }

    /// Whether the line is a row of `--metric-only`.
    fn metric_row(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Result<bool> {
        let header = self.metric_header.take();
        let values = header.as_ref().and_then(|header| header.row(line.text));
        let values = values.or_else(|| metric_only::json_row(line.text).filter(|_| !self.has_counts()));
        let is_row = values.is_some();
        let may_be_cut = ending == Ending::EndOfInput && line.text.last().is_some_and(u8::is_ascii_digit);
        match values {
            None => {}
            Some(_) if may_be_cut => warn_of_cut(line, "it is skipped", warnings),
            Some(Values { time_ns, place, metrics: Some(metrics) }) => {
                self.collector.move_to(time_ns, None);
                self.origin = (self.collector.names.places.id(&place)?, CgroupId::NONE, PmuId::NONE);
                self.layout = self.layout.or(Some(Layout::Text));
                metrics.into_iter().try_for_each(|metric| self.derived(line, Some(metric)))?;
            }
            Some(_) => {
                let remedy = "record with LC_ALL=C and -x,";
                let message =
                    format_args!("{}: the values do not fit the names above; skipped; {remedy}", line.at);
                warnings.add("unreadable rows", message);
            }
        }
        self.metric_header = header;
        Ok(is_row)
    }

    fn has_counts(&self) -> bool {
        self.collector.names.spellings().next().is_some()
    }

    /// Whether a row follows other output on its line.
    fn glued_row(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Result<bool> {
        let mut object = None;
        if let Some(text) = parser::start_of_glued_row(line.text).map(|start| &line.text[start..])
            && let Some(item @ Item::Row(_)) = self.parser.item(text, &mut object)
        {
            return self.item(Line { text, ..line }, item, ending, warnings).map(|()| true);
        }
        let Some(mut reading) =
            csv::parse_glued(line.text).filter(|reading| spelling::is_fixed(reading.event))
        else {
            return Ok(false);
        };
        let other = &line.text[..line.text.len() - reading.columns.map_or(0, |columns| columns.count)];
        let is_ambiguous = reading.value.is_ok() && may_end_in_number(other);
        if is_ambiguous {
            reading.value = Err(Uncounted::Unreadable);
        }
        let message = format_args!(
            "{}: other output runs into the count of {}; {}. Record with perf stat -o FILE",
            line.at,
            excerpt(reading.event),
            if is_ambiguous {
                "its first digits may not be perf's"
            } else {
                "reading it from its first digit"
            }
        );
        warnings.add("rows mixed with other output", message);
        self.row(line, &reading).map(|()| true)
    }
}

/// `Result: ` and `step ` promise a number, which would stand right before the count. `Done.` does not.
fn may_end_in_number(output: &[u8]) -> bool {
    match output.trim_ascii_end() {
        [.., b':' | b'=' | b'#'] => true,
        [.., last] => last.is_ascii_alphanumeric() && output.ends_with(b" "),
        [] => false,
    }
}
