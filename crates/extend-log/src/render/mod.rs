//! The output formats.

pub mod alone;
mod csv;
pub mod joined;
mod over_time;
pub mod summary;

use clap::ValueEnum;

const TITLE: &str = "CPU load";
/// In the order of a stack, and each with its colour. sadf has `user` and `system` for sar's `usr` and `sys`.
const PARTS: [&str; 12] =
    ["usr", "sys", "iowait", "soft", "steal", "nice", "irq", "guest", "gnice", "idle", "user", "system"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    /// The dfatool log, as the original writes it.
    #[value(skip)]
    Log,
}

impl shared::report::Layout for Layout {}

/// A part of the load that stays below a twentieth of the greatest would be a line along the axis.
fn is_visible(peak: f64, greatest: f64) -> bool {
    peak >= greatest / 20.0
}
