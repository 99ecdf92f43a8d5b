//! Reads the text of `perf report`: a table for each event, with or without its header.

mod colour;
mod header;
mod headerless;
mod layout;
mod roles;
mod table;

use anyhow::{Result, bail};
use shared::input::{Input, Line};
use shared::text::list;
use shared::warning::Warnings;

use self::header::{Fixed, Header};
use self::table::Table;
use crate::tally::{Breakdown, Totals};

/// Enough to help choose; a report has a handful.
const NAMED_EVENTS: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// `None` for the first.
    pub event: Option<&'a str>,
    /// Keep the sum of each thread, module and function together, which takes memory for every row.
    pub keep_rows: bool,
}

/// The one table that was asked for.
pub struct Report {
    pub event: Option<String>,
    /// The sum of the event's periods, if the header gives it.
    pub event_count: Option<u64>,
    /// How many events the text holds.
    pub events: usize,
    pub totals: Totals,
    pub breakdown: Breakdown,
}

pub fn read(mut input: Input<'_>, request: Request<'_>, warnings: &mut Warnings) -> Result<Report> {
    let mut reader = Reader {
        request,
        fixed: Fixed::default(),
        state: State::Header(Header::default()),
        chosen: None,
        events: 0,
        names: Vec::new(),
    };
    colour::each_plain_line(
        &mut input,
        #[inline(always)]
        |line| reader.line(line, warnings),
    )?;
    let file = input.name();
    reader.close(file, warnings)?;

    let Reader { chosen, events, names, .. } = reader;
    let Some((chosen_fit, mut report)) = chosen else {
        match request.event {
            Some(wanted) if !names.is_empty() => {
                bail!("{file}: no samples of event {wanted}; the report has {}", list(names))
            }
            Some(_) if events > 0 => {
                bail!("{file}: --event needs the report's header, which names the events")
            }
            _ => bail!("{file}: no rows of perf report with samples; the profile is empty"),
        }
    };
    if report.totals.exceeds_whole() {
        bail!(
            "{file}: the percentages add up to {:.0}%, so the rows of several events are mixed; \
             keep the header and order of perf report, or pass the perf.data file",
            report.totals.total.share as f64 / 1e6
        );
    }
    // On a hybrid CPU, `cycles` fits one event for each type of core.
    let rivals: Vec<&String> = names
        .iter()
        .filter(|name| request.event.is_none_or(|wanted| fit(name, wanted) >= Some(chosen_fit)))
        .collect();
    let count = if request.event.is_none() { events } else { rivals.len() };
    if count > 1 {
        let names = if rivals.is_empty() { "no header names them".to_owned() } else { list(rivals) };
        let message =
            format_args!("{file}: {count} events ({names}); showing the first, choose another with --event");
        warnings.add("reports with several events", message);
    }
    report.events = events;
    Ok(report)
}

enum State {
    Header(Header),
    Rows(Box<(Fit, Table)>),
    /// In the table of an event that was not asked for.
    Skipping,
}

/// How well an event's name answers the request.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// `cycles` for `cycles:ppp` or `cpu_core/cycles/P`.
    Loose,
    Exact,
}

struct Reader<'a> {
    request: Request<'a>,
    fixed: Fixed,
    state: State,
    chosen: Option<(Fit, Report)>,
    events: usize,
    names: Vec<String>,
}

impl Reader<'_> {
    #[inline(always)]
    fn line(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<()> {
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
        if let Some(header) = Header::opened_by(comment) {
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
        let best = match self.request.event {
            None => Some((Fit::Exact, 0)),
            Some(wanted) => {
                let fits = header
                    .events
                    .iter()
                    .enumerate()
                    .filter_map(|(member, name)| Some((fit(name, wanted)?, member)));
                fits.min_by_key(|&(fit, _)| std::cmp::Reverse(fit))
            }
        };
        Ok(match best.filter(|&(fit, _)| self.chosen.as_ref().is_none_or(|&(chosen, _)| fit > chosen)) {
            Some((fit, member)) => {
                let table = Table::new(
                    &header,
                    &self.fixed,
                    member,
                    self.request.keep_rows,
                    first_row.at.file,
                    warnings,
                )?;
                State::Rows(Box::new((fit, table)))
            }
            None => State::Skipping,
        })
    }

    fn close(&mut self, file: &str, warnings: &mut Warnings) -> Result<()> {
        if let State::Rows(open) = std::mem::replace(&mut self.state, State::Skipping) {
            let (fit, table) = *open;
            let report = table.finish(&self.fixed, file, warnings)?;
            self.chosen = report.map(|report| (fit, report)).or(self.chosen.take());
        }
        Ok(())
    }
}

fn fit(name: &str, wanted: &str) -> Option<Fit> {
    let is_loose = name.split([':', '/']).any(|part| part == wanted)
        || name
            .strip_prefix(wanted)
            .is_some_and(|rest| rest.starts_with([':', '/']) || wanted.ends_with('/'));
    if name == wanted { Some(Fit::Exact) } else { is_loose.then_some(Fit::Loose) }
}
