//! Many runs: repeated, swept over parameters, and compared with a baseline.
//!
//! The steps, in order: [`find`] the runs of each side, [`read_all`] of them, pair them in an
//! [`Experiment`], make its [`Summary`], and let a [`Gate`] judge that.

mod field;
mod filter;
mod gate;
mod geomean;
mod keys;
mod matcher;
mod pairing;
mod params;
mod pattern;
mod run;
mod selection;
mod suggestion;
mod summary;

pub use self::field::{Better, Field, divides_by_time};
pub use self::filter::{Condition, Filter, values_meant};
pub use self::gate::{Gate, Gating, Item, Verdict, collapse};
pub use self::geomean::Geomean;
pub use self::keys::Key;
pub use self::pairing::{Configuration, Experiment, Repeats};
pub use self::params::{Params, number};
pub use self::pattern::{Kind, find, is_pattern, stray_argument};
pub use self::run::{Incomplete, Run, read_all, read_each};
pub use self::selection::{Selection, nearest_name, unknown_field};
pub use self::suggestion::{Names, entries_by_depth, suggest_pattern};
pub use self::summary::{Row, Summary};
