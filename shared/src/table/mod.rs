//! One table model, shown as plain text, Markdown or CSV.

mod cell;
mod csv;
mod markdown;
mod plain;

use std::io::Write;

use anyhow::Result;

pub use self::cell::Cell;
pub use self::csv::CsvWriter;

/// A table for people to read.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// How many leading columns say which row this is. A table too wide for the
    /// terminal is cut into panels that each repeat them.
    pub key_columns: usize,
}

impl Table {
    pub fn new(title: impl Into<String>, header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: title.into(), header, rows: Vec::new(), key_columns: 1 }
    }

    pub fn with_rows(mut self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        self.rows.extend(rows);
        self
    }

    /// Drops the columns in which no row has a value.
    pub fn without_empty_columns(mut self) -> Self {
        let has_value = |column: usize| self.rows.iter().any(|row| row[column] != Cell::Missing);
        let kept: Vec<usize> = (0..self.header.len()).filter(|&column| has_value(column)).collect();
        self.key_columns = kept.iter().filter(|&&column| column < self.key_columns).count();
        self.header = kept.iter().map(|&column| self.header[column].clone()).collect();
        for row in &mut self.rows {
            *row = kept.iter().map(|&column| row[column].clone()).collect();
        }
        self
    }

    fn is_numeric(&self, column: usize) -> bool {
        !self.rows.iter().any(|row| matches!(row[column], Cell::Text(_)))
    }
}

/// How tables are laid out.
#[derive(Clone, Copy, Debug)]
pub enum Style {
    /// Aligned text, within `width` if there is one.
    Plain {
        width: Option<u16>,
    },
    Markdown,
}

/// Writes tables with a blank line between them. A table without rows shows its title alone.
pub fn write(out: &mut dyn Write, tables: &[Table], style: Style) -> Result<()> {
    for (index, table) in tables.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        match style {
            Style::Plain { width } => plain::write(out, table, width)?,
            Style::Markdown => markdown::write(out, table)?,
        }
    }
    Ok(())
}
