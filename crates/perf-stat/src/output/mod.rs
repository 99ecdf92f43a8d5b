//! Reads what `perf stat` prints, in any layout, amid whatever the workload printed.
//!
//! The parser turns lines into a batch of items, and the collectors sum those.
//! On a long file they do so at the same time.

mod batch;
mod collector;
mod csv;
mod json;
mod parser;
mod reading;
mod text;

use anyhow::{Context, Result, bail};
use shared::input::{Input, Line, Location};
use shared::relay::Relay;
use shared::warning::Warnings;

use self::batch::{Batch, Item};
use self::collector::Collector;
use self::parser::Parser;
use self::reading::Trust;
use crate::interval::Scope;
use crate::tally::{Rules, Tally};

pub fn read(mut input: Input<'_>, rules: &Rules, warnings: &mut Warnings) -> Result<Tally> {
    let Reader { mut parser, collectors } = Reader::new(input.name(), rules, Scope::Unknown);
    let mut collectors = Relay::new(collectors, |collectors, batch| collectors.take(batch).map(drop));
    let mut batch = Batch::default();
    while let Some(line) = input.next_line()? {
        parser.line(line, &mut batch, warnings);
        if batch.is_full() {
            collectors.send(&mut batch)?;
            batch.clear();
        }
    }
    collectors.send(&mut batch)?;
    let tally = collectors.finish()?.finish();
    if tally.intervals == 0 {
        bail!("{}: no counter rows of perf stat, which prints them on standard error", input.name());
    }
    Ok(tally)
}

/// Reads a line at a time, for output that is still being printed.
pub(crate) struct Reader {
    parser: Parser,
    collectors: Collectors,
}

impl Reader {
    pub fn new(source: &str, rules: &Rules, scope: Scope) -> Self {
        let collector = || Collector::new(Tally::new(source, rules), scope);
        Self {
            parser: Parser::default(),
            collectors: Collectors { rows: collector(), doubtful_rows: Some(collector()) },
        }
    }

    /// Takes in a line, and returns the name of the event if it is a row.
    pub fn line(&mut self, line: Line<'_>, warnings: &mut Warnings) -> Result<Option<usize>> {
        let mut batch = Batch::default();
        self.parser.line(line, &mut batch, warnings);
        self.collectors.take(&batch)
    }

    /// Closes the interval now, without waiting for the next to begin.
    pub fn end_interval(&mut self) {
        self.collectors.rows.end_interval();
    }

    pub fn tally(&mut self) -> &mut Tally {
        &mut self.collectors.rows.tally
    }

    pub fn finish(self) -> Tally {
        self.collectors.finish()
    }
}

struct Collectors {
    rows: Collector,
    /// Lines that could as well be the workload's. They count only if nothing better turns up.
    doubtful_rows: Option<Collector>,
}

impl Collectors {
    /// Returns the name of the event in the batch's last certain row.
    fn take(&mut self, batch: &Batch) -> Result<Option<usize>> {
        let mut last = None;
        for item in &batch.items {
            match item {
                Item::Row { line, reading } => {
                    if reading.trust == Trust::Certain && self.doubtful_rows.is_some() {
                        self.doubtful_rows = None;
                    }
                    let rows = match (reading.trust, &mut self.doubtful_rows) {
                        (Trust::Certain, _) => &mut self.rows,
                        (Trust::Doubtful, Some(rows)) => rows,
                        (Trust::Doubtful, None) => continue,
                    };
                    let name = rows.push(&reading.map_text(|span| batch.texts.get(span)));
                    let name =
                        name.with_context(|| Location { file: &rows.tally.source, line: *line }.to_string())?;
                    last = (reading.trust == Trust::Certain).then_some(name);
                }
                Item::Running(share) => self.rows.amend_running(*share),
                Item::Heading(scope) => self.both().for_each(|rows| rows.begin_block(*scope)),
                Item::EndOfRun => self.both().for_each(Collector::end_run),
            }
        }
        Ok(last)
    }

    fn both(&mut self) -> impl Iterator<Item = &mut Collector> {
        [&mut self.rows].into_iter().chain(&mut self.doubtful_rows)
    }

    fn finish(self) -> Tally {
        let mut rows = self.doubtful_rows.filter(|rows| rows.has_fixed_event).unwrap_or(self.rows);
        rows.end_run();
        rows.tally
    }
}
