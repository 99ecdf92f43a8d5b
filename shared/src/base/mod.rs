//! Warnings, errors, safe text, threads and progress.

mod outcome;
pub mod parallel;
pub mod progress;
pub mod scan;
pub mod signal;
pub mod text;
mod warning;

pub use self::outcome::{Outcome, UsageError};
pub use self::warning::Warnings;
