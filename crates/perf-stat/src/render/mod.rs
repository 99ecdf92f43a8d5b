//! The result in each format. Rows may be written while the input is still being read.

mod chart;
mod csv;
mod json;
mod method;
mod original;
mod stream;
mod tables;

use std::io::Write;
use std::mem;

use anyhow::{Context, Result};
use shared::base::Warnings;
use shared::chart::Chart;
use shared::experiment::{Gate, Params};
use shared::report::json::Object;
use shared::report::{self, ParamColumns, Report};
use shared::table::{Cell, Page};

pub use self::original::Layout;
pub use self::stream::Stream;
use crate::compute::analysis::Analysis;
use crate::compute::row::{Number, Row};
use crate::compute::tally::Split;
use crate::model::measurement::{FORMAT_VERSION, MAX_RSS, Measurement};

/// The file or the live run that a row is from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub params: &'a Params,
}

pub type Emit<'a> = &'a mut dyn FnMut(Source<'_>, &Row) -> Result<()>;
type Produce<'a> = Box<dyn FnOnce(Emit<'_>, &mut Warnings) -> Result<Analysis> + 'a>;

/// What the user asked to see.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// What the runs and their baseline were called.
    pub subject: String,
    pub baseline: Option<String>,
    pub split: Split,
    /// Whether `--by interval` was given, and not only implied by a chart.
    pub insists_on_intervals: bool,
    pub are_fields_chosen: bool,
    pub wants_summary: bool,
    /// How the user has laid the summary out.
    pub layout: report::View,
    /// The reader of a pull request wants the verdict before the figures.
    pub leads_with_verdict: bool,
}

pub struct Results<'a> {
    view: &'a View,
    param_names: Vec<String>,
    /// Gives the rows as they are read, and then the analysis.
    produce: Option<Produce<'a>>,
    analysis: Option<Analysis>,
    measurement: Option<&'a Measurement>,
    late_warnings: Warnings,
}

impl<'a> Results<'a> {
    pub fn held(view: &'a View, analysis: Analysis) -> Self {
        let param_names = Params::names(analysis.runs.iter().map(|run| &run.params));
        let (analysis, late_warnings) = (Some(analysis), Warnings::default());
        Self { view, param_names, produce: None, analysis, measurement: None, late_warnings }
    }

    pub fn streamed(
        view: &'a View,
        param_names: Vec<String>,
        produce: impl FnOnce(Emit<'_>, &mut Warnings) -> Result<Analysis> + 'a,
    ) -> Self {
        let late_warnings = Warnings::default();
        Self {
            view,
            param_names,
            produce: Some(Box::new(produce)),
            analysis: None,
            measurement: None,
            late_warnings,
        }
    }

    /// For the results of commands that were measured, now or earlier.
    pub fn of(self, measurement: Option<&'a Measurement>) -> Self {
        Self { measurement, ..self }
    }

    fn each_row(&mut self, emit: Emit<'_>) -> Result<&Analysis> {
        if let Some(produce) = self.produce.take() {
            return Ok(self.analysis.insert(produce(emit, &mut self.late_warnings)?));
        }
        let analysis = self.analysis.as_ref().context("the rows were given already")?;
        for run in &analysis.runs {
            let source = Source { name: &run.name(), params: &run.params };
            run.data.rows.iter().try_for_each(|row| emit(source, row))?;
        }
        Ok(analysis)
    }

    fn has_baseline(&self) -> bool {
        self.analysis.as_ref().is_some_and(|analysis| analysis.summary.has_baseline)
    }
}

impl Report for Results<'_> {
    type Layout = Layout;

    fn tables(&mut self, page: &mut Page<'_>) -> Result<()> {
        let (view, measurement) = (self.view, self.measurement);
        let shows_summary = self.analysis.as_ref().is_some_and(|analysis| view.shows_summary(analysis));
        let (mut sheets, mut notes) = (tables::Sheets::new(view), tables::Notes::default());
        let analysis = self.each_row(&mut |source, row| {
            notes.add(row);
            if shows_summary { Ok(()) } else { sheets.add(source.name, row) }
        })?;
        let mut verdict = analysis.gate.as_ref().map(Gate::sentence);
        if let Some(verdict) = verdict.take_if(|_| view.leads_with_verdict) {
            page.paragraph(&verdict)?;
        }
        page.tables(&if shows_summary {
            tables::summary(view, analysis, measurement)?
        } else {
            sheets.tables()
        })?;
        let shows_memory = analysis.summary.fields.iter().any(|field| field.name == MAX_RSS);
        let method = measurement
            .and_then(|measured| method::sentences(measured, shows_memory, analysis.gate.is_some()));
        notes.sentences().chain(method).chain(verdict).try_for_each(|sentence| page.paragraph(&sentence))
    }

    fn csv(&mut self, out: &mut dyn Write) -> Result<()> {
        if self.view.wants_summary {
            let view = self.view;
            return view.layout.of(&self.each_row(&mut |_, _| Ok(()))?.summary)?.write_csv(out);
        }
        let mut writer = csv::Writer::new(
            out,
            self.has_baseline(),
            self.view.split,
            ParamColumns { names: self.param_names.clone() },
        )?;
        self.each_row(&mut |source, row| writer.row(source, row))?;
        Ok(())
    }

    fn json(&mut self, object: &mut Object<'_>) -> Result<()> {
        if let Some(measurement) = self.measurement {
            object.field("format_version", FORMAT_VERSION)?;
            object.field("measurement", &measurement.setup)?;
            object.list("runs", &measurement.runs)?;
        }
        object.list_with("rows", |list| {
            self.each_row(&mut |source, row| list.push(json::entry(source, row))).map(drop)
        })?;
        let Some(analysis) = &self.analysis else { return Ok(()) };
        analysis.summary.write_json(object)?;
        analysis.gate.as_ref().map_or(Ok(()), |gate| object.field("gate", json::gate(gate)))
    }

    fn chart(&mut self) -> Result<Chart> {
        let (view, is_measurement) = (self.view, self.measurement.is_some());
        let mut series = chart::Series::new(view);
        let analysis = self.each_row(&mut |source, row| series.add(source.name, row))?;
        series.chart(analysis, is_measurement)
    }

    fn own(&mut self, layout: Layout, out: &mut dyn Write) -> Result<()> {
        let has_one_run = self.analysis.as_ref().is_some_and(|analysis| analysis.runs.len() == 1);
        let is_only_row = has_one_run && self.view.split == Split::default();
        self.each_row(&mut |_, row| layout.write(out, row, is_only_row))?;
        Ok(())
    }

    fn late_warnings(&mut self) -> Warnings {
        mem::take(&mut self.late_warnings)
    }

    fn gate(&self) -> Option<&Gate> {
        self.analysis.as_ref()?.gate.as_ref()
    }
}

impl View {
    fn shows_summary(&self, analysis: &Analysis) -> bool {
        self.wants_summary || (analysis.has_many_runs && !self.insists_on_intervals)
    }

    fn title(&self) -> String {
        self.against_baseline(&self.subject)
    }

    fn against_baseline(&self, subject: &str) -> String {
        self.baseline.as_ref().map_or(subject.to_owned(), |baseline| format!("{subject} against {baseline}"))
    }
}

/// With every digit.
fn exact(number: Option<Number>) -> Cell {
    if let Some(Number::Count(amount)) = number
        && let Some(whole) = amount.to_integer()
    {
        return Cell::Integer(whole as i128);
    }
    Cell::exact(number.map(Number::to_f64))
}
