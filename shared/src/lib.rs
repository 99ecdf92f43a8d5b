//! What the five benchpost tools have in common. Each part imports only those on lower floors:
//!
//! | Floor | Parts |
//! |--:|---|
//! | 4 | [`app`] |
//! | 3 | [`report`], `runner` (a feature) |
//! | 2 | [`experiment`], [`table`], [`chart`] |
//! | 1 | [`io`], [`number`] |
//! | 0 | [`base`] |

pub mod app;
pub mod base;
pub mod chart;
pub mod experiment;
pub mod io;
pub mod number;
pub mod report;
#[cfg(feature = "runner")]
pub mod runner;
pub mod table;
