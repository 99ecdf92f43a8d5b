//! What the five benchpost tools have in common: reading text, writing results
//! safely, the dfatool logfile, tables, charts, warnings and exit statuses.

pub mod app;
#[cfg(feature = "chart")]
pub mod chart;
pub mod input;
pub mod json;
pub mod logfile;
pub mod output;
pub mod progress;
pub mod python;
pub mod relay;
pub mod scan;
pub mod table;
pub mod text;
pub mod warning;
#[cfg(feature = "xz")]
mod xz;
