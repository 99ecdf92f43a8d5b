//! From the sweep to the load of each record and configuration. Nothing here reads or writes.

pub mod groups;
pub mod join;
pub mod repeats;
pub mod series;
pub mod summary;
pub mod timeline;
pub mod totals;
pub mod window;
