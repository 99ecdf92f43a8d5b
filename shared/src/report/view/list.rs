//! The table that has a line for each row of the summary.

use super::Shown;
use crate::chart::GEOMEAN;
use crate::experiment::{Field, Row};
use crate::number::statistics::{Moments, Sample};
use crate::report::ParamColumns;
use crate::table::{Cell, Table};

impl Shown<'_> {
    /// Without parameters, one table of all fields. With them, a table for each field, with its geometric means last.
    pub(super) fn lists(&self) -> Vec<Table> {
        let (summary, labels) = (self.summary, &self.labels);
        let columns = match summary.has_baseline {
            true => ["baseline", "this run", "change", ""],
            false => ["mean", "min", "max", "n"],
        };
        let params = ParamColumns {
            names: summary.param_names().iter().map(|name| labels.of(name).to_owned()).collect(),
        };
        if params.names.is_empty() {
            let line = |row: &Row| [vec![self.field_title(&row.field).into()], self.figures(row)].concat();
            let table = Table::new(&self.title, [labels.of("field")].into_iter().chain(columns));
            return vec![table.with_rows(self.rows().map(line)).without_blank_columns()];
        }
        let table = |field: &&Field| {
            let line =
                |row: &Row| params.cells(&labels.of_params(&row.params)).chain(self.figures(row)).collect();
            let geomeans = summary.geomeans_of(field).map(|geomean| {
                let keys = params.labelled_cells(&labels.of_params(&geomean.params), labels.of(GEOMEAN));
                [keys, vec![Cell::Blank, Cell::Blank, geomean.change_cell(), Cell::Blank]].concat()
            });
            let table = params.table(&self.field_title(field), columns);
            table.with_rows(summary.rows_of(field).map(line)).with_rows(geomeans).without_blank_columns()
        };
        self.fields.iter().map(table).collect()
    }

    /// It has the unit where the cells do not.
    pub(super) fn field_title(&self, field: &Field) -> String {
        match self.view.decimals {
            Some(_) if !field.unit.is_empty() => format!("{} ({})", self.labels.of_field(field), field.unit),
            _ => self.labels.of_field(field),
        }
    }

    pub(super) fn value_cell(&self, field: &Field, value: Option<f64>, spread: Option<f64>) -> Cell {
        match self.view.decimals {
            Some(decimals) => Cell::rounded(value, decimals.into()),
            None => field.cell(value, spread),
        }
    }

    fn figures(&self, row: &Row) -> Vec<Cell> {
        let mean = self.value_cell(&row.field, row.mean(), row.stddev());
        if self.summary.has_baseline {
            let before = self.value_cell(
                &row.field,
                row.change.before,
                row.baseline.as_ref().and_then(Sample::stddev),
            );
            return vec![before, mean, row.change_cell(), row.runs_cell()];
        }
        let moments = row.sample.as_ref().map(Sample::moments);
        let bound = |bound: fn(Moments) -> Option<f64>| {
            let value = moments.filter(|runs| runs.n() > 1).and_then(bound);
            value.map_or(Cell::Blank, |_| self.value_cell(&row.field, value, None))
        };
        vec![mean, bound(Moments::min), bound(Moments::max), moments.map_or(0, Moments::n).into()]
    }
}
