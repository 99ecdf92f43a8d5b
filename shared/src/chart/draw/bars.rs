//! Drawing a chart of bars.

use super::parts::Legend;
use super::sheet::{ERROR_BARS, Sheet};
use super::{columns, rows};
use crate::chart::bars::Arrangement;
use crate::chart::{BarChart, Palette, Stack};

pub fn draw(sheet: &mut Sheet, chart: &BarChart) {
    let chart = &completed(chart.clone());
    let legend = Legend::of(chart);
    let (names, side): (Vec<&str>, f64) = (legend.0.iter().map(|(name, _)| *name).collect(), 0.45 * sheet.em);
    // Where bars have labels of their own, the legend is of their parts, and the title is said of those labels.
    let has_labels = matches!(&chart.layout, Arrangement::Vertical(groups) if groups.has_labelled_bars());
    sheet.legend(
        if has_labels { "" } else { &chart.legend_title },
        &names,
        2.0 * side,
        |svg, index, (x, y)| {
            svg.rectangle((x - side, y - side), (x + side, y + side), legend.0[index].1);
            svg.outline((x - side, y - side), (x + side, y + side));
        },
    );
    match &chart.layout {
        Arrangement::Horizontal(labels) => rows::draw(sheet, chart, labels, &legend),
        Arrangement::Vertical(groups) => columns::draw(sheet, chart, groups, &legend),
    }
    if chart.panels.iter().flat_map(|panel| &panel.items).any(|stack| stack.spread.is_some()) {
        sheet.note(ERROR_BARS.to_owned());
    }
}

/// Gives every panel a stack for each bar. Plain bars in groups trade their labels for colours, if there are enough.
fn completed(mut chart: BarChart) -> BarChart {
    let count = match &chart.layout {
        Arrangement::Horizontal(labels) => labels.len(),
        Arrangement::Vertical(groups) => groups.names.len() * groups.bars.len(),
    };
    chart.panels.iter_mut().for_each(|panel| panel.items.resize_with(count, Stack::default));
    let mut parts = chart.panels.iter().flat_map(|panel| &panel.items).flat_map(|stack| &stack.parts);
    if let Arrangement::Vertical(groups) = &mut chart.layout
        && groups.has_labelled_bars()
        && groups.bars.len() <= Palette::SIZE
        && parts.all(|(name, _)| name.is_empty())
    {
        let names: Vec<String> = groups.bars.iter_mut().map(std::mem::take).collect();
        let stacks = chart.panels.iter_mut().flat_map(|panel| &mut panel.items);
        for (stack, name) in stacks.zip(names.iter().cycle()) {
            stack.parts.iter_mut().for_each(|(part, _)| part.clone_from(name));
        }
        chart.palette = Palette::of(names);
    }
    chart
}
