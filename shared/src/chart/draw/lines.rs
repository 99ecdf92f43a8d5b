//! Drawing a chart of lines.

use super::bars;
use super::pens::{Frame, Pens};
use super::ruler::{Ruler, bounds};
use super::sheet::Sheet;
use crate::chart::{Axis, BarChart, Curve, Figure, LineChart, Stack};

pub fn draw(chart: &LineChart, figure: &Figure) -> String {
    let curves = || chart.panels.iter().flat_map(|(_, curves)| curves);
    let places = || curves().flat_map(|curve| &curve.points).map(|point| point.x);
    let (first, last) = bounds(places());
    if first >= last && curves().all(|curve| curve.points.len() <= 1) {
        return bars::draw(&as_bars(chart), figure);
    }
    let mut sheet = Sheet::new(figure, &chart.title);
    let (em, panels) = (sheet.em, sheet.some_panels(&chart.panels));
    let mut across = match chart.is_sweep {
        true => Ruler::for_sweep(&chart.axis, places(), sheet.room() / 6.0),
        false => Ruler::from_zero(&chart.axis, places(), sheet.room() / 6.0),
    };
    if chart.axis.unit.is_empty() && places().all(|x| x.fract() == 0.0) {
        // Runs are counted, and there is no run 1.5.
        across.ticks.retain(|(value, _)| (value - value.round()).abs() < 1e-6);
    }
    let height = sheet.plot_height(panels.len());
    let ruler = |(axis, curves): &(Axis, Vec<Curve>)| {
        let points = curves.iter().flat_map(|curve| &curve.points);
        let ends = points.filter_map(|point| Some([point.y? - point.spread, point.y? + point.spread]));
        let headroom =
            if curves.iter().any(|curve| !curve.captions.is_empty()) { 1.0 + 1.5 * em / height } else { 1.0 };
        Ruler::from_zero(axis, ends.flatten().map(|y| y * headroom), height / em / 2.5)
    };
    let rulers: Vec<Ruler> = panels.iter().map(ruler).collect();
    let tick_room = rulers.iter().map(Ruler::widest_tick).fold(0.0, f64::max);

    let pens = Pens::new(names(panels), panels.len(), &chart.palette, &mut sheet);
    let mut last_plot = None;
    for ((_, curves), up) in panels.iter().zip(&rulers) {
        let plot = sheet.upright_plot(up, tick_room, height);
        sheet.ticks_below(&across, plot);
        pens.draw(&mut sheet, curves, Frame { plot, across: &across, up });
        last_plot = Some(plot);
    }
    last_plot.into_iter().for_each(|plot| sheet.caption(&across.title, plot));
    sheet.finish()
}

fn as_bars(chart: &LineChart) -> BarChart {
    let names = names(&chart.panels);
    chart.panels.iter().fold(BarChart::horizontal(&chart.title, names.clone()), |bars, (axis, curves)| {
        let stack = |name: &&str| {
            let point =
                curves.iter().find(|curve| curve.name == *name).and_then(|curve| curve.points.first())?;
            let spread = Some(point.spread).filter(|&spread| spread > 0.0);
            Some(Stack::plain(point.y).with_spread(spread).with_caption(axis.text(point.y?, spread)))
        };
        bars.panel(axis.clone(), names.iter().map(|name| stack(name).unwrap_or_default()))
    })
}

/// The names of all curves, each once.
fn names(panels: &[(Axis, Vec<Curve>)]) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    let all = panels.iter().flat_map(|(_, curves)| curves).map(|curve| curve.name.as_str());
    all.filter(|name| seen.insert(*name)).collect()
}
