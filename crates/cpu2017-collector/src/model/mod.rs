//! What SPEC's files speak of, as plain values.

pub mod catalog;
pub mod command;
pub mod local_time;
pub mod query;
pub mod run_name;
pub mod status;
pub mod timing;
