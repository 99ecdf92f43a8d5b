//! Fields over time or, for repeats, sweeps and comparisons, the summary's chart.

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};
use shared::chart::{Axis, Chart, Curve, LineChart, Point};
use shared::experiment;

use super::View;
use crate::compute::analysis::Analysis;
use crate::compute::gated::COSTS;
use crate::compute::metric::BUILT_IN;
use crate::compute::row::{Field, Kind, Part, Row};
use crate::model::label::Label;

/// How many fields are drawn when none were chosen.
const DEFAULT_PANELS: usize = 4;
/// An hour of one field from 1,024 CPUs. A point takes 16 bytes here, and 32 in the chart.
const MAX_POINTS: usize = 4_000_000;

/// The values of each interval, as they come.
pub struct Series<'a> {
    view: &'a View,
    /// The number and the time of each interval of each source.
    moments: Vec<(u64, Option<f64>)>,
    /// Whether the time only ever goes forward. Several runs in a file each start their clock anew.
    has_clock: bool,
    sources: IndexSet<String>,
    curves: IndexSet<(usize, Part)>,
    panels: IndexMap<Label, Panel>,
    points: usize,
}

struct Panel {
    field: Field,
    /// For each curve, positions in `moments` with their values. NaN breaks the line.
    curves: Vec<Vec<(usize, f64)>>,
}

impl<'a> Series<'a> {
    pub fn new(view: &'a View) -> Self {
        let (sources, curves, panels) = Default::default();
        Self { view, moments: Vec::new(), has_clock: true, sources, curves, panels, points: 0 }
    }

    pub fn add(&mut self, source: &str, row: &Row) -> Result<()> {
        let Some(interval) = row.interval.filter(|_| row.compared.is_none()) else { return Ok(()) };
        let is_new_source = self.sources.last().is_none_or(|last| last != source);
        if is_new_source {
            self.sources.insert(source.to_owned());
        }
        let last = self.moments.last().filter(|_| !is_new_source).copied();
        if last.is_none_or(|(number, _)| number != interval) {
            self.has_clock &= row.time_s > last.and_then(|(_, time)| time);
            self.moments.push((interval, row.time_s));
        }
        let curve = self.curves.insert_full((self.sources.len() - 1, row.part.clone())).0;
        for value in &row.values {
            if value.number.is_ok() && !self.panels.contains_key(&value.field.name) {
                self.add_panel(&value.field);
            }
            if let Some(panel) = self.panels.get_mut(&value.field.name) {
                panel.curves.resize_with(panel.curves.len().max(curve + 1), Vec::new);
                panel.curves[curve].push((self.moments.len() - 1, value.to_f64().unwrap_or(f64::NAN)));
                self.points += 1;
            }
        }
        if self.points > MAX_POINTS {
            bail!(
                "the chart would be made from more than the limit of {MAX_POINTS} values; choose --fields, or --format csv, which has no limit"
            );
        }
        Ok(())
    }

    /// Unless fields are chosen, the panels are those of the first metrics or, failing them, counts.
    fn add_panel(&mut self, field: &Field) {
        if !self.view.are_fields_chosen {
            if field.kind == Kind::Metric {
                self.panels.retain(|_, panel| panel.field.kind == Kind::Metric);
            }
            let has_metrics = self.panels.values().any(|panel| panel.field.kind == Kind::Metric);
            let is_clock_itself = &*field.name == "elapsed" && self.has_clock;
            if self.panels.len() >= DEFAULT_PANELS
                || (has_metrics && field.kind == Kind::Count)
                || is_clock_itself
            {
                return;
            }
        }
        self.panels.insert(field.name.clone(), Panel { field: field.clone(), curves: Vec::new() });
    }

    pub fn chart(self, analysis: &Analysis, is_measurement: bool) -> Result<Chart> {
        let view = self.view;
        // Without a clock, the runs of different commands are no series: each is a bar with its name.
        let are_commands = view.split.command && !self.has_clock && !view.insists_on_intervals;
        if self.moments.len() < 2 || are_commands || view.shows_summary(analysis) {
            let mut shown = view.layout.of(&analysis.summary)?;
            if !view.are_fields_chosen {
                shown.fields = usual_fields(shown.fields, analysis, is_measurement);
            }
            shown.title = view.title();
            if !shown.fields.is_empty() {
                return shown.chart();
            }
        }
        if self.panels.is_empty() {
            bail!("{}: no field has a value, so there is nothing to draw", view.subject);
        }
        let across = if self.has_clock { Axis::new("Time", "s") } else { Axis::new("Run or interval", "") };
        let point = |&(moment, value): &(usize, f64)| {
            let (number, time) = self.moments[moment];
            Point::new(time.filter(|_| self.has_clock).unwrap_or(number as f64), Some(value))
        };
        let name = |(source, part): &(usize, Part)| {
            let source = if self.sources.len() > 1 { &self.sources[*source] } else { "" };
            format!("{source} {}", part.label()).trim().to_owned()
        };
        let chart = self.panels.values().fold(LineChart::over_time(view.title(), across), |chart, panel| {
            let Field { name: field, unit, kind } = &panel.field;
            let per = if *kind == Kind::Count && self.has_clock { " in each interval" } else { "" };
            let curves = self.curves.iter().zip(&panel.curves);
            let curves = curves.map(|(curve, points)| Curve::new(name(curve), points.iter().map(point)));
            chart.panel(Axis::new(format!("{field}{per}"), &**unit), curves)
        });
        Ok(chart.into())
    }
}

/// Chooses the time of a measurement, every change of a plain comparison, or else a cost and the first metrics.
fn usual_fields<'a>(
    fields: Vec<&'a experiment::Field>,
    analysis: &Analysis,
    is_measurement: bool,
) -> Vec<&'a experiment::Field> {
    let summary = &analysis.summary;
    if summary.has_baseline && summary.param_names().is_empty() && !is_measurement {
        return fields;
    }
    let cost = fields.iter().find(|field| COSTS.contains(&&*field.name));
    let is_usual = |name: &String| {
        analysis.metrics.contains(name)
            && !(is_measurement && BUILT_IN.iter().any(|metric| metric.name == name))
    };
    let usual: Vec<_> =
        cost.into_iter().chain(fields.iter().filter(|field| is_usual(&field.name))).copied().collect();
    if usual.is_empty() { fields } else { usual }.into_iter().take(DEFAULT_PANELS).collect()
}
