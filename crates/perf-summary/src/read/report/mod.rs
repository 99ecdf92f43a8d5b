//! Reads the text of `perf report`: a table for each event, with or without its header.
//!
//! ```text
//! # Overhead       Samples  Command   Shared Object  Symbol
//!     21.05%          2006  db_bench  libc.so.6      [.] __memcmp_evex_movbe
//! ```

mod header;
mod headerless;
mod layout;
mod roles;
mod table;
mod tally;
mod totals;

use anyhow::{Context, Result, bail};
use shared::base::Warnings;
use shared::base::scan::integer;
use shared::base::text::list;
use shared::io::input::{Ending, Input, Line};

use self::header::{Fixed, Header};
use self::table::Table;
use self::totals::Totals;
use super::Request;
use super::events::{Choice, Rank};
use super::lines::each_plain_line;
use crate::model::Measured;

/// Enough to help choose; a report has a handful.
const NAMED_EVENTS: usize = 100;

/// Whether this line stands above a report's table, and in no other kind of text.
pub fn is_title(line: &[u8]) -> bool {
    ["# Samples:", "# Overhead", "# Children"].iter().any(|title| line.starts_with(title.as_bytes()))
}

pub fn is_row(line: &[u8]) -> bool {
    headerless::leading_share(line).is_some()
}

pub fn read(mut input: Input<'_>, request: Request<'_>, warnings: &mut Warnings) -> Result<Measured> {
    let mut reader = Reader {
        request,
        fixed: Fixed::default(),
        state: State::Header(Header::default()),
        chosen: Vec::new(),
        events: 0,
        names: Vec::new(),
        lost_samples: 0,
        unfinished_row: None,
    };
    each_plain_line(
        &mut input,
        #[inline(always)]
        |line, ending| reader.line(line, ending, warnings),
    )?;
    let file = input.name();
    reader.close(file, warnings)?;

    let Reader { chosen, events, names, lost_samples, unfinished_row, .. } = reader;
    if chosen.is_empty() {
        match request.event {
            Some(wanted) if !names.is_empty() => {
                bail!("{file}: no samples of event {wanted}; the report has {}", list(names))
            }
            Some(_) if events > 0 => {
                bail!("{file}: --event needs the report's header, which names the events")
            }
            _ => {
                bail!("{file}: no samples of perf report, perf script or folded stacks; the profile is empty")
            }
        }
    }
    if let Some(Chosen { totals, .. }) = chosen.iter().find(|table| table.totals.exceeds_whole()) {
        bail!(
            "{file}: the percentages add up to {:.0}%, so the rows of several events are mixed; \
             keep the header and order of perf report, or pass the perf.data file",
            totals.total.share as f64 / 1e6
        );
    }
    if let Some(line) = unfinished_row.filter(|_| chosen.iter().any(|table| !table.totals.is_whole())) {
        let message = "the report ends within this row, whose last cell may be short; was it cut?";
        warnings.add("cut files", format_args!("{file}:{line}: {message}"));
    }
    let tables: Vec<Measured> = chosen.into_iter().map(|table| table.measured).collect();
    let chosen = tables.iter().filter_map(|table| table.sampling.event.clone()).collect();
    let mut measured = Measured::of_core_types(tables).with_context(|| file.to_owned())?;
    Choice { count: events, names, chosen }.note(&mut measured.sampling, file, request, warnings);
    measured.sampling.loss.samples = lost_samples;
    Ok(measured)
}

/// A finished table of the event that answers the request best so far.
struct Chosen {
    rank: Rank,
    measured: Measured,
    totals: Totals,
}

enum State {
    Header(Header),
    Rows(Box<(Rank, Table)>),
    /// In the table of an event that was not asked for.
    Skipping,
}

struct Reader<'a> {
    request: Request<'a>,
    fixed: Fixed,
    state: State,
    /// One for each type of core.
    chosen: Vec<Chosen>,
    events: usize,
    names: Vec<String>,
    lost_samples: u64,
    /// The number of the last line, if that is a row without a newline.
    unfinished_row: Option<u64>,
}

impl Reader<'_> {
    #[inline(always)]
    fn line(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Result<()> {
        // A copy of the interactive view names its event without a '#'.
        if line.text.starts_with(b"#") || line.text.starts_with(b"Samples:") {
            return self.comment(line, warnings);
        }
        if let State::Header(header) = &mut self.state {
            if !table::could_be_row(line.text) {
                return Ok(());
            }
            let header = std::mem::take(header);
            self.state = self.open(header, line, warnings)?;
        }
        if ending == Ending::EndOfInput
            && matches!(self.state, State::Rows(_))
            && table::could_be_row(line.text)
        {
            self.unfinished_row = Some(line.at.line);
        }
        if let State::Rows(open) = &mut self.state
            && !open.1.push(line, &self.fixed, warnings)?
        {
            self.close(line.at.file, warnings)?;
            self.events += 1;
        }
        Ok(())
    }

    fn comment(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
        let comment = line.text.strip_prefix(b"#").unwrap_or(line.text).trim_ascii();
        if let Some(count) = comment.strip_prefix(b"Total Lost Samples:") {
            self.lost_samples = self.lost_samples.max(integer(count.trim_ascii()).unwrap_or_default());
        } else if let Some(header) = Header::opened_by(comment) {
            self.close(line.at.file, warnings)?;
            self.state = State::Header(header);
        } else if let State::Header(header) = &mut self.state {
            header.note(line.text);
            self.fixed.note(comment);
        }
        Ok(())
    }

    fn open(&mut self, header: Header, first_row: Line<'_>, warnings: &mut Warnings) -> Result<State> {
        self.events += header.events.len().max(1);
        self.names.extend(header.events.iter().take(NAMED_EVENTS.saturating_sub(self.names.len())).cloned());
        let is_wanted = |&(rank, member): &(Rank, usize)| {
            self.chosen.iter().all(|chosen| {
                let names = chosen.measured.sampling.event.as_ref().zip(header.events.get(member));
                rank > chosen.rank || names.is_some_and(|(chosen, other)| self.request.adds(chosen, other))
            })
        };
        Ok(match self.request.choose(&header.events).filter(is_wanted) {
            Some((rank, member)) => {
                let table = Table::new(
                    &header,
                    &self.fixed,
                    member,
                    self.request.detail,
                    first_row.at.file,
                    warnings,
                )?;
                State::Rows(Box::new((rank, table)))
            }
            None => State::Skipping,
        })
    }

    fn close(&mut self, file: &str, warnings: &mut Warnings) -> Result<()> {
        if let State::Rows(open) = std::mem::replace(&mut self.state, State::Skipping) {
            let (rank, table) = *open;
            if let Some((measured, totals)) = table.finish(&self.fixed, file, warnings)? {
                self.chosen.retain(|chosen| chosen.rank == rank);
                self.chosen.push(Chosen { rank, measured, totals });
            }
        }
        Ok(())
    }
}
