//! Upright plots in rows, each with its heading and its scale.

use super::labels;
use super::ruler::Ruler;
use super::sheet::{GRID, Plot, REFERENCE, Sheet, THIN};
use super::svg::Anchor;
use crate::chart::panels::{Panel, Panels};

/// These are in units of the font's size.
const LOWEST_PLOT: f64 = 5.5;
const TICK_PITCH: f64 = 2.5;
const GAP: f64 = 1.0;

/// How the panels are arranged.
pub struct Grid<'a, Layout, Item> {
    chart: &'a Panels<Layout, Item>,
    pub panels: &'a [Panel<Item>],
    pub abreast: usize,
}

impl<'a, Layout, Item> Grid<'a, Layout, Item> {
    /// Panels with headings stand side by side if each gets `least_width`, in units of the font's size.
    pub fn new(sheet: &mut Sheet, chart: &'a Panels<Layout, Item>, least_width: f64) -> Self {
        let has_headings = chart.panels.iter().any(|panel| !panel.heading.is_empty());
        let numbers = if chart.shares_scale { 2.5 } else { 4.0 };
        let fitting = if has_headings { sheet.room() / (least_width + numbers) } else { 1.0 };
        let (panels, abreast) = sheet.arrange(&chart.panels, fitting);
        Self { chart, panels, abreast }
    }

    /// Draws what surrounds each plot, and lets `fill` draw the inside and the labels below it, and return the name
    /// of the level axis. `ruler` makes a panel's scale with about so many ticks.
    pub fn draw(
        &self,
        sheet: &mut Sheet,
        ruler: impl Fn(&Panel<Item>, f64) -> Ruler,
        mut fill: impl FnMut(&mut Sheet, usize, Plot, &Ruler) -> String,
    ) {
        let (em, rows) = (sheet.em, self.panels.len().div_ceil(self.abreast));
        let height = sheet.flexible(self.usual_height(sheet, rows), LOWEST_PLOT * em, rows);
        let rulers: Vec<Ruler> =
            self.panels.iter().map(|panel| ruler(panel, height / em / TICK_PITCH)).collect();
        let numbers = (rulers.iter().map(Ruler::widest_tick).fold(0.0, f64::max) + 0.5) * em;
        let is_one_scale = |row: &[Panel<Item>]| row.iter().all(|panel| panel.axis == row[0].axis);
        let has_numbers_once = self.chart.shares_scale && self.panels.chunks(self.abreast).all(is_one_scale);
        let gap = GAP * em + if has_numbers_once { 0.0 } else { numbers };
        let pitch = (sheet.right + gap - sheet.left - numbers) / self.abreast as f64;
        let start = sheet.left + numbers;
        let slot = |column: usize| {
            let left = start + column as f64 * pitch;
            let before = if column == 0 || !has_numbers_once { numbers } else { 0.0 };
            Plot { left, right: left + pitch - gap, top: 0.0, bottom: 0.0, before }
        };
        let headings: Vec<&str> = self.panels.iter().map(|panel| panel.heading.as_str()).collect();
        let headings = labels::fitted_apart(&headings, (pitch - gap) / em);

        let (mut last_title, mut across) = (None, String::new());
        for (row, rulers) in rulers.chunks(self.abreast).enumerate() {
            let first = row * self.abreast;
            sheet.y += if row > 0 { 0.4 * em } else { 0.0 };
            let title = rulers.iter().all(|ruler| ruler.title == rulers[0].title).then_some(&rulers[0].title);
            match title {
                Some(_) if title == last_title && !headings[first].is_empty() => {}
                Some(title) => sheet.paragraph(title, (sheet.left, sheet.right), Anchor::Start),
                None => sheet.side_by_side(rulers.len(), |sheet, column| {
                    let plot = slot(column);
                    sheet.paragraph(
                        &rulers[column].title,
                        (plot.left - plot.before, plot.right),
                        Anchor::Start,
                    );
                }),
            }
            last_title = title;
            sheet.side_by_side(rulers.len(), |sheet, column| {
                sheet.caption(&headings[first + column], slot(column))
            });
            sheet.side_by_side(rulers.len(), |sheet, column| {
                let top = sheet.y + 0.45 * em;
                let (plot, ruler) = (Plot { top, bottom: top + height, ..slot(column) }, &rulers[column]);
                draw_scale(sheet, plot, ruler);
                sheet.y = plot.bottom + 0.4 * em;
                across = fill(sheet, first + column, plot, ruler);
                sheet.svg.lines(self.chart.reference.map(|value| plot.level_line(ruler, value)), REFERENCE);
            });
        }
        sheet.paragraph(&across, (start, sheet.right), Anchor::Middle);
    }

    fn usual_height(&self, sheet: &Sheet, rows: usize) -> f64 {
        let width = sheet.right - sheet.left;
        let (share, least) = match (self.abreast, rows) {
            (1, 1) => (0.36, 13.0),
            (1, _) => (0.22, 9.0),
            (abreast, _) => (0.6 / abreast as f64, 8.0),
        };
        (width * share).max(least * sheet.em).min(sheet.height_left() / rows.max(4) as f64 - 24.0 * sheet.em)
    }
}

fn draw_scale(sheet: &mut Sheet, plot: Plot, ruler: &Ruler) {
    sheet.svg.lines(ruler.ticks.iter().map(|(value, _)| plot.level_line(ruler, *value)), GRID);
    sheet.svg.lines([[(plot.left, plot.top), (plot.left, plot.bottom)]], THIN);
    let mut free_from = f64::INFINITY;
    for (value, text) in ruler.ticks.iter().filter(|_| plot.before > 0.0) {
        let y = plot.y(ruler, *value);
        if y <= free_from {
            sheet.svg.text(text, (plot.left - 0.4 * sheet.em, y), Anchor::End);
            free_from = y - 1.1 * sheet.em;
        }
    }
}
