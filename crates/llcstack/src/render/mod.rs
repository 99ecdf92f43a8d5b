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
use shared::experiment::Field;
use shared::report::json::Object;
use shared::report::{Report, Shown, View};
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
    pub view: View,
    /// Whether `--cores` lists some. Charts then draw those alone, since their sum would dwarf them.
    pub lists_cores: bool,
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
pub struct Measurements<'a> {
    pub results: &'a Results<'a>,
    pub presentation: &'a Presentation,
}

impl<'a> Measurements<'a> {
    /// Returns the summary to be written. With `is_brief`, it lacks the fields that only accompany the latency.
    fn summary(self, is_brief: bool) -> Result<Shown<'a>> {
        let mut shown = self.presentation.view.of(&self.results.summary)?;
        let fields = self.results.fields;
        let is_asked =
            |field: &&Field| fields.position(&field.name).is_some_and(|at| fields.shown[at].is_asked);
        if is_brief && self.results.summary.fields.iter().any(|field| is_asked(&field)) {
            shown.fields.retain(is_asked);
        }
        Ok(shown)
    }
}

impl Report for Measurements<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        page.tables(&tables::all(*self)?)
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        match self.presentation.csv_rows {
            CsvRows::Components => csv::components(out, self.results),
            CsvRows::Fields => csv::fields(out, self.results),
            CsvRows::Summary => self.summary(true)?.write_csv(out),
        }
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        json::write(object, *self)
    }

    fn chart(&mut self) -> Result<Chart> {
        chart::of(*self)
    }

    fn own(&mut self, Layout::Original: Layout, out: &mut dyn Write) -> Result<()> {
        original::write(out, *self)
    }
}
