//! The parameters of runs as columns: first in a table, and last in CSV.

use std::io::Write;

use anyhow::Result;

use crate::chart::GEOMEAN;
use crate::experiment::{Geomean, Params, Summary};
use crate::table::{Cell, CsvWriter, Table};

#[derive(Clone, Debug, Default)]
pub struct ParamColumns {
    pub names: Vec<String>,
}

impl ParamColumns {
    /// A column for every name that any of `all` has.
    pub fn of<'a>(all: impl IntoIterator<Item = &'a Params>) -> Self {
        Self { names: Params::names(all) }
    }

    /// Writes the header: `columns`, then the parameters.
    pub fn csv<'a>(
        &self,
        out: &'a mut dyn Write,
        columns: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<CsvWriter<'a>> {
        CsvWriter::new(out, self.after(columns))
    }

    /// `columns`, then the parameters. One named like a column, such as `{n}`, becomes `param_n`.
    pub fn after(&self, columns: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
        let mut header: Vec<String> = columns.into_iter().map(Into::into).collect();
        for name in &self.names {
            let mut name = name.clone();
            while header.contains(&name) {
                name.insert_str(0, "param_");
            }
            header.push(name);
        }
        header
    }

    /// A table of the parameters, and then `columns`.
    pub fn table<'a>(&'a self, title: &str, columns: impl IntoIterator<Item = &'a str>) -> Table {
        let header = self.names.iter().map(String::as_str).chain(columns);
        Table { key_columns: self.names.len(), ..Table::new(title, header) }
    }

    pub fn cells(&self, params: &Params) -> impl Iterator<Item = Cell> {
        self.names
            .iter()
            .map(|name| params.get(name).map_or(Cell::Blank, |value| Cell::Param(value.to_owned())))
    }

    /// The start of a geometric mean's row. The first of the parameters that it is over says so.
    pub fn geomean_cells(&self, geomean: &Geomean) -> Vec<Cell> {
        self.labelled_cells(&geomean.params, GEOMEAN)
    }

    pub(super) fn labelled_cells(&self, params: &Params, label: &str) -> Vec<Cell> {
        let mut cells: Vec<Cell> = self.cells(params).collect();
        if let Some(benchmark) = cells.iter_mut().find(|cell| **cell == Cell::Blank) {
            *benchmark = label.into();
        }
        cells
    }
}

impl Summary {
    pub fn param_columns(&self) -> ParamColumns {
        ParamColumns { names: self.param_names() }
    }
}
