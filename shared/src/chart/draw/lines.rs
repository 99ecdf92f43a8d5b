//! Drawing a chart of lines.

use std::borrow::Cow;
use std::collections::HashSet;

use super::pens::{Frame, Pens};
use super::plots::Grid;
use super::ruler::{Ruler, TICK_PITCH, bounds};
use super::sheet::{NOT_POSITIVE, Sheet, THIN};
use super::{bars, categories};
use crate::chart::lines::Along;
use crate::chart::panels::Panel;
use crate::chart::{BarChart, Curve, LineChart, Point, Spacing, Stack};

/// In units of the font's size.
const NARROWEST_PLOT: f64 = 12.0;
/// Past this many, the curves of a time series, and of any other chart, become a band.
const MAX_CURVES_OVER_TIME: usize = 12;
const MAX_CURVES: usize = 20;

pub fn draw(sheet: &mut Sheet, chart: &LineChart) {
    let chart = &*without_undrawable(sheet, chart);
    let (first, last) = bounds(places(chart));
    if first >= last && curves(&chart.panels).all(|curve| curve.points.len() <= 1) {
        return bars::draw(sheet, &as_bars(chart));
    }
    let is_over_time = matches!(chart.layout, Along::Time(_) | Along::Clock(_));
    let least_width = match &chart.layout {
        Along::Categories(categories) => NARROWEST_PLOT.max(1.1 * categories.labels.len() as f64),
        _ => NARROWEST_PLOT,
    };
    let grid = Grid::new(sheet, chart, least_width);
    let most = if is_over_time { MAX_CURVES_OVER_TIME } else { MAX_CURVES };
    let pens = Pens::new(sheet, chart, names(grid.panels), most, grid.panels.len());
    let up = |panel: &Panel<Curve>, ticks: f64| {
        let points = chart.on_scale_of(panel).flat_map(|curve| &curve.points);
        let ends = points.filter_map(|point| point.y.map(|y| [y - point.spread, y, y + point.spread]));
        let ends = ends.flatten().chain(chart.reference);
        let (low, high) = bounds(ends.clone());
        let has_captions = chart.on_scale_of(panel).any(|curve| !curve.captions.is_empty());
        let headroom =
            (has_captions && low <= high).then(|| high + 0.8 / ticks * (high - low).max(0.1 * high.abs()));
        match is_over_time {
            true => Ruler::from_zero(&panel.axis, ends.chain(headroom), ticks),
            false => Ruler::around(&panel.axis, ends.chain(headroom), ticks),
        }
    };
    let mut across = None;
    grid.draw(sheet, up, |sheet, index, plot, up| {
        let across = across.get_or_insert_with(|| ruler_across(chart, (plot.right - plot.left) / sheet.em));
        if let Along::Categories(categories) = &chart.layout {
            let labels = categories.labels.iter().enumerate();
            let labelled: Vec<_> =
                labels.map(|(at, label)| (label.as_str(), plot.x(across, at as f64))).collect();
            categories::draw(sheet, plot, &labelled, plot.x(across, 1.0) - plot.x(across, 0.0), true);
            sheet.svg.lines([[(plot.left, plot.bottom), (plot.right, plot.bottom)]], THIN);
        } else {
            sheet.ticks_below(across, plot);
        }
        pens.draw(sheet, &grid.panels[index].items, Frame { plot, across, up });
        across.title.clone()
    });
}

/// `room` is the length of the axis, in units of the font's size.
fn ruler_across(chart: &LineChart, room: f64) -> Ruler {
    let (mut ruler, axis) = match &chart.layout {
        Along::Time(axis) => (Ruler::from_zero(axis, places(chart), room / TICK_PITCH), axis),
        Along::Parameter(axis) => (Ruler::for_sweep(axis, places(chart), room), axis),
        Along::Clock(days) => return Ruler::for_clock(&days.name, &days.labels, bounds(places(chart)), room),
        Along::Categories(categories) => {
            return Ruler::for_categories(&categories.name, categories.labels.len());
        }
    };
    if axis.unit.is_empty() && places(chart).all(|x| x.fract() == 0.0) {
        // Runs are counted, and there is no run 1.5.
        ruler.ticks.retain(|(value, _)| (value - value.round()).abs() < 1e-6);
    }
    ruler
}

/// Returns the chart without the points that a logarithmic axis has no place for.
fn without_undrawable<'a>(sheet: &mut Sheet, chart: &'a LineChart) -> Cow<'a, LineChart> {
    let is_x_logarithmic =
        matches!(&chart.layout, Along::Parameter(axis) if axis.spacing == Spacing::Logarithmic);
    let mut drawable = Cow::Borrowed(chart);
    for (index, panel) in chart.panels.iter().enumerate() {
        let is_y_logarithmic = panel.axis.spacing == Spacing::Logarithmic;
        let lacks_x = |point: &Point| is_x_logarithmic && point.x <= 0.0;
        let lacks_y = |point: &Point| is_y_logarithmic && point.y.is_some_and(|y| y <= 0.0);
        if panel.items.iter().flat_map(|curve| &curve.points).any(|point| lacks_x(point) || lacks_y(point)) {
            sheet.note(NOT_POSITIVE.to_owned());
            for curve in &mut drawable.to_mut().panels[index].items {
                // Points are in the order of x, so those that go are the first.
                let gone = curve.points.iter().filter(|point| lacks_x(point)).count();
                curve.captions.drain(..gone.min(curve.captions.len()));
                curve.points.retain(|point| !lacks_x(point));
                curve.points.iter_mut().filter(|point| lacks_y(point)).for_each(|point| point.y = None);
            }
        }
    }
    drawable
}

fn as_bars(chart: &LineChart) -> BarChart {
    let names = names(&chart.panels);
    let mut bars = BarChart::horizontal("", names.clone()).shared_scale(chart.shares_scale);
    bars.reference = chart.reference;
    chart.panels.iter().fold(bars, |bars, Panel { heading, axis, items }| {
        let stack = |name: &&str| {
            let point = items.iter().find(|curve| curve.name == *name)?.points.first()?;
            let spread = Some(point.spread).filter(|&spread| spread > 0.0);
            Some(Stack::plain(point.y).with_spread(spread).with_caption(axis.text(point.y?, spread)))
        };
        bars.headed_panel(heading, axis.clone(), names.iter().map(|name| stack(name).unwrap_or_default()))
    })
}

fn curves(panels: &[Panel<Curve>]) -> impl Iterator<Item = &Curve> {
    panels.iter().flat_map(|panel| &panel.items)
}

fn places(chart: &LineChart) -> impl Iterator<Item = f64> {
    curves(&chart.panels).flat_map(|curve| &curve.points).map(|point| point.x)
}

/// Returns the names of all curves, each once.
fn names(panels: &[Panel<Curve>]) -> Vec<&str> {
    let mut seen = HashSet::new();
    curves(panels).map(|curve| curve.name.as_str()).filter(|name| seen.insert(*name)).collect()
}
