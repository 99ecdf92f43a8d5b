//! Charts as SVG, for a screen or for print: bars, lines and heat maps.
//! The types here say what is to be drawn, and `draw` lays it out.
//!
//! Whatever it is given, a chart stays under 1 MB and 4,000 px, and says what it left out.

mod axis;
mod bars;
mod draw;
mod figure;
mod heat_map;
mod lines;
mod palette;
mod panels;

use std::io::Write;

use anyhow::Result;

pub use self::axis::{Axis, Spacing};
pub use self::bars::{BarChart, ChangeBar, Judgement, Stack};
pub(crate) use self::draw::without_leading_zeros;
pub use self::figure::{Figure, Length};
pub use self::heat_map::{Categories, HeatMap, Tile};
pub use self::lines::{Curve, LineChart, Point};
pub use self::palette::{GEOMEAN, Palette};

/// Any chart. Each kind converts with `into`.
#[derive(Clone, Debug)]
pub enum Chart {
    Bars(BarChart),
    Lines(LineChart),
    HeatMap(HeatMap),
}

impl Chart {
    pub fn write(&self, out: &mut dyn Write, figure: &Figure) -> Result<()> {
        Ok(out.write_all(draw::svg(self, figure)?.as_bytes())?)
    }
}

impl From<BarChart> for Chart {
    fn from(bars: BarChart) -> Self {
        Self::Bars(bars)
    }
}

impl From<LineChart> for Chart {
    fn from(lines: LineChart) -> Self {
        Self::Lines(lines)
    }
}

impl From<HeatMap> for Chart {
    fn from(map: HeatMap) -> Self {
        Self::HeatMap(map)
    }
}

/// Returns `value`, unless it cannot be drawn. The bound keeps every sum, and the axis around it, finite.
fn drawable(value: f64) -> Option<f64> {
    (!value.is_nan()).then(|| value.clamp(-1e100, 1e100))
}
