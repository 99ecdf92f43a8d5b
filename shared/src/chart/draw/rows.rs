//! Laying out horizontal bars.

use super::labels;
use super::parts::Legend;
use super::ruler::Ruler;
use super::sheet::{Plot, REFERENCE, Sheet, THIN};
use super::svg::Anchor;
use crate::chart::bars::MAX_ROWS;
use crate::chart::{Axis, BarChart, Stack};

/// For all panels together.
const MAX_BARS: usize = 300;
/// These are in units of the font's size.
const ROW_HEIGHT: f64 = 1.5;
const NARROWEST_PANEL: f64 = 13.0;
const AXIS_HEIGHT: f64 = 3.5;

pub fn draw(sheet: &mut Sheet, chart: &BarChart, names: &[String], legend: &Legend<'_>) {
    let (em, panels) = (sheet.em, sheet.some_panels(&chart.panels));
    let most = names.len().min(MAX_ROWS).min(MAX_BARS / panels.len().max(1));
    let mut shown = labels::fitted_apart(&names[..most], 0.45 * sheet.room());
    let name_room = labels::widest(&shown) + 0.5;
    let fitting = ((sheet.room() - name_room) / NARROWEST_PANEL).max(1.0) as usize;
    let bands = panels.len().div_ceil(fitting).max(1);
    let abreast = panels.len().div_ceil(bands).max(1);
    shown.truncate(((sheet.height_left() / em / bands as f64 - AXIS_HEIGHT) / ROW_HEIGHT) as usize);
    if shown.len() < names.len() {
        sheet.note(format!("Left out: {} of {} bars.", names.len() - shown.len(), names.len()));
    }

    let (first_left, gap) = (sheet.left + name_room * em, 1.5 * em);
    let pitch = (sheet.right + gap - first_left) / abreast as f64;
    for band in panels.chunks(abreast) {
        let top = sheet.y + 0.3 * em;
        for (row, name) in shown.iter().enumerate() {
            let y = top + (row as f64 + 0.5) * ROW_HEIGHT * em;
            sheet.svg.text(name, (first_left - 0.5 * em, y), Anchor::End);
        }
        for (index, (axis, stacks)) in band.iter().enumerate() {
            let (left, bottom) =
                (first_left + index as f64 * pitch, top + shown.len() as f64 * ROW_HEIGHT * em);
            let plot = Plot { left, right: left + pitch - gap, top, bottom };
            draw_panel(sheet, plot, axis, &stacks[..shown.len()], legend, chart.reference);
        }
    }
}

fn draw_panel(
    sheet: &mut Sheet,
    whole: Plot,
    axis: &Axis,
    stacks: &[Stack],
    legend: &Legend<'_>,
    reference: Option<f64>,
) {
    let em = sheet.em;
    let most_room = (whole.right - whole.left) / em / 2.0;
    let caption = |stack: &Stack| match &stack.caption {
        _ if stack.is_missing() => "n/a".to_owned(),
        caption => labels::fitted(caption.as_deref().unwrap_or_default(), most_room),
    };
    // A caption follows its bar to the right. That of a fall begins at zero, where nothing else is.
    let captions: Vec<String> = stacks.iter().map(caption).collect();
    let plot = Plot { right: whole.right - (labels::widest(&captions) + 0.3) * em, ..whole };
    let values = stacks.iter().flat_map(Stack::extent).chain(reference);
    let ruler = Ruler::from_zero(axis, values, (plot.right - plot.left) / em / 5.0);
    sheet.ticks_below(&ruler, plot);
    sheet.caption(&ruler.title, whole);

    let x = |value| plot.x(&ruler, value);
    for (row, (stack, caption)) in stacks.iter().zip(&captions).enumerate() {
        let y = plot.top + (row as f64 + 0.5) * ROW_HEIGHT * em;
        for (span, fill) in legend.segments(stack) {
            sheet.svg.rectangle((x(span.start), y - 0.55 * em), (x(span.end), y + 0.55 * em), fill);
        }
        let [low, high] = stack.ends().map(x);
        sheet.svg.outline((low, y - 0.55 * em), (high, y + 0.55 * em));
        if let Some(spread) = stack.spread {
            sheet.error_bar((x(stack.total() - spread), y), (x(stack.total() + spread), y), 0.6 * em);
        }
        sheet.svg.text(caption, (x(stack.extent()[1]) + 0.3 * em, y), Anchor::Start);
    }
    let upright = |value| [(x(value), plot.top), (x(value), plot.bottom)];
    sheet.svg.lines([upright(0.0)], THIN);
    sheet.svg.lines(reference.map(upright), REFERENCE);
}
