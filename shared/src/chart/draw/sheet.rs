//! What surrounds every plot, from the top down: title, legend, axes and notes.

use super::labels;
use super::ruler::Ruler;
use super::svg::{Anchor, Place, Stroke, Svg};
use crate::base::text::counted;
use crate::chart::palette::{BLACK, Colour};
use crate::chart::{Figure, Length};

pub const ERROR_BARS: &str = "Error bars: one standard deviation.";
pub const NOT_POSITIVE: &str = "Left out: zero and less, which a logarithmic axis cannot show.";
pub const THIN: Stroke = Stroke::solid(BLACK, 0.7);
pub const REFERENCE: Stroke = Stroke { dashes: "3 2", ..THIN };
pub const GRID: Stroke = Stroke::solid(Colour(0xe0e0e0), 0.6);
const SCREEN_WIDTH: f64 = 800.0;
/// With the notes below it, a chart stays under 4,000 px.
const PLOTS_END: f64 = 3700.0;
/// More would not fit the limits on size.
const MAX_ROWS_OF_PANELS: usize = 8;
const MOST_ABREAST: usize = 5;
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
    figure: Figure,
    notes: Vec<String>,
    /// What `--height` makes of the usual height of a plot or a row, and the sum of those usual heights.
    stretch: f64,
    flexible: f64,
}

/// The rectangle in which values are drawn.
#[derive(Clone, Copy)]
pub struct Plot {
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
    /// The room on its left that is its own, as for its numbers.
    pub before: f64,
}

impl Plot {
    pub fn x(self, ruler: &Ruler, value: f64) -> f64 {
        self.left + ruler.share(value) * (self.right - self.left)
    }

    pub fn y(self, ruler: &Ruler, value: f64) -> f64 {
        self.bottom - ruler.share(value) * (self.bottom - self.top)
    }

    pub fn level_line(self, ruler: &Ruler, value: f64) -> [Place; 2] {
        [(self.left, self.y(ruler, value)), (self.right, self.y(ruler, value))]
    }

    /// Returns how far to the left and to the right the labels under the plot may go.
    pub fn reach(self, em: f64) -> (f64, f64) {
        (self.left - self.before.max(0.4 * em), self.right + 0.15 * em)
    }
}

impl Sheet {
    pub fn new(figure: &Figure, title: &str, stretch: f64) -> Self {
        let width = figure.width.as_ref().map_or(SCREEN_WIDTH, Length::pixels);
        // 7.2 pt in a column of a paper, 8 pt across its page, and larger on a screen.
        let em = match width {
            ..400.0 => 9.6,
            ..750.0 => 10.7,
            _ => 13.0,
        };
        let margin = if figure.width.is_some() { 0.25 * em } else { em };
        let mut sheet = Self {
            svg: Svg::new(em),
            em,
            left: margin,
            right: width - margin,
            y: margin,
            figure: figure.clone(),
            notes: Vec::new(),
            stretch,
            flexible: 0.0,
        };
        sheet.paragraph(figure.title.as_deref().unwrap_or(title), (sheet.left, sheet.right), Anchor::Middle);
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
            self.svg.text(&labels::fitted(text, (plot.right - plot.left) / self.em), place, Anchor::Middle);
        }
    }

    /// Adds a sentence to those under the chart.
    pub fn note(&mut self, text: String) {
        if !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    /// Returns the panels that there is room for, and how many stand in a row, if `fitting` would fit into one.
    pub fn arrange<'a, T>(&mut self, panels: &'a [T], fitting: f64) -> (&'a [T], usize) {
        let fitting = (fitting as usize).clamp(1, MOST_ABREAST);
        let shown = panels.len().min(MAX_ROWS_OF_PANELS * fitting);
        if shown < panels.len() {
            self.note(format!("Left out: {}.", counted(panels.len() - shown, "more panel")));
        }
        (&panels[..shown], shown.div_ceil(shown.div_ceil(fitting).max(1)).max(1))
    }

    /// Lets each of `count` things begin at the same height, and goes on below the longest.
    pub fn side_by_side(&mut self, count: usize, mut draw: impl FnMut(&mut Self, usize)) {
        let (top, mut bottom) = (self.y, self.y);
        for index in 0..count {
            self.y = top;
            draw(self, index);
            bottom = bottom.max(self.y);
        }
        self.y = bottom;
    }

    /// Returns the height of each of `count` plots or rows, which give way to `--height`.
    pub fn flexible(&mut self, usual: f64, least: f64, count: usize) -> f64 {
        self.flexible += usual * count as f64;
        (usual * self.stretch).max(least)
    }

    /// Returns the stretch that would make the chart higher by `pixels`.
    pub fn stretch_for(&self, pixels: f64) -> f64 {
        self.stretch + pixels / self.flexible.max(1.0)
    }

    pub fn height(&self) -> f64 {
        self.y + self.left
    }

    /// Writes `title` and then `names` in lines, each name after the key that `draw_key` draws about a place.
    pub fn legend(
        &mut self,
        title: &str,
        names: &[&str],
        key_width: f64,
        draw_key: impl Fn(&mut Svg, usize, Place),
    ) {
        let (em, mut place) = (self.em, (f64::INFINITY, 0.0));
        if !title.is_empty() && names.iter().any(|name| !name.is_empty()) {
            let (title, y) = (labels::fitted(title, self.room() - 1.0) + ":", self.next_line());
            self.svg.text(&title, (self.left, y), Anchor::Start);
            place = (self.left + (labels::width(&title) + 0.6) * em, y);
        }
        for (index, name) in labels::fitted_apart(names, (self.room() - 3.0).min(30.0)).iter().enumerate() {
            if name.is_empty() {
                continue;
            }
            let width = key_width + (0.35 + labels::width(name)) * em;
            if place.0 + width > self.right {
                place = (self.left, self.next_line());
            }
            draw_key(&mut self.svg, index, (place.0 + key_width / 2.0, place.1));
            self.svg.text(name, (place.0 + key_width + 0.35 * em, place.1), Anchor::Start);
            place.0 += width + 0.7 * em;
        }
        self.y += 0.3 * em;
    }

    /// Draws grid lines up through `plot`, with as many of their numbers under it as fit.
    pub fn ticks_below(&mut self, ruler: &Ruler, plot: Plot) {
        let (em, (left, right)) = (self.em, plot.reach(self.em));
        self.y = plot.bottom + 0.4 * em;
        let lines = ruler
            .labelled((plot.right - plot.left) / em, ((left - plot.left) / em, (right - plot.left) / em));
        for (number, line) in lines.iter().enumerate() {
            self.y -= if number > 0 { 0.3 * em } else { 0.0 };
            let y = self.next_line();
            for label in line {
                self.svg.text(label.text, (plot.left + label.middle * em, y), Anchor::Middle);
            }
        }
        let upright = |at: f64| [(plot.left + at * em, plot.top), (plot.left + at * em, plot.bottom)];
        self.svg.lines(lines.iter().flatten().map(|label| upright(label.at)), GRID);
        self.svg.lines([[(plot.left, plot.bottom), (plot.right, plot.bottom)]], THIN);
    }

    /// Draws a line from `from` to `to`, with a cap across each end.
    pub fn error_bar(&mut self, from: Place, to: Place, cap: f64, colour: Colour) {
        let (dx, dy) = if from.0 == to.0 { (cap / 2.0, 0.0) } else { (0.0, cap / 2.0) };
        let across = |(x, y): Place| [(x - dx, y - dy), (x + dx, y + dy)];
        self.svg.lines([[from, to], across(from), across(to)], Stroke { colour, ..THIN });
    }

    pub fn write_notes(&mut self) {
        for note in std::mem::take(&mut self.notes) {
            self.paragraph(&note, (self.left, self.right), Anchor::Start);
        }
    }

    pub fn finish(self) -> String {
        let Figure { width, height, .. } = &self.figure;
        let size = (self.right + self.left, height.as_ref().map_or(self.height().ceil(), Length::pixels));
        let stated = |own: &Option<Length>, other: &Option<Length>, pixels: f64| match (own, other) {
            (Some(own), _) => own.as_typed().to_owned(),
            (None, Some(other)) => other.in_same_unit(pixels),
            (None, None) => pixels.to_string(),
        };
        self.svg.finish(size, (stated(width, height, size.0), stated(height, width, size.1)))
    }

    /// Writes a few lines of text between `left` and `right`.
    pub fn paragraph(&mut self, text: &str, (left, right): (f64, f64), anchor: Anchor) {
        let room = (right - left) / self.em;
        let mut lines = labels::wrapped(text, room);
        if lines.len() > MAX_TITLE_LINES {
            let rest = lines.split_off(MAX_TITLE_LINES - 1).join(" ");
            lines.push(labels::fitted(&rest, room));
        }
        let x = match anchor {
            Anchor::Start => left,
            Anchor::Middle => f64::midpoint(left, right),
            Anchor::End => right,
        };
        for line in lines {
            let y = self.next_line();
            self.svg.text(&line, (x, y), anchor);
        }
    }
}
