//! Drawing a chart of bars.

use super::parts::Legend;
use super::sheet::{ERROR_BARS, Sheet};
use super::{columns, rows};
use crate::chart::bars::Arrangement;
use crate::chart::{BarChart, Figure};

pub fn draw(chart: &BarChart, figure: &Figure) -> String {
    let mut sheet = Sheet::new(figure, &chart.title);
    let legend = Legend::of(chart);
    let (names, side): (Vec<&str>, f64) = (legend.0.iter().map(|(name, _)| *name).collect(), 0.45 * sheet.em);
    sheet.legend(&names, 2.0 * side, |svg, index, (x, y)| {
        svg.rectangle((x - side, y - side), (x + side, y + side), legend.0[index].1);
        svg.outline((x - side, y - side), (x + side, y + side));
    });
    match &chart.arrangement {
        Arrangement::Horizontal(labels) => rows::draw(&mut sheet, chart, labels, &legend),
        Arrangement::Vertical(groups) => columns::draw(&mut sheet, chart, groups, &legend),
    }
    if chart.panels.iter().flat_map(|(_, stacks)| stacks).any(|stack| stack.spread.is_some()) {
        sheet.note(ERROR_BARS.to_owned());
    }
    sheet.finish()
}
