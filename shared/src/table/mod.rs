//! One table model, shown as plain text, Markdown, LaTeX or CSV.

mod cell;
mod csv;
mod latex;
mod markdown;
mod notation;
mod page;
mod plain;

pub use self::cell::{Cell, Quantity};
pub use self::csv::{CsvFields, CsvWriter};
pub use self::page::{MAX_CELLS, Markup, Page, check_size};

/// A table for people to read.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// How many leading columns say which row this is. A table too wide for the
    /// terminal is cut into panels that each repeat them.
    pub key_columns: usize,
    /// What the other columns are values of. Bare LaTeX, which has no title, sets it above them.
    pub columns_title: String,
    /// How many last rows sum up the others. LaTeX sets a rule above them.
    pub summary_rows: usize,
}

impl Table {
    pub fn new(title: impl Into<String>, header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { title: title.into(), header, key_columns: 1, ..Self::default() }
    }

    pub fn with_rows(mut self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        self.rows.extend(rows);
        self
    }

    /// Drops the columns in which no row has a value.
    pub fn without_empty_columns(self) -> Self {
        self.without_columns_of(&Cell::Missing)
    }

    /// Drops the columns in which nothing belongs in any row.
    pub fn without_blank_columns(self) -> Self {
        self.without_columns_of(&Cell::Blank)
    }

    fn without_columns_of(mut self, filler: &Cell) -> Self {
        let has_value = |column: usize| self.rows.iter().any(|row| row[column] != *filler);
        let kept: Vec<usize> = (0..self.header.len()).filter(|&column| has_value(column)).collect();
        self.key_columns = kept.iter().filter(|&&column| column < self.key_columns).count();
        self.header = kept.iter().map(|&column| self.header[column].clone()).collect();
        for row in &mut self.rows {
            *row = kept.iter().map(|&column| row[column].clone()).collect();
        }
        self
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| row[column].is_figure())
    }
}
