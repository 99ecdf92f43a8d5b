//! Laying out horizontal bars.

use super::labels;
use super::parts::Legend;
use super::ruler::{Ruler, TICK_PITCH};
use super::sheet::{Plot, REFERENCE, Sheet, THIN};
use super::svg::Anchor;
use crate::chart::bars::MAX_ROWS;
use crate::chart::panels::Panel;
use crate::chart::{BarChart, Stack};

/// For all panels together.
const MAX_BARS: usize = 300;
/// These are in units of the font's size.
const ROW_HEIGHT: f64 = 1.5;
const NARROWEST_PANEL: f64 = 13.0;
const LOWEST_ROW: f64 = 1.1;
/// A panel's heading and axis take no more than this.
const SURROUNDINGS: f64 = 7.5;

pub fn draw(sheet: &mut Sheet, chart: &BarChart, names: &[String], legend: &Legend<'_>) {
    let em = sheet.em;
    let mut shown = labels::fitted_apart(&names[..names.len().min(MAX_ROWS)], 0.45 * sheet.room());
    let name_room = labels::widest(&shown) + 0.5;
    let (panels, abreast) = sheet.arrange(&chart.panels, (sheet.room() - name_room) / NARROWEST_PANEL);
    let bands = panels.len().div_ceil(abreast).max(1);
    let most_rows = (sheet.height_left() / em / bands as f64 - SURROUNDINGS) / ROW_HEIGHT;
    shown.truncate((most_rows as usize).min(MAX_BARS / panels.len().max(1)));
    if shown.len() < names.len() {
        sheet.note(format!("Left out: {} of {} bars.", names.len() - shown.len(), names.len()));
    }

    let row_height = sheet.flexible(ROW_HEIGHT * em, LOWEST_ROW * em, shown.len() * bands);
    let (first_left, gap) = (sheet.left + name_room * em, 1.5 * em);
    let pitch = (sheet.right + gap - first_left) / abreast as f64;
    let slot = |index: usize| {
        let (left, before) =
            (first_left + index as f64 * pitch, if index == 0 { name_room * em } else { em });
        Plot { left, right: left + pitch - gap, top: 0.0, bottom: 0.0, before }
    };
    for band in panels.chunks(abreast) {
        sheet.side_by_side(band.len(), |sheet, index| sheet.caption(&band[index].heading, slot(index)));
        let top = sheet.y + 0.3 * em;
        for (row, name) in shown.iter().enumerate() {
            sheet.svg.text(name, (first_left - 0.5 * em, top + (row as f64 + 0.5) * row_height), Anchor::End);
        }
        sheet.side_by_side(band.len(), |sheet, index| {
            let plot = Plot { top, bottom: top + shown.len() as f64 * row_height, ..slot(index) };
            draw_panel(sheet, plot, chart, &band[index], shown.len(), legend);
        });
    }
}

fn draw_panel(
    sheet: &mut Sheet,
    whole: Plot,
    chart: &BarChart,
    panel: &Panel<Stack>,
    rows: usize,
    legend: &Legend<'_>,
) {
    let (em, stacks) = (sheet.em, &panel.items[..rows]);
    let most_room = (whole.right - whole.left) / em / 2.0;
    let caption = |stack: &Stack| match &stack.caption {
        _ if stack.is_missing() => "n/a".to_owned(),
        caption => labels::fitted(caption.as_deref().unwrap_or_default(), most_room),
    };
    // Every panel has a stack for each label, and only the first `rows` of those are drawn.
    let on_scale =
        || chart.on_scale_of(panel).zip((0..panel.items.len()).cycle()).filter(|(_, row)| *row < rows);
    // A caption follows its bar to the right. That of a fall begins at zero, where nothing else is.
    let captions: Vec<String> = on_scale().map(|(stack, _)| caption(stack)).collect();
    let plot = Plot { right: whole.right - (labels::widest(&captions) + 0.3) * em, ..whole };
    let values = on_scale().flat_map(|(stack, _)| stack.extent()).chain(chart.reference);
    let ruler = Ruler::from_zero(&panel.axis, values, (plot.right - plot.left) / em / TICK_PITCH);
    sheet.ticks_below(&ruler, plot);
    sheet.paragraph(&ruler.title, (whole.left, whole.right), Anchor::Middle);

    let row_height = (plot.bottom - plot.top) / rows as f64;
    let half = (0.37 * row_height).min(1.5 * em);
    let x = |value| plot.x(&ruler, value);
    for (row, stack) in stacks.iter().enumerate() {
        let y = plot.top + (row as f64 + 0.5) * row_height;
        for (span, fill) in legend.segments(stack) {
            sheet.svg.rectangle((x(span.start), y - half), (x(span.end), y + half), fill);
        }
        let [low, high] = stack.ends().map(x);
        sheet.svg.outline((low, y - half), (high, y + half));
        if let Some(spread) = stack.spread {
            sheet.error_bar(
                (x(stack.total() - spread), y),
                (x(stack.total() + spread), y),
                0.6 * em,
                THIN.colour,
            );
        }
        sheet.svg.text(&caption(stack), (x(stack.extent()[1]) + 0.3 * em, y), Anchor::Start);
    }
    let upright = |value| [(x(value), plot.top), (x(value), plot.bottom)];
    sheet.svg.lines([upright(0.0)], THIN);
    sheet.svg.lines(chart.reference.map(upright), REFERENCE);
}
