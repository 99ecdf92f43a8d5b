//! The output formats.

mod csv;
mod summary;

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use shared::base::Warnings;
use shared::chart::Chart;
use shared::report::Report;
use shared::report::json::Object;
use shared::table::Page;

use crate::model::record::Record;
use crate::records::{Item, Row};
use crate::results::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    /// The dfatool log, as the original writes it.
    #[value(skip)]
    Log,
}

impl shared::report::Layout for Layout {}

#[derive(Serialize)]
struct JsonRecord<'a> {
    #[serde(flatten)]
    record: &'a Record,
    #[serde(flatten)]
    origin: Option<Origin<'a>>,
}

#[derive(Serialize)]
struct Origin<'a> {
    sample: usize,
    timestamp: Option<&'a str>,
}

impl Report for Results {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        page.table(&summary::table(&self.summary()?))
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        csv::write(out, &self.sweep, &mut self.records)
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        object.list_with("records", |list| {
            self.records.for_each_row(&self.sweep, |Row { record, sample, .. }| {
                let origin =
                    sample.map(|load| Origin { sample: load.index, timestamp: load.timestamp.as_deref() });
                list.push(JsonRecord { record, origin })
            })
        })
    }

    fn chart(&mut self) -> Result<Chart> {
        Ok(summary::chart(&self.summary()?, !self.fields.is_empty()))
    }

    fn own(&mut self, Layout::Log: Layout, out: &mut dyn Write) -> Result<()> {
        self.records.for_each_item(&self.sweep, |item| match item {
            Item::Record(row) => Ok(row.record.write(out)?),
            Item::Trace(line) => Ok(out.write_all(&[line, b"\n"].concat())?),
        })
    }

    fn late_warnings(&mut self) -> Warnings {
        std::mem::take(&mut self.warnings)
    }
}
