//! The views of a summary: tables, charts, CSV and JSON.

mod chart;
mod data;
mod tables;
