//! Charts as SVG: stacked bars, and lines over time.

mod bars;
mod canvas;
mod lines;

pub use bars::{Bar, Bars, Direction};
pub use lines::{Lines, Panel, Series};
