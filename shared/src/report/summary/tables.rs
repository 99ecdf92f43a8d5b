//! The summary for people.

use crate::experiment::{Field, Geomean, Row, Summary};
use crate::number::statistics::{Moments, Sample};
use crate::report::ParamColumns;
use crate::table::{Cell, Table};

impl Summary {
    /// Without parameters, one table of all fields. With them, a table for each field, with its geometric
    /// means last. A field without any value is left to the tool's warning.
    pub fn tables(&self) -> Vec<Table> {
        let params = self.param_columns();
        let columns = if self.has_baseline {
            ["baseline", "this run", "change", ""]
        } else {
            ["mean", "min", "max", "n"]
        };
        if params.names.is_empty() {
            let rows = self.rows.iter().filter(|row| row.has_value());
            let rows = rows.map(|row| [vec![(&row.field.name).into()], self.figures(row)].concat());
            return vec![Table::new("", ["field"].into_iter().chain(columns)).with_rows(rows)];
        }
        let table = |field: &Field| {
            let rows =
                self.rows_of(field).map(|row| params.cells(&row.params).chain(self.figures(row)).collect());
            let geomeans = self.geomeans_of(field).map(|geomean| {
                let figures = vec![Cell::Blank, Cell::Blank, geomean.change_cell(), Cell::Blank];
                [params.geomean_cells(geomean), figures].concat()
            });
            params.table(&field.name, columns).with_rows(rows).with_rows(geomeans).without_blank_columns()
        };
        self.fields.iter().filter(|field| self.rows_of(field).any(Row::has_value)).map(table).collect()
    }

    /// One field as a paper has it: benchmarks by configurations, with the geometric mean as the last row.
    /// `None` unless the baseline has parameters, and the runs have more.
    pub fn matrix(&self, field: &Field) -> Option<Table> {
        let grid = self.grid(field);
        if !self.is_grid(&grid) {
            return None;
        }
        let params = ParamColumns { names: self.baseline_params.clone() };
        let variants: Vec<String> = grid.variants.iter().map(ToString::to_string).collect();
        let title = format!("{}, and its change from the baseline", field.name);
        let mut table = params.table(&title, variants.iter().map(String::as_str));
        for (position, benchmark) in grid.benchmarks.iter().enumerate() {
            let cell = |variant| grid.row(position, variant).map_or(Cell::Missing, mean_and_change);
            table.rows.push(params.cells(benchmark).chain((0..variants.len()).map(cell)).collect());
        }
        let mut last = params.geomean_cells(self.geomeans_of(field).next()?);
        last.extend(self.geomeans_of(field).map(Geomean::change_cell));
        Some(table.with_rows([last]))
    }

    fn figures(&self, row: &Row) -> Vec<Cell> {
        if self.has_baseline {
            return vec![row.baseline_cell(), row.mean_cell(), row.change_cell(), row.runs_cell()];
        }
        let moments = row.sample.as_ref().map(Sample::moments);
        let bound = |bound: fn(Moments) -> Option<f64>| {
            moments.filter(|runs| runs.n() > 1).map_or(Cell::Blank, |runs| row.field.cell(bound(runs), None))
        };
        vec![row.mean_cell(), bound(Moments::min), bound(Moments::max), moments.map_or(0, Moments::n).into()]
    }
}

fn mean_and_change(row: &Row) -> Cell {
    match row.change_cell() {
        change @ Cell::Estimate { interval: None, .. } => row.mean_cell().with_remark(format!("({change})")),
        change @ Cell::Estimate { .. } => row.mean_cell().with_remark(change.to_string()),
        _ => row.mean_cell(),
    }
}
