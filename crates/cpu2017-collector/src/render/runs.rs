//! The output of `--list`.

use anyhow::Result;
use serde::Serialize;
use shared::json::Object;
use shared::table::{self, Cell, CsvWriter, Table};
use shared::warning::Warnings;

use crate::cli::{Format, Options};
use crate::select::RunGroup;

#[derive(Serialize)]
struct RunEntry<'a> {
    label: String,
    size: &'a str,
    tune: &'a str,
    num: String,
    expid: Option<String>,
    workloads: &'a [String],
}

impl RunEntry<'_> {
    fn cells(&self, last: Cell) -> Vec<Cell> {
        let expid = self.expid.as_ref().into();
        vec![(&self.label).into(), self.size.into(), self.tune.into(), (&self.num).into(), expid, last]
    }
}

pub fn write(options: &Options, runs: &[RunGroup], warnings: &Warnings) -> Result<()> {
    let entries = runs.iter().map(|RunGroup { name, expid, workloads }| RunEntry {
        label: name.label.display().to_string(),
        size: name.size.name(),
        tune: name.tune.name(),
        num: format!("{:04}", name.number),
        expid: expid.as_ref().map(|expid| expid.display().to_string()),
        workloads,
    });
    let header = |last| ["label", "size", "tune", "num", "expid", last];
    options.output.write(warnings, |out| match options.format {
        Format::Json => {
            let mut object = Object::begin(out)?;
            object.list("runs", entries)?;
            object.finish(warnings)
        }
        Format::Csv => {
            let mut csv = CsvWriter::new(out, header("workload"))?;
            for entry in entries {
                entry.workloads.iter().try_for_each(|name| csv.row(entry.cells(name.into())))?;
            }
            csv.flush()
        }
        Format::Table | Format::Markdown => {
            let rows = entries.map(|entry| entry.cells(entry.workloads.len().into()));
            let table = Table::new("", header("workloads")).with_rows(rows).without_empty_columns();
            table::write(out, &[table], super::style(options))
        }
    })
}
