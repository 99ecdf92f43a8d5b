//! A line for each value, so that the columns are the same whatever was counted.

use std::io::Write;

use anyhow::Result;
use shared::table::{Cell, CsvWriter};

use super::comparison::Baseline;
use super::{KEY_NAMES, keys};
use crate::row::{Row, Value};

pub fn writer(out: &mut dyn Write, has_baseline: bool) -> Result<CsvWriter<'_>> {
    let last: &[&str] = if has_baseline { &["baseline", "change_percent"] } else { &["coverage_percent"] };
    CsvWriter::new(out, [&["source"], &KEY_NAMES[..], &["field", "unit", "value"], last].concat())
}

pub fn write(
    writer: &mut CsvWriter<'_>,
    source: &str,
    row: &Row<'_>,
    baseline: Option<&Baseline<'_>>,
) -> Result<()> {
    let mut line = |value: &Value<'_>, numbers: Vec<Cell>| {
        let names = [value.field, value.unit].map(Cell::from);
        writer.row([source.into()].into_iter().chain(keys(row)).chain(names).chain(numbers))
    };
    match baseline {
        Some(baseline) => {
            baseline.compare(row).into_iter().filter(|compared| compared.is_relevant).try_for_each(
                |compared| {
                    line(
                        compared.field,
                        vec![compared.after, compared.before, Cell::exact(compared.change_percent)],
                    )
                },
            )
        }
        None => {
            row.values.iter().filter(|value| value.is_relevant).try_for_each(|value| {
                line(value, vec![value.cell.clone(), Cell::exact(value.coverage_percent)])
            })
        }
    }
}
