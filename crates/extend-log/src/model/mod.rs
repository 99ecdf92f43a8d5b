//! What the readers make of a log and its recordings.

pub mod length;
pub mod load;
pub mod python;
pub mod record;
pub mod recording;
pub mod sample;
pub mod stamp;
pub mod sweep;
