//! Tidy CSV, row by row.

use std::io::Write;

use anyhow::Result;

use super::Cell;
use crate::number::python::with_float_text;

/// Writes one header and any number of rows.
pub struct CsvWriter<'a> {
    out: &'a mut dyn Write,
    row: CsvFields,
}

impl<'a> CsvWriter<'a> {
    pub fn new(out: &'a mut dyn Write, header: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        Self::headed(out, header.into_iter().map(|name| name.as_ref().into()))
    }

    pub fn headed(out: &'a mut dyn Write, header: impl IntoIterator<Item = Cell>) -> Result<Self> {
        let mut writer = Self { out, row: CsvFields::default() };
        writer.row(header)?;
        Ok(writer)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        self.row_with(|row| cells.into_iter().for_each(|cell| _ = row.cell(&cell)))
    }

    /// A row whose fields `fill` adds, without an allocation: for millions of rows.
    #[inline]
    pub fn row_with(&mut self, fill: impl FnOnce(&mut CsvFields)) -> Result<()> {
        self.row.clear();
        fill(&mut self.row);
        match self.row.0.pop() {
            // A blank line would be no row at all.
            _ if self.row.0.is_empty() => self.row.0.extend(b"\"\"\n"),
            _comma => self.row.0.push(b'\n'),
        }
        Ok(self.out.write_all(&self.row.0)?)
    }

    /// Lets the reader see the rows so far.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

/// Fields as CSV spells them, each with its comma. Those that many rows share can be spelt once.
#[derive(Clone, Debug, Default)]
pub struct CsvFields(Vec<u8>);

impl CsvFields {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn fields(&mut self, fields: &Self) -> &mut Self {
        self.0.extend_from_slice(&fields.0);
        self
    }

    /// Text that a spreadsheet would run as a formula gets an apostrophe before it.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        match text.as_bytes() {
            [b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r', ..] => self.guarded(text),
            bytes if bytes.iter().any(|byte| matches!(byte, b',' | b'"' | b'\r' | b'\n')) => {
                self.quoted(text)
            }
            _ => self.plain(text),
        }
    }

    /// The same, but an option such as `-O2 -march=native` stays as it is: without brackets, `|` or `!`,
    /// it can call nothing.
    #[inline]
    pub fn param(&mut self, text: &str) -> &mut Self {
        let is_inert = |byte: u8| byte.is_ascii_alphanumeric() || b" -_.=".contains(&byte);
        if text.starts_with('-') && text.bytes().all(is_inert) { self.plain(text) } else { self.text(text) }
    }

    fn guarded(&mut self, text: &str) -> &mut Self {
        self.text(&format!("'{text}"))
    }

    fn quoted(&mut self, text: &str) -> &mut Self {
        let mut builder = csv::WriterBuilder::new();
        let mut quoting = builder.buffer_capacity(text.len() + 8).from_writer(&mut self.0);
        quoting.write_record([text]).expect("writing to memory cannot fail");
        drop(quoting);
        let _newline = self.0.pop();
        self.plain("")
    }

    #[inline]
    pub fn integer(&mut self, value: u64) -> &mut Self {
        self.plain(itoa::Buffer::new().format(value))
    }

    /// With every digit; empty if it is not known.
    #[inline]
    pub fn real(&mut self, value: Option<f64>) -> &mut Self {
        match value {
            Some(value) => with_float_text(value, |text| self.plain(text)),
            None => self.plain(""),
        }
    }

    /// With `decimals` places, or with every digit.
    pub fn rounded(&mut self, value: Option<f64>, decimals: Option<usize>) -> &mut Self {
        match value.zip(decimals) {
            Some((value, decimals)) => self.plain(&format!("{value:.decimals$}")),
            None => self.real(value),
        }
    }

    /// Like [`CsvFields::real`] of a hundredth of `value`, without the search for the shortest digits.
    #[inline]
    pub fn hundredths(&mut self, value: Option<u64>) -> &mut Self {
        if let Some(value) = value {
            let digit = |value: u64| b'0' + (value % 10) as u8;
            self.0.extend(itoa::Buffer::new().format(value / 100).bytes());
            self.0.extend([b'.', digit(value / 10)]);
            self.0.extend((!value.is_multiple_of(10)).then(|| digit(value)));
        }
        self.plain("")
    }

    #[inline]
    pub fn cell(&mut self, cell: &Cell) -> &mut Self {
        match *cell {
            Cell::Text(ref text) => self.text(text),
            Cell::Param(ref text) => self.param(text),
            Cell::Integer(value) => self.plain(itoa::Buffer::new().format(value)),
            _ => self.real(cell.real()),
        }
    }

    #[inline]
    fn plain(&mut self, text: &str) -> &mut Self {
        if !text.is_empty() {
            self.0.extend_from_slice(text.as_bytes());
        }
        self.0.push(b',');
        self
    }
}
