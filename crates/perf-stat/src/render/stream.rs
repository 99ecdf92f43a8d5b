//! The rows of `--count`, each written as soon as it is handed over.

use std::io::Write;

use anyhow::Result;
use shared::base::Warnings;
use shared::chart::Figure;
use shared::report::json::{List, Object};
use shared::report::{Destination, Format};
use shared::table::{Markup, Page};

use super::{Layout, Source, View, chart, csv, json, tables};
use crate::compute::analysis::Analysis;
use crate::compute::row::Row;

pub enum Stream<'a> {
    Tables(&'a View, Page<'a>, tables::Notes),
    Csv(csv::Writer<'a>),
    Json(List<'a>),
    /// A chart is drawn when all rows are there.
    Chart(chart::Series<'a>, &'a Figure, &'a mut dyn Write),
    Original(Layout, &'a mut dyn Write),
}

impl<'a> Stream<'a> {
    pub fn begin(out: &'a mut dyn Write, view: &'a View, to: &'a Destination<Layout>) -> Result<Self> {
        let tables = |out, markup| Self::Tables(view, Page::new(out, markup), tables::Notes::default());
        Ok(match to.format {
            Format::Table => tables(out, Markup::Plain { width: to.output.terminal_width() }),
            Format::Markdown => tables(out, Markup::Markdown),
            Format::Latex => tables(out, Markup::Latex),
            Format::Csv => Self::Csv(csv::Writer::new(out, false, view.split, Default::default())?),
            Format::Json => Self::Json(Object::begin(out)?.into_list("rows")?),
            Format::Svg => Self::Chart(chart::Series::new(view), &to.figure, out),
            Format::Own(layout) => Self::Original(layout, out),
        })
    }

    pub fn row(&mut self, source: Source<'_>, row: &Row) -> Result<()> {
        match self {
            Self::Tables(view, page, notes) => {
                notes.add(row);
                page.table(&tables::single(view, source.name, row)).and_then(|()| page.flush())
            }
            Self::Csv(writer) => writer.row(source, row).and_then(|()| writer.flush()),
            Self::Json(list) => list.push(json::entry(source, row)).and_then(|()| list.flush()),
            Self::Chart(series, ..) => series.add(source.name, row),
            Self::Original(layout, out) => layout.write(*out, row, false).and_then(|()| Ok(out.flush()?)),
        }
    }

    pub fn finish(self, analysis: &Analysis, warnings: &Warnings) -> Result<()> {
        match self {
            Self::Tables(_, mut page, notes) => notes.sentences().try_for_each(|note| page.paragraph(&note)),
            Self::Json(list) => {
                let mut object = list.close()?;
                analysis.summary.write_json(&mut object)?;
                object.finish(warnings)
            }
            Self::Chart(series, figure, out) => series.chart(analysis, false)?.write(out, figure),
            Self::Csv(_) | Self::Original(..) => Ok(()),
        }
    }
}
