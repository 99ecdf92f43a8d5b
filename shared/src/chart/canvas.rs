//! What every chart is drawn with: text, colours, a legend and an axis range.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::text::printable;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub const MARGIN: i32 = 14;
pub const LINE_HEIGHT: i32 = 20;
pub const GRID: RGBColor = RGBColor(0xe4, 0xe4, 0xe4);
pub const GREY: RGBColor = RGBColor(0xbb, 0xbb, 0xbb);
const FONT: &str = "Helvetica, Arial, sans-serif";
const FONT_PIXELS: f64 = 13.0;
/// plotters divides a font's size by this on its way into SVG.
const FONT_SCALE: f64 = 1.24;
const LEGEND_TEXT_WIDTH: i32 = 280;
const SWATCH: i32 = 12;

/// Okabe and Ito's seven colours, then five of Paul Tol's: both sets are made for colour-blind readers.
pub const COLOURS: [RGBColor; 12] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xf0, 0xe4, 0x42),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x33, 0x22, 0x88),
    RGBColor(0xdd, 0xcc, 0x77),
    RGBColor(0x88, 0x22, 0x55),
    RGBColor(0x99, 0xdd, 0xff),
    RGBColor(0x22, 0x55, 0x22),
];

pub fn font() -> TextStyle<'static> {
    (FONT, FONT_PIXELS * FONT_SCALE).into_font().into()
}

/// Draws text whose vertical middle is at `at`.
pub fn label(area: &Area<'_>, text: &str, at: (i32, i32), align: HPos) -> Result<()> {
    Ok(area.draw_text(text, &font().pos(Pos::new(align, VPos::Center)), at)?)
}

/// The viewer picks the font, so widths are estimates, generous enough for DejaVu Sans.
fn char_width(c: char) -> f64 {
    FONT_PIXELS
        * match c {
            'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | ':' | '-' | '/' | '(' | ')' | '[' | ']' => {
                0.39
            }
            'm' | 'w' | 'M' | 'W' | '%' | '@' => 1.0,
            'a'..='z' | '0'..='9' | '_' => 0.63,
            _ if c.is_ascii() => 0.8,
            _ => 1.05,
        }
}

pub fn text_width(text: &str) -> i32 {
    text.chars().map(char_width).sum::<f64>().ceil() as i32
}

/// `text`, without its middle if it is wider than `width`: names tend to differ at their ends.
pub fn fitted(text: &str, width: i32) -> String {
    let text = printable(text);
    if text_width(&text) <= width {
        return text.into_owned();
    }
    let half = |chars: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut room = (f64::from(width) - char_width('…')) / 2.0;
        let fits = |&c: &char| {
            room -= char_width(c);
            room >= 0.0
        };
        chars.take_while(fits).collect()
    };
    let (start, end) = (half(&mut text.chars()), half(&mut text.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

/// A range that holds zero and every value, with a little air.
pub fn range_from_zero(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
    // plotters cannot choose ticks for a vanishing range.
    if high - low < 1e-14 { 0.0..1.0 } else { low * 1.04..high * 1.04 }
}

/// A tick's number: `0.25`, `1500`, `2.5M`.
pub fn tick(value: &f64) -> String {
    let prefixes = [(1e12, 1e12, "T"), (1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")];
    let prefix = prefixes.into_iter().find(|(from, ..)| value.abs() >= *from);
    let (_, factor, prefix) = prefix.unwrap_or((0.0, 1.0, ""));
    if *value != 0.0 && !(1e-4..1e15).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    let digits = format!("{:.6}", value / factor + 0.0);
    format!("{}{prefix}", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// A title, a plot of the given size, and a legend to its right.
pub struct Page<'a> {
    pub title: &'a str,
    pub plot_size: (i32, i32),
    pub legend: Vec<(&'a str, RGBColor)>,
}

impl Page<'_> {
    pub fn write(&self, out: &mut dyn Write, plot: impl FnOnce(&Area<'_>) -> Result<()>) -> Result<()> {
        let names: Vec<String> =
            self.legend.iter().map(|(name, _)| fitted(name, LEGEND_TEXT_WIDTH)).collect();
        let legend_width = names.iter().map(|name| text_width(name) + SWATCH + MARGIN).max();
        let (plot_width, plot_height) = self.plot_size;
        let top = MARGIN + LINE_HEIGHT + MARGIN / 2;
        let width = MARGIN + plot_width + legend_width.unwrap_or(0) + MARGIN;
        let height = top + plot_height.max(LINE_HEIGHT * names.len() as i32) + MARGIN;

        let mut svg = String::new();
        {
            let page = SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area();
            page.fill(&WHITE)?;
            let title = fitted(self.title, width - 2 * MARGIN);
            label(&page, &title, (width / 2, MARGIN + LINE_HEIGHT / 2), HPos::Center)?;
            for (index, (name, (_, colour))) in names.iter().zip(&self.legend).enumerate() {
                let (x, y) = (MARGIN + plot_width, top + LINE_HEIGHT * index as i32);
                page.draw(&Rectangle::new([(x, y), (x + SWATCH, y + SWATCH)], colour.filled()))?;
                label(&page, name, (x + SWATCH + MARGIN / 2, y + SWATCH / 2), HPos::Left)?;
            }
            plot(&page.clone().shrink((MARGIN, top), self.plot_size))?;
            page.present()?;
        }
        Ok(out.write_all(svg.as_bytes())?)
    }
}
