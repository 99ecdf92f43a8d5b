//! What the readers make of a log and its recordings.

pub mod load;
pub mod python;
pub mod record;
pub mod sample;
pub mod stamp;
pub mod sweep;
