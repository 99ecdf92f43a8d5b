//! From counters to latency stacks and fields, and from those to comparisons.

pub mod compare;
pub mod gaps;
pub mod latency;
pub mod measure;
pub mod results;
pub mod summary;
pub mod value;
