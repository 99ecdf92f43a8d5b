//! A-Tune's `raw` and `data`. Its collector reads values by position, so a missing one is `-1`.

use std::io::Write;

use anyhow::Result;
use shared::python::float_text;

use crate::row::{Row, Value};

/// The original's one row has no newline.
pub fn raw(out: &mut dyn Write, row: &Row<'_>, is_one_of_several: bool) -> Result<()> {
    row.values.iter().try_for_each(|value| write!(out, " {}", text(value)))?;
    Ok(out.write_all(if is_one_of_several { b"\n" } else { b"" })?)
}

pub fn data(out: &mut dyn Write, row: &Row<'_>) -> Result<()> {
    Ok(row.values.iter().try_for_each(|value| writeln!(out, "{}", text(value)))?)
}

fn text(value: &Value<'_>) -> String {
    match value.number {
        None => "-1".to_owned(),
        Some(number) if value.is_ratio => float_text(number),
        Some(_) => value.cell.to_string(),
    }
}
