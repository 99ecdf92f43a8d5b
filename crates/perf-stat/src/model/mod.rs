//! What perf counted, whatever the layout that it was printed in.

pub mod amount;
pub mod benchmark;
pub mod count;
pub mod event;
pub mod ids;
pub mod interval;
pub mod label;
pub mod measurement;
pub mod spelling;
