//! A log with its load: the summary for people, and the records for programs.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use shared::base::Warnings;
use shared::chart::Chart;
use shared::experiment::Summary;
use shared::report::Report;
use shared::report::json::Object;
use shared::table::Page;

use super::{Layout, csv, summary};
use crate::Common;
use crate::compute;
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

impl Results<'_> {
    fn summary(&mut self) -> Result<Summary> {
        compute::summary::of(&self.records.groups(&self.sweep, &mut self.warnings)?, &self.common.fields)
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
        page.table(&summary::table(&self.summary()?, "Means by configuration, with load in CPUs"))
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
        Ok(summary::chart(&self.summary()?, !self.common.fields.is_empty()))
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
