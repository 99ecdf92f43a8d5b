//! A-Tune's `raw` and `data`. Its collector reads values by position, so a missing one is `-1`.

use std::io::Write;

use anyhow::Result;
use clap::ValueEnum;

use super::exact;
use crate::compute::row::{Row, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    Raw,
    Data,
}

impl shared::report::Layout for Layout {}

impl Layout {
    /// The original's one row of `raw` has no newline.
    pub(super) fn write(self, out: &mut dyn Write, row: &Row, is_only_row: bool) -> Result<()> {
        match self {
            Self::Raw => {
                row.values.iter().try_for_each(|value| write!(out, " {}", text(value)))?;
                out.write_all(if is_only_row { b"" } else { b"\n" })?;
            }
            Self::Data => row.values.iter().try_for_each(|value| writeln!(out, "{}", text(value)))?,
        }
        Ok(())
    }
}

fn text(value: &Value) -> String {
    value.known().map_or("-1".to_owned(), |number| exact(Some(number)).to_string())
}
