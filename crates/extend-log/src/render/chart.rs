//! The load and the benchmark's attributes: lines against a parameter that is a number, or else bars.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use shared::chart::{Axis, BarChart, Chart, Curve, LineChart, Palette, Point, Stack};
use shared::number::statistics::Moments;

use crate::model::record::Value;
use crate::summary::{Column, Field, Row, Summary};

/// In the order of the stack. sadf has `user` and `system` for sar's `usr` and `sys`.
const METRICS: [&str; 12] =
    ["usr", "sys", "iowait", "soft", "steal", "nice", "irq", "guest", "gnice", "idle", "user", "system"];
const ALWAYS_DRAWN: [&str; 2] = ["usr", "sys"];
/// Another part of the load that stays below this share of the greatest would be a line along the axis.
const VISIBLE_SHARE: f64 = 0.05;

pub fn draw(summary: &Summary) -> Chart {
    let shown = summary.columns.iter().filter(|column| column.is_chosen || is_shown_unasked(&column.field));
    let (load, others): (Vec<&Column>, Vec<&Column>) =
        shown.partition(|column| matches!(column.field, Field::Metric(_)));
    let title = match (load.is_empty(), others.is_empty()) {
        (false, false) => "CPU load and results",
        (false, true) => "CPU load",
        (true, _) => "Results",
    };
    if let Some(swept) = summary.swept_param() {
        let series = series(summary, swept);
        if series.iter().any(|series| series.points.len() > 1) {
            let chart = LineChart::sweep(title, &summary.params[swept]).palette(Palette::of(METRICS));
            return lines(chart, summary, &series, &visible(summary, load), &others).into();
        }
    }
    bars(title, summary, &load, &others).into()
}

fn is_shown_unasked(field: &Field) -> bool {
    match field {
        Field::Attribute(_) => true,
        // Idle time would dwarf the rest on a large machine.
        Field::Metric(name) => name != "idle",
        Field::Samples | Field::Count(_) => false,
    }
}

fn visible<'a>(summary: &Summary, mut load: Vec<&'a Column>) -> Vec<&'a Column> {
    let greatest = load.iter().map(|column| peak(summary, column)).fold(0.0, f64::max);
    load.retain(|column| {
        column.is_chosen
            || ALWAYS_DRAWN.contains(&column.field.name())
            || peak(summary, column) >= VISIBLE_SHARE * greatest
    });
    load.sort_by_key(|column| METRICS.iter().position(|&name| name == column.field.name()));
    load
}

fn bars(title: &str, summary: &Summary, load: &[&Column], others: &[&Column]) -> BarChart {
    let params = summary.telling_params();
    let labels = summary.rows.iter().map(|row| label(summary, &params, row));
    let mut chart = BarChart::horizontal(title, labels).palette(Palette::of(METRICS));
    if !load.is_empty() {
        let stack = |row: &Row| {
            Stack::of(load.iter().filter_map(|part| Some((part.field.name(), row.mean(&part.field)?))))
        };
        chart = chart.panel(load_axis(), summary.rows.iter().map(stack));
    }
    others.iter().fold(chart, |chart, column| {
        let stack = |row: &Row| Stack::plain(row.mean(&column.field)).with_spread(stddev(row, column));
        chart.panel(axis(summary, column), summary.rows.iter().map(stack))
    })
}

/// The rows that differ only in the swept parameter, in its order, under the label of what they share.
struct Series<'a> {
    label: String,
    points: Vec<(f64, &'a Row)>,
}

fn series(summary: &Summary, swept: usize) -> Vec<Series<'_>> {
    let mut params = summary.telling_params();
    params.retain(|&param| param != swept);
    let (mut all, mut positions) = (Vec::new(), BTreeMap::new());
    for row in &summary.rows {
        let position = *positions.entry(label(summary, &params, row)).or_insert_with_key(|label| {
            all.push(Series { label: label.clone(), points: Vec::new() });
            all.len() - 1
        });
        all[position].points.extend(row.params[swept].as_ref().and_then(Value::number).map(|x| (x, row)));
    }
    all.iter_mut().for_each(|series| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    all
}

/// A panel for each column and a curve for each series. Of a single series, the whole load shares a panel.
fn lines(
    mut chart: LineChart,
    summary: &Summary,
    series: &[Series<'_>],
    load: &[&Column],
    others: &[&Column],
) -> LineChart {
    let curve = |series: &Series<'_>, column: &Column| {
        let point =
            |&(x, row): &(f64, &Row)| Point::new(x, row.mean(&column.field)).with_spread(stddev(row, column));
        let is_part = series.label.is_empty() && matches!(column.field, Field::Metric(_));
        let name = if is_part { column.field.name() } else { &series.label };
        Curve::new(name, series.points.iter().map(point))
    };
    let mut columns = [load, others].concat();
    if let [only] = series
        && !load.is_empty()
    {
        chart = chart.panel(load_axis(), columns.drain(..load.len()).map(|part| curve(only, part)));
    }
    columns.iter().fold(chart, |chart, column| {
        chart.panel(axis(summary, column), series.iter().map(|series| curve(series, column)))
    })
}

/// `threads=2 value_size=100`, and the records' name where there are several.
fn label(summary: &Summary, params: &[usize], row: &Row) -> String {
    let setting = |&param: &usize| {
        Some(format!("{}={}", summary.params[param], row.params[param].as_ref()?.spelling().as_bstr()))
    };
    params.iter().filter_map(setting).chain(row.name.clone()).collect::<Vec<_>>().join(" ")
}

fn stddev(row: &Row, column: &Column) -> Option<f64> {
    row.get(&column.field).and_then(Moments::stddev)
}

fn load_axis() -> Axis {
    Axis::new("Mean load", "CPUs")
}

fn axis(summary: &Summary, column: &Column) -> Axis {
    match column.heading.rsplit_once('_') {
        _ if column.field.is_load() => Axis::new(&column.heading, "CPUs"),
        // Given the unit, the axis shows 1.5 s where `latency_ns` would read 1.5G.
        Some((name, unit @ ("ns" | "us" | "ms")))
            if !name.ends_with("per") && peak(summary, column) >= 1e6 =>
        {
            Axis::new(name, unit)
        }
        _ => Axis::new(&column.heading, ""),
    }
}

fn peak(summary: &Summary, column: &Column) -> f64 {
    summary.rows.iter().filter_map(|row| row.mean(&column.field)).fold(0.0, f64::max)
}
