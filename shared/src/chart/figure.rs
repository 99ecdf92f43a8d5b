//! The flags that fit a chart to a page.

use std::ops::RangeInclusive;
use std::str::FromStr;

/// CSS pixels, which SVG uses.
const UNITS: [(&str, f64); 5] =
    [("in", 96.0), ("cm", 96.0 / 2.54), ("mm", 96.0 / 25.4), ("pt", 96.0 / 72.0), ("px", 1.0)];
/// In less than two inches, type of 7 pt leaves no room for a plot.
const PIXELS: RangeInclusive<f64> = 188.0..=4000.0;

/// How a chart is to look on the page.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Figure {
    /// Lay the chart out for this width, such as 3.3in, 8.5cm or 600px
    #[arg(long, value_name = "LENGTH")]
    pub width: Option<Width>,

    /// The chart's title; an empty one leaves it out
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
}

/// A length such as `3.3in`.
#[derive(Clone, Debug)]
pub struct Width {
    typed: String,
    pixels: f64,
}

impl Width {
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
}

impl FromStr for Width {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let in_pixels = |(unit, pixels): (&str, f64)| {
            let number = text.strip_suffix(unit).filter(|number| !number.ends_with('.'))?;
            Some(number.parse::<f64>().ok()? * pixels)
        };
        match UNITS.into_iter().find_map(in_pixels) {
            Some(pixels) if PIXELS.contains(&pixels) => Ok(Self { typed: text.to_owned(), pixels }),
            Some(_) => Err("expected a width from 2in (5cm) to 4000px"),
            None => Err("expected a number and its unit, such as 3.3in, 8.5cm or 600px"),
        }
    }
}
