//! The output formats.

mod cells;
mod chart;
mod csv;
mod json;
mod lists;
mod original;
mod tables;

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use shared::chart::Chart;
use shared::report::Report;
use shared::report::json::Object;
use shared::table::Page;

pub use self::lists::{Counters, Timelines};
use crate::compute::results::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    #[value(skip)]
    Original,
}

impl shared::report::Layout for Layout {}

/// What the command line says about the look of the results.
pub struct Presentation {
    /// As typed.
    pub baseline: Vec<String>,
    /// Whether the original's layout names each run.
    pub has_headings: bool,
    /// Whether tables and charts are of configurations, rather than of runs.
    pub leads_with_summary: bool,
    pub csv_rows: CsvRows,
}

/// What has a row of its own.
#[derive(Clone, Copy)]
pub enum CsvRows {
    Components,
    Fields,
    Summary,
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub results: &'a Results<'a>,
    pub presentation: &'a Presentation,
}

impl Report for View<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        page.tables(&tables::all(*self)?)
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        match self.presentation.csv_rows {
            CsvRows::Components => csv::components(out, self.results),
            CsvRows::Fields => csv::fields(out, self.results),
            CsvRows::Summary => self.results.summary.write_csv(out),
        }
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        json::write(object, *self)
    }

    fn chart(&mut self) -> Result<Chart> {
        Ok(chart::of(*self))
    }

    fn own(&mut self, Layout::Original: Layout, out: &mut dyn Write) -> Result<()> {
        original::write(out, *self)
    }
}
