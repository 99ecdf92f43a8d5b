//! From intervals to rows, and from rows to a comparison. Nothing here reads or writes.

pub mod analysis;
pub mod benchmarks;
mod checks;
mod commands;
mod comparison;
mod core_types;
mod evaluate;
pub mod fields;
mod footing;
pub mod gated;
pub mod metric;
mod overlap;
mod passes;
pub mod recording;
pub mod row;
pub mod samples;
pub mod sharing;
mod size;
pub mod tally;
mod totals;
mod warnings;
