//! What a run holds, and what the user asks of it.

pub mod cores;
pub mod counters;
pub mod field;
pub mod simulation;
pub mod snapshots;
