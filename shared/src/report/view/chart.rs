//! Choosing the chart of a summary, and what all its kinds have in common.

use anyhow::{Result, bail};

use super::entry::Entry;
use super::flags::{ChartKind, LogAxes};
use super::labels::BASELINE;
use super::matrix::Matrix;
use super::{Parts, Show, Shown};
use crate::base::UsageError;
use crate::chart::{Axis, Chart, Spacing};
use crate::experiment::{Field, Key, Row};
use crate::number::quantity::seconds_in;
use crate::number::statistics::Sample;

/// A matrix that is to be drawn.
pub struct Plot<'a> {
    pub shown: &'a Shown<'a>,
    pub matrix: Matrix<'a>,
    pub show: Show,
    pub title: String,
    /// A curve, or one bar in each group.
    pub series: Vec<Series>,
}

pub struct Series {
    pub name: String,
    pub column: usize,
    /// Whether it is of the baseline of that column's runs.
    pub is_baseline: bool,
}

/// A number to be drawn.
#[derive(Clone, Copy)]
pub struct Mark<'a> {
    pub value: f64,
    pub spread: Option<f64>,
    pub row: Option<&'a Row>,
}

impl Shown<'_> {
    /// Unasked, it is:
    /// - for benchmarks by configurations, with a baseline for each benchmark: normalised bars;
    /// - for a parameter that is a number: lines along it;
    /// - for any other comparison: the changes, sorted;
    /// - or else the means as bars.
    pub fn chart(&self) -> Result<Chart> {
        if self.fields.is_empty() {
            bail!("no field has a value, so there is nothing to draw");
        }
        let (view, placement) = (self.view, self.chart_placement()?);
        let is_unasked = !view.is_matrix() && view.chart.is_none();
        let is_benchmark = |key: &Key| self.summary.is_benchmark(key);
        let is_grid = placement.rows.iter().any(is_benchmark) && !placement.columns.iter().all(is_benchmark);
        let is_normalised =
            self.summary.has_baseline && !view.has_axes() && (is_grid || self.parts.is_some());
        let follows = |key| self.is_one_to_one(&placement.rows[..1], key);
        let is_sweep = self.swept(placement.rows.get(..1).unwrap_or_default()).is_some()
            && placement.rows[1..].iter().all(follows);
        let shows_changes = is_unasked
            && self.summary.has_baseline
            && self.usual_show.is_none()
            && !is_normalised
            && !is_sweep;
        if shows_changes && self.fields.iter().all(|field| field.has_direction) {
            return Ok(self.changes().into());
        }
        let has_stacks = self.parts.is_some() && (is_normalised || !placement.columns.is_empty());
        let suits_lines = is_sweep && !has_stacks && (view.has_axes() || !is_grid);
        let kind = view.chart.unwrap_or(if suits_lines { ChartKind::Lines } else { ChartKind::Bars });

        let usual = if is_normalised {
            Show::Ratio
        } else if shows_changes {
            Show::Change
        } else {
            Show::Value
        };
        let show = self.show().unwrap_or(usual);
        let matrix = Matrix::new(self, placement, Some(show))?;
        let series = self.series(&matrix, show, kind);
        // The names of files are no title for a paper.
        let title = if view.has_axes() { String::new() } else { self.title.clone() };
        let plot = Plot { shown: self, matrix, show, title, series };
        plot.check_units()?;
        plot.check_logarithms()?;
        Ok(match kind {
            ChartKind::Bars => plot.bars().into(),
            ChartKind::Lines => plot.lines().into(),
            ChartKind::Heatmap => plot.heat_map().into(),
        })
    }

    /// The columns, and the baseline beside them where it is none of them and would not show otherwise.
    fn series(&self, matrix: &Matrix<'_>, show: Show, kind: ChartKind) -> Vec<Series> {
        let is_benchmark = |key: &Key| self.summary.is_benchmark(key);
        let is_stacked = self.parts.is_some() && kind == ChartKind::Bars && show == Show::Ratio;
        let adds_baseline = self.summary.has_baseline
            && kind != ChartKind::Heatmap
            && (is_stacked || (show == Show::Value && self.show().is_none()))
            && !self.rows().any(|row| row.is_reference);
        let is_common = !matrix.columns.keys.iter().any(|key| is_benchmark(key) || *key == Key::Field);
        let mut series = Vec::new();
        for (column, label) in matrix.columns.labels(self).into_iter().enumerate() {
            let baseline = self.labels.of(BASELINE);
            if adds_baseline && (column == 0 || !is_common) && column < matrix.columns.first_geomean {
                let name = if is_common { baseline.to_owned() } else { format!("{label} {baseline}") };
                series.push(Series { name, column, is_baseline: true });
            }
            let name = if adds_baseline && label.is_empty() { "this run".to_owned() } else { label };
            series.push(Series { name, column, is_baseline: false });
        }
        series
    }

    pub(super) fn spacing(&self, axis: LogAxes) -> Spacing {
        match self.view.log {
            None => Spacing::Automatic,
            Some(log) if log == axis || log == LogAxes::Xy => Spacing::Logarithmic,
            Some(_) => Spacing::Linear,
        }
    }
}

impl<'a> Plot<'a> {
    /// The field of a panel or, if it has several, the first, whose unit the others take.
    pub fn field(&self, panel: usize) -> &'a Field {
        match self.matrix.entries_of(panel).flatten().next() {
            Some(entry) if self.matrix.panels.keys.contains(&Key::Field) => entry.field(),
            _ => self.shown.fields[0],
        }
    }

    pub fn mark(&self, panel: usize, row: usize, series: &Series) -> Option<Mark<'a>> {
        let own = self.matrix.get([panel, row, series.column]);
        // A column may lack a benchmark whose baseline the others have.
        let is_shared = series.is_baseline && self.series.iter().filter(|one| one.is_baseline).count() == 1;
        let any = || (0..self.matrix.columns.len()).find_map(|column| self.matrix.get([panel, row, column]));
        let entry = own.or_else(|| any().filter(|_| is_shared))?;
        let (value, spread) = match (series.is_baseline, self.show) {
            (false, show) => (entry.number(show)?, entry.spread(show)),
            (true, Show::Value) => {
                (entry.change().before?, entry.row()?.baseline.as_ref().and_then(Sample::stddev))
            }
            (true, _) => (entry.change().ratio().and(Some(1.0))?, None),
        };
        let lengths = seconds_in(&entry.field().unit).zip(seconds_in(&self.field(panel).unit));
        let scale = lengths.filter(|_| self.show == Show::Value).map_or(1.0, |(own, shown)| own / shown);
        Some(Mark { value: value * scale, spread: spread.map(|spread| spread * scale), row: entry.row() })
    }

    /// Row by row.
    pub fn marks_of(&self, panel: usize) -> impl Iterator<Item = (&Series, Option<Mark<'a>>)> {
        (0..self.matrix.rows.len())
            .flat_map(move |row| self.series.iter().map(move |one| (one, self.mark(panel, row, one))))
    }

    /// The parts of a panel's field, if it has some and they add up to what is shown.
    pub fn parts(&self, panel: usize) -> Option<&'a Parts<'a>> {
        let adds_up =
            matches!(self.show, Show::Value | Show::Ratio) && self.matrix.panels.keys.contains(&Key::Field);
        self.shown.parts.as_ref().filter(|parts| adds_up && parts.field == self.field(panel).name)
    }

    pub fn axis(&self, panel: usize) -> Axis {
        let unit = match self.show {
            Show::Value => &self.field(panel).unit,
            Show::Change => "%",
            Show::Ratio | Show::Speedup => "",
        };
        self.axis_in(panel, unit)
    }

    pub fn axis_in(&self, panel: usize, unit: &str) -> Axis {
        let mut name = match self.matrix.panels.keys.contains(&Key::Field) || self.shown.fields.len() == 1 {
            true => self.shown.subject(self.field(panel), Some(self.show)),
            false if self.show == Show::Value => "Value".to_owned(),
            false => self.shown.comparison(self.show),
        };
        if self.matrix.entries_of(panel).flatten().any(|entry| Entry::shortfall(entry).is_some()) {
            name += "; geomean of only some";
        }
        Axis::new(name, unit).spaced(self.shown.spacing(LogAxes::Y))
    }

    pub fn heading(&self, panel: usize) -> String {
        self.matrix.panels.caption(self.shown, panel)
    }

    /// Panels share their scale, unless that would press the values of one of them flat.
    pub fn shares_scale(&self) -> bool {
        const LEAST_SHARE: f64 = 0.2;
        let peak = |panel: usize| {
            let entries = self.matrix.entries_of(panel).flatten();
            entries
                .filter_map(|entry| entry.number(Show::Value))
                .fold(0.0, |peak, value| value.abs().max(peak))
        };
        let peaks: Vec<_> =
            self.matrix.used_panels().map(|panel| (&self.field(panel).name, peak(panel))).collect();
        let is_flat = |(field, own): &(_, f64)| {
            peaks.iter().any(|(other, peak)| other == field && *own < LEAST_SHARE * peak)
        };
        self.show != Show::Value
            || self.shown.spacing(LogAxes::Y) == Spacing::Logarithmic
            || !peaks.iter().any(is_flat)
    }

    /// Where the baseline lies.
    pub fn reference(&self) -> Option<f64> {
        match self.show {
            Show::Value => None,
            Show::Change => Some(0.0),
            Show::Ratio | Show::Speedup => Some(1.0),
        }
    }

    fn check_logarithms(&self) -> Result<()> {
        let mut marks = self.matrix.used_panels().flat_map(|panel| self.marks_of(panel));
        if self.shown.spacing(LogAxes::Y) == Spacing::Logarithmic
            && !marks.any(|(_, mark)| mark.is_some_and(|mark| mark.value > 0.0))
        {
            bail!(UsageError(
                "no value is above zero, so a logarithmic axis would be empty; try --show ratio".to_owned()
            ));
        }
        Ok(())
    }

    fn check_units(&self) -> Result<()> {
        let (fields, unit) = (&self.shown.fields, &self.shown.fields[0].unit);
        let is_alike =
            |field: &&Field| field.unit == *unit || seconds_in(&field.unit).and(seconds_in(unit)).is_some();
        if self.show == Show::Value
            && !self.matrix.panels.keys.contains(&Key::Field)
            && !fields.iter().all(is_alike)
        {
            bail!(UsageError(
                "fields with different units cannot share an axis; use --panels field".to_owned()
            ));
        }
        Ok(())
    }
}
