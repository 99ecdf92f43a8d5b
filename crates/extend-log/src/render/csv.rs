//! A row for each record, with a column for each parameter and attribute.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::table::{Cell, CsvWriter};

use crate::model::record::{Fields, Value};
use crate::model::sweep::Sweep;
use crate::records::{Kind, Records};

/// Records that each bring a new key would make the table grow with the square of the log.
pub const MAX_COLUMNS: usize = 4096;

type Keys = BTreeSet<Vec<u8>>;

pub fn write(out: &mut dyn Write, sweep: &Sweep, records: &mut Records) -> Result<()> {
    let (mut params, mut attributes) = (Keys::new(), Keys::new());
    records.for_each_row(sweep, |row| {
        if row.has_new_keys {
            params.extend(row.record.params.keys().cloned());
            attributes.extend(row.record.attributes.keys().cloned());
        }
        if params.len() + attributes.len() > MAX_COLUMNS {
            bail!("the records have more than the limit of {MAX_COLUMNS} different keys; use --format json");
        }
        Ok(())
    })?;

    let fixed: &[&str] = match records.kind {
        Kind::OfSamples { .. } => &["name", "sample", "timestamp"],
        Kind::Joined(_) => &["name"],
    };
    let mut header: Vec<String> = fixed.iter().map(|&name| name.to_owned()).collect();
    for (keys, prefix) in [(&params, "param_"), (&attributes, "attribute_")] {
        for key in keys {
            let name = key.to_str_lossy().into_owned();
            header.push(if header.contains(&name) { format!("{prefix}{name}") } else { name });
        }
    }

    let mut csv = CsvWriter::new(out, header)?;
    records.for_each_row(sweep, |row| {
        let name = Cell::from(&*row.record.name.to_str_lossy());
        let origin = row.sample.iter().flat_map(|load| [load.index.into(), load.timestamp.as_deref().into()]);
        let values = cells(&params, &row.record.params).chain(cells(&attributes, &row.record.attributes));
        csv.row([name].into_iter().chain(origin).chain(values))
    })?;
    csv.flush()
}

/// `keys` include those of `fields`, and both are sorted.
fn cells(keys: &Keys, fields: &Fields) -> impl Iterator<Item = Cell> {
    let mut fields = fields.iter().peekable();
    keys.iter().map(move |key| {
        fields.next_if(|(own, _)| *own == key).map_or(Cell::Missing, |(_, value)| cell(value))
    })
}

/// A parameter such as `1.50`, which a log keeps as typed, is a number here.
fn cell(value: &Value) -> Cell {
    match value {
        Value::None => Cell::Missing,
        Value::Integer(digits) => digits.parse().map_or_else(|_| digits.into(), Cell::Integer),
        Value::Float(value) => Cell::exact(*value),
        Value::Text(text) => value.decimal().map_or_else(|| Cell::from(&*text.to_str_lossy()), Cell::exact),
    }
}
