//! What surrounds every plot, from the top down: title, legend, axes and notes.

use super::labels;
use super::ruler::Ruler;
use super::svg::{Anchor, Place, Stroke, Svg};
use crate::base::text::counted;
use crate::chart::palette::{BLACK, Colour};
use crate::chart::{Figure, Width};

pub const ERROR_BARS: &str = "Error bars: one standard deviation.";
pub const THIN: Stroke = Stroke::solid(BLACK, 0.7);
pub const REFERENCE: Stroke = Stroke { dashes: "3 2", ..THIN };
const GRID: Stroke = Stroke::solid(Colour(0xe0e0e0), 0.6);
const SCREEN_WIDTH: f64 = 800.0;
/// With the notes below it, a chart stays under 4,000 px.
const PLOTS_END: f64 = 3700.0;
/// More would not fit the limits on size.
const MAX_PANELS: usize = 8;
const MAX_TITLE_LINES: usize = 3;
/// In units of the font's size.
const LINE_HEIGHT: f64 = 1.35;

/// A chart that is being drawn.
pub struct Sheet {
    pub svg: Svg,
    /// The size of type, which every other length follows.
    pub em: f64,
    pub left: f64,
    pub right: f64,
    /// Where the next thing goes.
    pub y: f64,
    width: Option<Width>,
    notes: Vec<String>,
}

/// The rectangle in which values are drawn.
#[derive(Clone, Copy)]
pub struct Plot {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Plot {
    pub fn x(self, ruler: &Ruler, value: f64) -> f64 {
        self.left + ruler.share(value) * (self.right - self.left)
    }

    pub fn y(self, ruler: &Ruler, value: f64) -> f64 {
        self.bottom - ruler.share(value) * (self.bottom - self.top)
    }
}

impl Sheet {
    pub fn new(figure: &Figure, title: &str) -> Self {
        let width = figure.width.as_ref().map_or(SCREEN_WIDTH, Width::pixels);
        // 7.2 pt in a column of a paper, 8 pt across its page, and larger on a screen.
        let em = match width {
            ..400.0 => 9.6,
            ..750.0 => 10.7,
            _ => 13.0,
        };
        let margin = if figure.width.is_some() { 0.25 * em } else { em };
        let (svg, stated) = (Svg::new(em), figure.width.clone());
        let mut sheet = Self {
            svg,
            em,
            left: margin,
            right: width - margin,
            y: margin,
            width: stated,
            notes: Vec::new(),
        };
        sheet.paragraph(figure.title.as_deref().unwrap_or(title), Anchor::Middle);
        sheet
    }

    /// In units of the font's size.
    pub fn room(&self) -> f64 {
        (self.right - self.left) / self.em
    }

    pub fn height_left(&self) -> f64 {
        PLOTS_END - self.y
    }

    /// Takes a line's height, and gives its middle.
    pub fn next_line(&mut self) -> f64 {
        self.y += LINE_HEIGHT * self.em;
        self.y - LINE_HEIGHT * self.em / 2.0
    }

    /// A line of text, centred under or over `plot`.
    pub fn caption(&mut self, text: &str, plot: Plot) {
        if !text.is_empty() {
            let place = (f64::midpoint(plot.left, plot.right), self.next_line());
            self.svg.text(
                &labels::fitted(text, (plot.right - plot.left) / self.em + 1.0),
                place,
                Anchor::Middle,
            );
        }
    }

    /// Adds a sentence to those under the chart.
    pub fn note(&mut self, text: String) {
        if !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    /// The panels that there is room for.
    pub fn some_panels<'a, T>(&mut self, panels: &'a [T]) -> &'a [T] {
        if panels.len() > MAX_PANELS {
            self.note(format!("Left out: {}.", counted(panels.len() - MAX_PANELS, "more panel")));
        }
        &panels[..panels.len().min(MAX_PANELS)]
    }

    /// Names in lines, each after the key that `draw_key` draws about a place, `key_width` wide.
    pub fn legend(&mut self, names: &[&str], key_width: f64, draw_key: impl Fn(&mut Svg, usize, Place)) {
        let (em, mut place) = (self.em, (f64::INFINITY, 0.0));
        for (index, name) in labels::fitted_apart(names, (self.room() - 3.0).min(24.0)).iter().enumerate() {
            if name.is_empty() {
                continue;
            }
            let width = key_width + (0.35 + labels::width(name)) * em;
            if place.0 + width > self.right {
                place = (self.left, self.next_line());
            }
            draw_key(&mut self.svg, index, (place.0 + key_width / 2.0, place.1));
            self.svg.text(name, (place.0 + key_width + 0.35 * em, place.1), Anchor::Start);
            place.0 += width + 0.8 * em;
        }
        self.y += 0.3 * em;
    }

    /// The height of one of `panels` upright plots.
    pub fn plot_height(&self, panels: usize) -> f64 {
        let height = ((self.right - self.left) * if panels > 1 { 0.22 } else { 0.36 }).max(9.0 * self.em);
        height.min(PLOTS_END / panels.max(4) as f64 - 14.0 * self.em)
    }

    /// Starts an upright plot under its title, with `tick_room` on its left for the numbers.
    pub fn upright_plot(&mut self, ruler: &Ruler, tick_room: f64, height: f64) -> Plot {
        self.paragraph(&ruler.title, Anchor::Start);
        let (left, top) = (self.left + (tick_room + 0.5) * self.em, self.y + 0.2 * self.em);
        let plot = Plot { left, right: self.right, top, bottom: top + height };
        let across = |value| [(plot.left, plot.y(ruler, value)), (plot.right, plot.y(ruler, value))];
        self.svg.lines(ruler.ticks.iter().map(|(value, _)| across(*value)), GRID);
        self.svg.lines([[(left, top), (left, plot.bottom)]], THIN);
        for (value, text) in &ruler.ticks {
            self.svg.text(text, (left - 0.4 * self.em, plot.y(ruler, *value)), Anchor::End);
        }
        self.y = plot.bottom + 0.2 * self.em;
        plot
    }

    /// Grid lines up through `plot`, with as many of their numbers under it as fit.
    pub fn ticks_below(&mut self, ruler: &Ruler, plot: Plot) {
        let (mut free_from, mut lines) = (f64::NEG_INFINITY, Vec::new());
        self.y = plot.bottom + 0.2 * self.em;
        let y = self.next_line();
        for (value, text) in &ruler.ticks {
            let (x, half) = (plot.x(ruler, *value), labels::width(text) * self.em / 2.0);
            if x - half >= free_from && x + half <= self.right + self.left {
                self.svg.text(text, (x, y), Anchor::Middle);
                lines.push([(x, plot.top), (x, plot.bottom)]);
                free_from = x + half + 0.5 * self.em;
            }
        }
        self.svg.lines(lines, GRID);
        self.svg.lines([[(plot.left, plot.bottom), (plot.right, plot.bottom)]], THIN);
    }

    /// Draws a line from `from` to `to`, with a cap across each end.
    pub fn error_bar(&mut self, from: Place, to: Place, cap: f64) {
        let (dx, dy) = if from.0 == to.0 { (cap / 2.0, 0.0) } else { (0.0, cap / 2.0) };
        let across = |(x, y): Place| [(x - dx, y - dy), (x + dx, y + dy)];
        self.svg.lines([[from, to], across(from), across(to)], THIN);
    }

    pub fn finish(mut self) -> String {
        let notes = std::mem::take(&mut self.notes);
        notes.iter().for_each(|note| self.paragraph(note, Anchor::Start));
        let size = (self.right + self.left, (self.y + self.left).ceil());
        let stated = match &self.width {
            Some(width) => (width.as_typed().to_owned(), width.in_same_unit(size.1)),
            None => (size.0.to_string(), size.1.to_string()),
        };
        self.svg.finish(size, stated)
    }

    fn paragraph(&mut self, text: &str, anchor: Anchor) {
        let mut lines = labels::wrapped(text, self.room());
        if lines.len() > MAX_TITLE_LINES {
            let rest = lines.split_off(MAX_TITLE_LINES - 1).join(" ");
            lines.push(labels::fitted(&rest, self.room()));
        }
        let x = match anchor {
            Anchor::Start => self.left,
            Anchor::Middle => f64::midpoint(self.left, self.right),
            Anchor::End => self.right,
        };
        for line in lines {
            let y = self.next_line();
            self.svg.text(&line, (x, y), anchor);
        }
    }
}
