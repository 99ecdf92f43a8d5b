//! The few shapes that charts are made of. Coordinates are pixels from the top left.
//!
//! They keep their fractions: in a figure one column wide, a bar is only five pixels.

use std::fmt;

use crate::base::text::printable;
use crate::chart::palette::{BLACK, Colour, Fill};

pub type Place = (f64, f64);

pub const HAIRLINE: Stroke = Stroke::solid(BLACK, 0.3);

#[derive(Clone, Copy)]
pub struct Stroke {
    pub colour: Colour,
    pub width: f64,
    /// Lengths of dashes and gaps; empty for a solid line.
    pub dashes: &'static str,
}

impl Stroke {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: "" }
    }
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Svg {
    /// The size of all type.
    pub font: f64,
    body: String,
}

/// A coordinate, in no more digits than print shows.
struct Short(f64);

impl fmt::Display for Short {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", (self.0 * 10.0).round() / 10.0 + 0.0)
    }
}

impl Svg {
    pub fn new(font: f64) -> Self {
        Self { font, body: String::new() }
    }

    /// Text whose vertical middle is at `y`.
    pub fn text(&mut self, text: &str, (x, y): Place, anchor: Anchor) {
        self.styled_text(text, (x, y), anchor, "");
    }

    /// The same, turned counterclockwise about its anchor.
    pub fn turned_text(&mut self, text: &str, (x, y): Place, anchor: Anchor, degrees: u8) {
        let turn = format!(r#" transform="rotate(-{degrees} {} {})""#, Short(x), Short(y));
        self.styled_text(text, (x, y), anchor, &turn);
    }

    /// Centred text for a dark ground.
    pub fn white_text(&mut self, text: &str, middle: Place) {
        self.styled_text(text, middle, Anchor::Middle, r#" fill="white""#);
    }

    fn styled_text(&mut self, text: &str, (x, y): Place, anchor: Anchor, attributes: &str) {
        if text.is_empty() {
            return;
        }
        // Not every converter knows dominant-baseline.
        let (baseline, x) = (Short(y + 0.35 * self.font), Short(x));
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let size = self.font;
        self.push(format_args!(
            r#"<text x="{x}" y="{baseline}" font-size="{size}" text-anchor="{anchor}"{attributes}>{text}</text>"#
        ));
    }

    /// A rectangle between two opposite corners.
    pub fn rectangle(&mut self, a: Place, b: Place, fill: Fill) {
        // Rounding the edges, not the sizes, leaves no gap between neighbours.
        let [left, right, top, bottom] =
            [a.0.min(b.0), a.0.max(b.0), a.1.min(b.1), a.1.max(b.1)].map(|edge| (edge * 10.0).round() / 10.0);
        if left == right || top == bottom {
            return;
        }
        let (x, y, width, height) = (Short(left), Short(top), Short(right - left), Short(bottom - top));
        let shape = format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}""#);
        self.push(format_args!(r#"{shape} fill="{}"/>"#, fill.colour));
        if fill.is_hatched {
            self.push(format_args!(r#"{shape} fill="url(#hatch)"/>"#));
        }
    }

    /// A hairline round a rectangle, without which a pale fill would merge with the paper.
    pub fn outline(&mut self, a: Place, b: Place) {
        self.lines([[a, (a.0, b.1), b, (b.0, a.1), a]], HAIRLINE);
    }

    /// Lines, each through its places.
    pub fn lines<Line: IntoIterator<Item = Place>>(
        &mut self,
        lines: impl IntoIterator<Item = Line>,
        stroke: Stroke,
    ) {
        let path: String = lines.into_iter().map(path).collect();
        let Stroke { colour, width, dashes } = stroke;
        let dashes =
            if dashes.is_empty() { String::new() } else { format!(r#" stroke-dasharray="{dashes}""#) };
        if !path.is_empty() {
            self.push(format_args!(
                r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>"#
            ));
        }
    }

    pub fn polygons<Corners: IntoIterator<Item = Place>>(
        &mut self,
        all: impl IntoIterator<Item = Corners>,
        colour: Colour,
    ) {
        let path: String = all.into_iter().map(|corners| path(corners) + "Z").collect();
        if !path.is_empty() {
            self.push(format_args!(r#"<path d="{path}" fill="{colour}"/>"#));
        }
    }

    /// The document. `stated` is its width and height as a viewer is to take them.
    pub fn finish(self, (width, height): Place, stated: (String, String)) -> String {
        let (width, height, (stated_width, stated_height), body) =
            (Short(width), Short(height), stated, self.body);
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{stated_width}" height="{stated_height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round">
<defs><pattern id="hatch" width="4" height="4" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path d="M1 0V4" stroke="white"/><path d="M2 0V4" stroke="black" stroke-width="0.6"/></pattern></defs>
<rect width="{width}" height="{height}" fill="white"/>
{body}</svg>
"#
        )
    }

    fn push(&mut self, element: fmt::Arguments<'_>) {
        self.body += &format!("{element}\n");
    }
}

fn path(places: impl IntoIterator<Item = Place>) -> String {
    let step = |(index, (x, y))| format!("{}{} {}", if index == 0 { 'M' } else { 'L' }, Short(x), Short(y));
    places.into_iter().enumerate().map(step).collect()
}
