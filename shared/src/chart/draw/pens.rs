//! Drawing curves. They differ in dashes and markers too, for print without colour.

use std::f64::consts::TAU;

use super::ruler::Ruler;
use super::sheet::{ERROR_BARS, Plot, Sheet};
use super::svg::{Anchor, Place, Stroke, Svg};
use super::{labels, thinning};
use crate::chart::palette::{Colour, GEOMEAN, LIGHT_GREY};
use crate::chart::{Curve, LineChart, Point};

const DASHES: [&str; 4] = ["", "5 2", "1.5 1.5", "6 2 1.5 2"];
/// Each marker's corners, and the share of a turn to its first: nearly a circle, a triangle, a square, a diamond, and a
/// triangle on its tip. With the dashes they make 20 pens.
const MARKERS: [(u8, f64); 5] = [(8, 0.0), (3, 0.0), (4, 0.125), (4, 0.0), (3, 0.5)];
/// Of too many curves, this many are named, and the rest become a band.
const CURVES_BESIDE_A_BAND: usize = 4;
/// These two are for all curves together. A point takes some 12 bytes, its marker 100 and its error bar 25.
const MAX_POINTS: usize = 16_000;
const MAX_MARKERS: usize = 2400;
/// More points than this are shown by the line alone.
const MARKED_POINTS: usize = 40;

/// A plot with its two axes.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub plot: Plot,
    pub across: &'a Ruler,
    pub up: &'a Ruler,
}

impl Frame<'_> {
    fn place(self, (x, y): (f64, f64)) -> Place {
        (self.plot.x(self.across, x), self.plot.y(self.up, y))
    }
}

/// The pen of each curve that has one, and its share of the limits.
pub struct Pens<'a> {
    named: Vec<(&'a str, Pen)>,
    points_each: usize,
    markers_each: usize,
}

impl<'a> Pens<'a> {
    /// Also draws the legend.
    pub fn new(
        sheet: &mut Sheet,
        chart: &LineChart,
        mut named: Vec<&'a str>,
        most: usize,
        panels: usize,
    ) -> Self {
        let em = sheet.em;
        let band =
            (named.len() > most).then(|| format!("range of {} others", named.len() - CURVES_BESIDE_A_BAND));
        named.truncate(if band.is_some() { CURVES_BESIDE_A_BAND } else { most });
        let legend: Vec<&str> = named.iter().copied().chain(band.as_deref()).collect();
        let pens = chart.palette.inks(&named).map(|(style, colour)| Pen { style, colour });
        let named: Vec<(&str, Pen)> = named.iter().copied().zip(pens).collect();
        sheet.legend(&chart.legend_title, &legend, 2.0 * em, |svg, index, (x, y)| match named.get(index) {
            Some((_, pen)) => {
                svg.lines([[(x - em, y), (x + em, y)]], pen.stroke(em));
                pen.markers(svg, [(x, y)]);
            }
            None => svg.rectangle((x - em, y - 0.4 * em), (x + em, y + 0.4 * em), LIGHT_GREY.into()),
        });
        let curves = (legend.len() * panels).max(1);
        let points_each = (MAX_POINTS / curves).min(2 * (sheet.right - sheet.left) as usize);
        Self { named, points_each, markers_each: (MAX_MARKERS / curves).min(MARKED_POINTS) }
    }

    pub fn draw(&self, sheet: &mut Sheet, curves: &[Curve], frame: Frame<'_>) {
        let others = curves.iter().filter(|curve| self.named.iter().all(|(name, _)| *name != curve.name));
        let band = thinning::envelope(others, self.points_each / 2);
        if !band.is_empty() {
            let outline = || band.iter().map(|&at| frame.place(at));
            sheet.svg.polygons([outline()], LIGHT_GREY);
            sheet.svg.lines([outline()], Stroke::solid(LIGHT_GREY, 1.0));
        }
        // A geometric mean must not cover the curves that it is of.
        let (means, own): (Vec<_>, Vec<_>) =
            self.named.iter().copied().partition(|(name, _)| *name == GEOMEAN);
        for (name, pen) in means.into_iter().chain(own) {
            if let Some(curve) = curves.iter().find(|curve| curve.name == name) {
                self.draw_curve(sheet, pen, curve, frame);
                if curve.points.len() <= self.markers_each {
                    draw_captions(sheet, curve, curves, frame);
                }
            }
        }
    }

    fn draw_curve(&self, sheet: &mut Sheet, pen: Pen, curve: &Curve, frame: Frame<'_>) {
        let stretch = if curve.points.len() > self.points_each {
            curve.points.len().div_ceil(self.points_each / 2)
        } else {
            1
        };
        if stretch > 1 {
            sheet.note("Long series are thinned: of neighbouring points, all but the lowest and highest are left out.".to_owned());
        }
        let points = thinning::extremes(&curve.points, stretch);
        let place = |point: &&Point| Some(frame.place((point.x, point.y?)));
        // Several runs in a file each start their clock anew.
        let unbroken = points.chunk_by(|a, b| a.x < b.x && a.y.is_some() == b.y.is_some());
        let lines: Vec<Vec<Place>> = unbroken.map(|line| line.iter().filter_map(place).collect()).collect();
        // A point between two gaps would not show.
        let visible = |line: &Vec<Place>| match line[..] {
            [(x, y)] => vec![(x - 1.0, y), (x + 1.0, y)],
            _ => line.clone(),
        };
        let is_marked = points.len() <= self.markers_each;
        let stroke =
            if is_marked { pen.stroke(sheet.em) } else { Stroke { width: 1.0, ..pen.stroke(sheet.em) } };
        sheet.svg.lines(lines.iter().map(visible), stroke);
        if is_marked {
            pen.markers(&mut sheet.svg, lines.into_iter().flatten());
        }
        let ends = |point: &&Point| {
            Some([point.y? - point.spread, point.y? + point.spread].map(|y| frame.place((point.x, y))))
        };
        let error_bars: Vec<[Place; 2]> =
            points.iter().filter(|point| point.spread > 0.0).filter_map(ends).collect();
        if !error_bars.is_empty() {
            sheet.note(ERROR_BARS.to_owned());
        }
        match is_marked {
            true => error_bars
                .into_iter()
                .for_each(|[from, to]| sheet.error_bar(from, to, 0.7 * sheet.em, stroke.colour)),
            false => sheet.svg.lines(error_bars, Stroke::solid(stroke.colour, 0.5)),
        }
    }
}

/// Each stands over its point or, where another curve would run through it, over that one's.
fn draw_captions(sheet: &mut Sheet, curve: &Curve, curves: &[Curve], frame: Frame<'_>) {
    let top = |point: &Point| Some(frame.place((point.x, point.y? + point.spread)));
    let mut free_from = f64::NEG_INFINITY;
    for (point, caption) in curve.points.iter().zip(&curve.captions) {
        let half = labels::width(caption) * sheet.em / 2.0;
        let Some((x, y)) = top(point) else { continue };
        let x = x.min(frame.plot.right - half).max(frame.plot.left + half);
        if x - half < free_from || x + half > frame.plot.right + 1e-6 {
            continue;
        }
        let others = curves.iter().flat_map(|curve| &curve.points).filter(|other| other.x == point.x);
        let in_the_way = others.filter_map(top).map(|(_, y)| y).filter(|other| y - other < 2.0 * sheet.em);
        let y = in_the_way.fold(y, f64::min);
        sheet.svg.text(caption, (x, (y - sheet.em).max(frame.plot.top + 0.3 * sheet.em)), Anchor::Middle);
        free_from = x + half + 0.4 * sheet.em;
    }
}

#[derive(Clone, Copy)]
struct Pen {
    /// Chooses the dashes and the marker.
    style: usize,
    colour: Colour,
}

impl Pen {
    fn stroke(self, em: f64) -> Stroke {
        Stroke {
            colour: self.colour,
            width: (1.3 * em).round() / 10.0,
            dashes: DASHES[self.style % DASHES.len()],
        }
    }

    fn markers(self, svg: &mut Svg, places: impl IntoIterator<Item = Place>) {
        let (corners, turn) = MARKERS[self.style % MARKERS.len()];
        let radius = svg.font * (0.2 + 0.5 / f64::from(corners));
        let marker = |(x, y): Place| {
            let angles =
                (0..corners).map(move |corner| TAU * (turn + f64::from(corner) / f64::from(corners)));
            angles.map(move |angle| (x + radius * angle.sin(), y - radius * angle.cos()))
        };
        svg.polygons(places.into_iter().map(marker), self.colour);
    }
}
