//! Tables and sentences, one after another, in any markup.

use std::io::Write;

use anyhow::{Result, bail};

use super::{Table, latex, markdown, plain};
use crate::base::text::printable;

/// A table is laid out in memory, at some hundred bytes a cell.
pub const MAX_CELLS: usize = 500_000;

/// Fails if a table would be too large. Call it while the rows pile up, so that the refusal is quick.
pub fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) > MAX_CELLS {
        bail!("the table would have more than the limit of {MAX_CELLS} cells; --format csv has no limit");
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Markup {
    Plain {
        width: Option<u16>,
    },
    Markdown,
    Latex,
    /// Nothing but `tabular`s, with titles and sentences as comments.
    BareLatex,
}

/// Output for people. It puts a blank line between the things that it is given.
pub struct Page<'a> {
    out: &'a mut dyn Write,
    markup: Markup,
    is_blank: bool,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn Write, markup: Markup) -> Self {
        Self { out, markup, is_blank: true }
    }

    /// A table without rows shows its title alone.
    pub fn table(&mut self, table: &Table) -> Result<()> {
        check_size(table.rows.len(), table.header.len())?;
        self.separate()?;
        Ok(match self.markup {
            Markup::Plain { width } => plain::write(self.out, table, width),
            Markup::Markdown => markdown::write(self.out, table),
            Markup::Latex => latex::write(self.out, table),
            Markup::BareLatex => latex::bare(self.out, table),
        }?)
    }

    pub fn tables(&mut self, tables: &[Table]) -> Result<()> {
        tables.iter().try_for_each(|table| check_size(table.rows.len(), table.header.len()))?;
        tables.iter().try_for_each(|table| self.table(table))
    }

    /// A sentence or two, such as a verdict or a footnote.
    pub fn paragraph(&mut self, text: &str) -> Result<()> {
        self.separate()?;
        Ok(match self.markup {
            Markup::Plain { width } => plain::paragraph(self.out, text, width),
            Markup::Markdown => writeln!(self.out, "{}", markdown::sentence(text)),
            Markup::Latex => latex::paragraph(self.out, text),
            Markup::BareLatex => latex::comment(self.out, text),
        }?)
    }

    /// Details, which Markdown folds away behind `summary`. Elsewhere they simply follow.
    pub fn folded(&mut self, summary: &str, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        match self.markup {
            Markup::Plain { .. } | Markup::Latex | Markup::BareLatex => fill(self),
            Markup::Markdown => {
                self.separate()?;
                let summary = printable(summary).replace('&', "&amp;").replace('<', "&lt;");
                writeln!(self.out, "<details><summary>{summary}</summary>")?;
                fill(self)?;
                Ok(writeln!(self.out, "\n</details>")?)
            }
        }
    }

    /// Lets the reader see what has been written.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }

    fn separate(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.is_blank) {
            writeln!(self.out)?;
        }
        Ok(())
    }
}
