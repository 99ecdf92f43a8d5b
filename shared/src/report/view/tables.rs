//! A matrix as tables and as CSV.

use std::io::Write;

use anyhow::Result;

use super::entry::Entry;
use super::labels::{BASELINE, SPEEDUP};
use super::matrix::Matrix;
use super::{Show, Shown};
use crate::experiment::{Field, Key};
use crate::table::{Cell, CsvWriter, Table};

impl Shown<'_> {
    /// Unasked, they are matrices where there are benchmarks and configurations, as in a paper.
    pub fn tables(&self) -> Result<Vec<Table>> {
        let placement = self.table_placement()?;
        if !(self.view.is_matrix()
            || self.is_matrix
            || placement.columns.iter().any(|key| *key != Key::Field))
        {
            return Ok(self.lists());
        }
        let matrix = Matrix::new(self, placement, self.show())?;
        let mut tables: Vec<Table> = matrix.used_panels().map(|panel| self.table(&matrix, panel)).collect();
        // Bare LaTeX has no titles, and several tables must still be told apart.
        if tables.len() > 1 && self.view.has_axes() {
            tables.iter_mut().for_each(|table| table.columns_title = table.title.clone());
        }
        Ok(tables)
    }

    /// The matrix in plain numbers, if the user has shaped it, and else every figure of every row.
    pub fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        if !self.view.is_matrix() && (self.usual_show.is_none() && !self.is_matrix || !self.view.is_given()) {
            return self.summary.write_csv(
                out,
                |name| self.labels.of(name).to_owned(),
                self.view.decimals.map(usize::from),
            );
        }
        let show = self.show().unwrap_or(Show::Value);
        let matrix = Matrix::new(self, self.table_placement()?, Some(show))?;
        let Matrix { panels, rows, columns, .. } = &matrix;
        // The one field needs no column to name it.
        let is_listed = |key: &Key| *key != Key::Field || self.fields.len() > 1;
        let keys = panels
            .keys
            .iter()
            .filter(|key| is_listed(key))
            .chain(&rows.keys)
            .map(|key| self.labels.of(key.name()).to_owned());
        let title = |heading: &Vec<&str>| {
            heading.iter().map(|value| self.labels.of(value)).collect::<Vec<_>>().join(" ").trim().to_owned()
        };
        let mut csv =
            CsvWriter::headed(out, keys.chain(columns.headings.iter().map(title)).map(Cell::Param))?;
        for (panel, row) in (0..panels.len()).flat_map(|panel| (0..rows.len()).map(move |row| (panel, row))) {
            let entries = (0..columns.len()).map(|column| matrix.get([panel, row, column]));
            if entries.clone().all(|entry| entry.is_none()) {
                continue;
            }
            let of_panel = panels.keys.iter().zip(&panels.headings[panel]).filter(|(key, _)| is_listed(key));
            csv.row_with(|line| {
                for value in of_panel.map(|(_, value)| value).chain(&rows.headings[row]) {
                    line.param(self.labels.of(value));
                }
                for number in entries.map(|entry| entry?.number(show)) {
                    line.rounded(number, self.view.decimals.map(usize::from));
                }
            })?;
        }
        csv.flush()
    }

    fn table(&self, matrix: &Matrix<'_>, panel: usize) -> Table {
        let Matrix { rows, columns, .. } = matrix;
        let is_used = |row, column| matrix.get([panel, row, column]).is_some();
        let used_rows = (0..rows.len()).filter(|&row| (0..columns.len()).any(|column| is_used(row, column)));
        let used_columns: Vec<usize> =
            (0..columns.len()).filter(|&column| (0..rows.len()).any(|row| is_used(row, column))).collect();
        let heading = |&column: &usize| {
            let field = (0..rows.len()).find_map(|row| matrix.get([panel, row, column])).map(Entry::field);
            match field.filter(|_| columns.keys == [Key::Field]) {
                Some(field) if self.show().is_none_or(|show| show == Show::Value) => self.field_title(field),
                Some(field) if self.fields.len() == 1 => self.subject(field, self.show()),
                _ if self.view.has_axes() || columns.keys.contains(&Key::Field) => {
                    columns.label(self, column)
                }
                _ => columns.caption(self, column),
            }
        };
        let keys = rows.keys.iter().map(|key| self.labels.of(key.name()).to_owned());
        let table = Table::new(self.table_title(matrix, panel), keys.chain(used_columns.iter().map(heading)));
        let entries = matrix.entries_of(panel).flatten();
        let decimals = self.ratio_decimals(entries.filter_map(|entry| entry.number(self.show()?)));
        let line = |row: usize| {
            let cell = |&column: &usize| {
                matrix.get([panel, row, column]).map_or(Cell::Missing, |entry| self.cell(entry, decimals))
            };
            rows.words(self, row).into_iter().map(Cell::from).chain(used_columns.iter().map(cell)).collect()
        };
        let summary_rows = used_rows.clone().filter(|&row| row >= rows.first_geomean).count();
        let columns_title = self.columns_title(matrix);
        Table { key_columns: rows.keys.len(), columns_title, summary_rows, ..table }
            .with_rows(used_rows.map(line))
    }

    /// `Speed-up of elapsed by algo, size=1000`
    fn table_title(&self, matrix: &Matrix<'_>, panel: usize) -> String {
        let field =
            matrix.entries_of(panel).flatten().next().filter(|_| matrix.panels.keys.contains(&Key::Field));
        let subject = match (field.map(Entry::field), self.show()) {
            (Some(field), None) if self.summary.has_baseline => {
                format!("{}, and its change from the baseline", self.field_title(field))
            }
            (Some(field), None | Some(Show::Value)) => self.field_title(field),
            (Some(field), show) => self.subject(field, show),
            (None, Some(show)) if show != Show::Value && self.fields.len() > 1 => self.comparison(show),
            (None, _) => String::new(),
        };
        let unit =
            if self.show() == Some(Show::Change) && self.view.decimals.is_some() { "in percent" } else { "" };
        let across = self.columns_title(matrix);
        let across = if across.is_empty() { across } else { format!("by {across}") };
        let pieces = [&subject, unit, &across, &matrix.panels.caption(self, panel)];
        pieces.into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(", ")
    }

    /// The keys of the columns, where those are headed by bare values.
    fn columns_title(&self, matrix: &Matrix<'_>) -> String {
        let is_bare = self.view.has_axes() && matrix.columns.keys != [Key::Field];
        if is_bare { self.labels.of_keys(&matrix.columns.keys) } else { String::new() }
    }

    /// What the numbers of one field are.
    pub(super) fn subject(&self, field: &Field, show: Option<Show>) -> String {
        let name = self.labels.of_field(field);
        match show {
            None | Some(Show::Value) => name,
            Some(Show::Change) => format!("Change in {name}"),
            Some(Show::Ratio) => format!("{name}, normalised to {}", self.reference()),
            Some(Show::Speedup) if self.fields.len() == 1 && field.scope.is_empty() => {
                self.comparison(Show::Speedup)
            }
            Some(Show::Speedup) => format!("{} in {name}", self.comparison(Show::Speedup)),
        }
    }

    /// What the numbers of several fields are.
    pub(super) fn comparison(&self, show: Show) -> String {
        match show {
            Show::Value => String::new(),
            Show::Change => "Change".to_owned(),
            Show::Ratio => format!("Normalised to {}", self.reference()),
            Show::Speedup => self.labels.or(SPEEDUP, "Speed-up").to_owned(),
        }
    }

    /// The configuration that is every benchmark's baseline, if there is one.
    fn reference(&self) -> String {
        let row = self.summary.rows.iter().find(|row| row.is_reference);
        let params = row.map(|row| self.labels.of_params(&row.params.without(&self.summary.baseline_params)));
        let usual = params
            .filter(|params| !params.is_empty())
            .map_or("the baseline".to_owned(), |params| params.to_string());
        self.labels.or(BASELINE, &usual).to_owned()
    }

    /// Ratios near 1 need a third place.
    pub(super) fn ratio_decimals(&self, ratios: impl Iterator<Item = f64>) -> usize {
        let (least, greatest) =
            ratios.fold((1.0, 1.0), |(least, greatest), ratio| (ratio.min(least), ratio.max(greatest)));
        self.view.decimals.map_or(if greatest < 1.5 || least < 0.1 { 3 } else { 2 }, usize::from)
    }

    fn cell(&self, entry: &Entry<'_>, ratio_decimals: usize) -> Cell {
        let cell = match (self.show(), entry.row()) {
            (None, None) => entry.change().into(),
            (None, Some(row)) => {
                let mean = self.value_cell(&row.field, row.mean(), row.stddev());
                match row.change_cell() {
                    change @ Cell::Estimate { interval: None, .. } => mean.with_remark(format!("({change})")),
                    change @ Cell::Estimate { .. } => mean.with_remark(change.to_string()),
                    _ => mean,
                }
            }
            (Some(Show::Value), _) => self.value_cell(entry.field(), entry.number(Show::Value), None),
            (Some(Show::Change), _) => match self.view.decimals {
                Some(decimals) => Cell::change(entry.number(Show::Change), decimals.into()),
                None => entry
                    .number(Show::Change)
                    .map(|percent| Cell::Estimate { percent, interval: None, is_noise: false })
                    .into(),
            },
            (Some(ratio), _) => Cell::rounded(entry.number(ratio), ratio_decimals),
        };
        match entry.shortfall() {
            Some(shortfall) => cell.with_remark(format!("({shortfall})")),
            None => cell,
        }
    }
}
