//! From what is to be drawn to SVG.

pub mod bars;
mod columns;
mod labels;
pub mod lines;
mod parts;
mod pens;
mod rows;
mod ruler;
mod sheet;
mod svg;
mod thinning;
