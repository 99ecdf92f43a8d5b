//! From intervals to rows, and from rows to a comparison. Nothing here reads or writes.

pub mod analysis;
mod checks;
mod comparison;
mod core_types;
mod evaluate;
pub mod fields;
pub mod metric;
pub mod recording;
pub mod row;
pub mod samples;
pub mod tally;
mod totals;
mod warnings;
