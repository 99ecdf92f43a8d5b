//! The output formats.

mod chart;
mod csv;
mod records;
mod summary;

use anyhow::Result;
use shared::app::Format;
use shared::json;
use shared::table::{self, Style};
use shared::warning::Warnings;

use self::records::Records;
use crate::Experiment;
use crate::cli::Options;
use crate::spool::Spool;

pub fn write(
    options: &Options,
    experiments: &[Experiment],
    mut spool: Option<Spool>,
    warnings: &mut Warnings,
) -> Result<()> {
    if let Some(spool) = &spool {
        records::warn_of_clashes(experiments, spool, warnings);
    }
    let name = &options.record_name;
    let plain = options.output.plain_style();
    options.output.write(warnings, |out| {
        let spool = spool.as_mut();
        let summary = |spool| summary::table(experiments, &options.template, spool);
        match options.format {
            None => Records { name, experiments, spool }.for_each(|row| Ok(row.record.write(out)?)),
            Some(Format::Table) => table::write(out, &[summary(spool)?], plain),
            Some(Format::Markdown) => table::write(out, &[summary(spool)?], Style::Markdown),
            Some(Format::Csv) => csv::write(out, Records { name, experiments, spool }),
            Some(Format::Json) => {
                let mut records = Records { name, experiments, spool };
                let mut object = json::Object::begin(out)?;
                object.list_with("records", |list| records.for_each(|row| list.push(row)))?;
                object.finish(warnings)
            }
            Some(Format::Svg) => chart::bars(experiments, &options.template).write(out),
        }
    })
}
