//! Tidy CSV, row by row.

use std::io::Write;

use anyhow::Result;

use super::Cell;
use crate::python::with_float_text;

/// Writes one header and any number of rows.
pub struct CsvWriter<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
}

impl<'a> CsvWriter<'a> {
    pub fn new(out: &'a mut dyn Write, header: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(header.into_iter().map(|name| inert(name.as_ref().to_owned())))?;
        Ok(Self { writer })
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        for cell in cells {
            match cell {
                Cell::Text(text) => self.writer.write_field(inert(text)),
                Cell::Integer(value) => self.writer.write_field(value.to_string()),
                Cell::Real { value, .. } | Cell::Change { value, .. } => {
                    with_float_text(value, |text| self.writer.write_field(text))
                }
                Cell::Missing | Cell::Blank => self.writer.write_field(""),
            }?;
        }
        Ok(self.writer.write_record(None::<&str>)?)
    }

    /// Must follow the last row: a write error would otherwise go unseen.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(text: String) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text }
}
