//! Charts as SVG, for a screen or for print: bars and lines. The types here say what is to be drawn, and `draw` lays it out.
//!
//! Whatever it is given, a chart stays under 1 MB and 4,000 px, and says what it left out.

mod axis;
mod bars;
mod draw;
mod figure;
mod lines;
mod palette;

use std::io::Write;

use anyhow::Result;

pub use self::axis::Axis;
pub use self::bars::{BarChart, ChangeBar, GEOMEAN, Judgement, Stack};
pub use self::figure::{Figure, Width};
pub use self::lines::{Curve, LineChart, Point};
pub use self::palette::Palette;

/// Any chart. Each kind converts with `into`.
#[derive(Clone, Debug)]
pub enum Chart {
    Bars(BarChart),
    Lines(LineChart),
}

impl Chart {
    pub fn write(&self, out: &mut dyn Write, figure: &Figure) -> Result<()> {
        let svg = match self {
            Self::Bars(bars) => draw::bars::draw(bars, figure),
            Self::Lines(lines) => draw::lines::draw(lines, figure),
        };
        Ok(out.write_all(svg.as_bytes())?)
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

/// `value`, unless it cannot be drawn. The bound keeps every sum, and the axis around it, finite.
fn drawable(value: f64) -> Option<f64> {
    (!value.is_nan()).then(|| value.clamp(-1e100, 1e100))
}
