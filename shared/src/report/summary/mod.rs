//! The views of a summary: tables, charts, CSV and JSON.

mod cells;
mod chart;
mod data;
mod tables;
