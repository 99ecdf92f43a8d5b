//! The flags that fit a chart to a page.

use std::ops::RangeInclusive;

/// CSS pixels, which SVG uses.
const UNITS: [(&str, f64); 5] =
    [("in", 96.0), ("cm", 96.0 / 2.54), ("mm", 96.0 / 25.4), ("pt", 96.0 / 72.0), ("px", 1.0)];
/// In less than two inches, type of 7 pt leaves no room for a plot.
const WIDTHS: RangeInclusive<f64> = 188.0..=4000.0;
const HEIGHTS: RangeInclusive<f64> = 48.0..=4000.0;

/// How a chart is to look on the page.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Figure {
    /// Lay the chart out for this width, such as 3.3in, 8.5cm or 600px
    #[arg(long, value_name = "LENGTH", value_parser = Length::width, help_heading = Figure::HEADING)]
    pub width: Option<Length>,

    /// Make the whole chart this high, such as 2in
    #[arg(long, value_name = "LENGTH", value_parser = Length::height, help_heading = Figure::HEADING)]
    pub height: Option<Length>,

    /// The chart's title; an empty one leaves it out
    #[arg(long, value_name = "TEXT", help_heading = Figure::HEADING)]
    pub title: Option<String>,
}

impl Figure {
    pub const HEADING: &str = "Laying out tables and charts";

    /// Whether the user gave any of the flags.
    pub fn is_set(&self) -> bool {
        self.width.is_some() || self.height.is_some() || self.title.is_some()
    }
}

/// A length such as `3.3in`.
#[derive(Clone, Debug)]
pub struct Length {
    typed: String,
    pixels: f64,
}

impl Length {
    pub fn width(text: &str) -> Result<Self, &'static str> {
        Self::parse(text, &WIDTHS, "expected a width from 2in (5cm) to 4000px")
    }

    pub fn height(text: &str) -> Result<Self, &'static str> {
        Self::parse(text, &HEIGHTS, "expected a height from 0.5in (13mm) to 4000px")
    }

    /// At 96 to the inch.
    pub fn pixels(&self) -> f64 {
        self.pixels
    }

    pub fn as_typed(&self) -> &str {
        &self.typed
    }

    /// Another length, in the unit that this one was typed in.
    pub(super) fn in_same_unit(&self, pixels: f64) -> String {
        let (unit, size) =
            UNITS.into_iter().find(|(unit, _)| self.typed.ends_with(unit)).unwrap_or(("", 1.0));
        format!("{:.3}{unit}", pixels / size)
    }

    fn parse(
        text: &str,
        allowed: &RangeInclusive<f64>,
        otherwise: &'static str,
    ) -> Result<Self, &'static str> {
        let in_pixels = |(unit, pixels): (&str, f64)| {
            let number = text.strip_suffix(unit).filter(|number| !number.ends_with('.'))?;
            Some(number.parse::<f64>().ok()? * pixels)
        };
        match UNITS.into_iter().find_map(in_pixels) {
            Some(pixels) if allowed.contains(&pixels) => Ok(Self { typed: text.to_owned(), pixels }),
            Some(_) => Err(otherwise),
            None => Err("expected a number and its unit, such as 3.3in, 8.5cm or 600px"),
        }
    }
}
