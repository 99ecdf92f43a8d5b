//! A log with its load: the summary for people, and the records for programs.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use shared::base::Warnings;
use shared::chart::Chart;
use shared::report::Report;
use shared::report::json::Object;
use shared::table::Page;

use super::summary::Means;
use super::{Layout, csv};
use crate::Common;
use crate::model::record::Record;
use crate::model::sweep::Sweep;
use crate::records::{Item, Records, Row};

pub struct Results<'a> {
    pub sweep: Sweep,
    pub records: Records,
    pub common: &'a Common,
    /// Those of the summary, which is only made if it is shown.
    pub warnings: Warnings,
}

impl<'a> Results<'a> {
    fn means(&mut self) -> Result<Means<'a>> {
        Means::new(
            self.records.groups(&self.sweep, &mut self.warnings)?,
            &mut self.records.filter,
            self.common,
        )
    }

    /// The keys and values of `--where` are looked up in the summary, even if that is not shown.
    fn resolve_filter(&mut self) -> Result<()> {
        if self.records.filter.0.is_empty() {
            Ok(())
        } else {
            self.means().map(|_| self.warnings = Warnings::default())
        }
    }
}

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

impl Report for Results<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        self.means()?.tables(page, "Means by configuration, with load in CPUs")
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        if self.common.view.is_given() {
            return self.means()?.csv(out);
        }
        self.resolve_filter()?;
        csv::write(out, &self.sweep, &mut self.records)
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        self.resolve_filter()?;
        object.list_with("records", |list| {
            self.records.for_each_row(&self.sweep, |Row { record, sample, .. }| {
                let origin =
                    sample.map(|load| Origin { sample: load.index, timestamp: load.timestamp.as_deref() });
                list.push(JsonRecord { record, origin })
            })
        })
    }

    fn chart(&mut self) -> Result<Chart> {
        self.means()?.chart()
    }

    fn own(&mut self, Layout::Log: Layout, out: &mut dyn Write) -> Result<()> {
        self.resolve_filter()?;
        self.records.for_each_item(&self.sweep, |item| match item {
            Item::Record(row) => Ok(row.record.write(out)?),
            Item::Trace(line) => Ok(out.write_all(&[line, b"\n"].concat())?),
        })
    }

    fn late_warnings(&mut self) -> Warnings {
        std::mem::take(&mut self.warnings)
    }
}
