//! The one JSON object that a tool prints.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;

use crate::base::Warnings;

/// Writes an object piece by piece, with a list element on each line, so that no list has to be in memory.
pub struct Object<'a> {
    out: &'a mut dyn Write,
}

impl<'a> Object<'a> {
    pub fn begin(out: &'a mut dyn Write) -> Result<Self> {
        out.write_all(b"{\n")?;
        Ok(Self { out })
    }

    pub fn field(&mut self, key: &str, value: impl Serialize) -> Result<()> {
        Ok(writeln!(self.out, "  \"{key}\": {},", serde_json::to_string(&value)?)?)
    }

    pub fn list(&mut self, key: &str, items: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        self.list_with(key, |list| items.into_iter().try_for_each(|item| list.push(item)))
    }

    /// A list whose elements `fill` pushes as it comes by them.
    pub fn list_with(&mut self, key: &str, fill: impl FnOnce(&mut List<'_>) -> Result<()>) -> Result<()> {
        let mut list = List::begin(self.out, key)?;
        fill(&mut list)?;
        list.close().map(drop)
    }

    /// The same for a caller that is handed its elements. [`List::close`] gives the object back.
    pub fn into_list(self, key: &str) -> Result<List<'a>> {
        List::begin(self.out, key)
    }

    /// Ends the object with its `warnings` list.
    pub fn finish(self, warnings: &Warnings) -> Result<()> {
        let mut list = self.into_list("warnings")?;
        warnings.messages().iter().try_for_each(|text| list.push(text))?;
        list.end("\n}\n")
    }
}

/// A list that is being written.
pub struct List<'a> {
    out: &'a mut dyn Write,
    is_empty: bool,
    /// Kept for the next one: writing each token to `out` would be a dynamic call.
    element: Vec<u8>,
}

impl<'a> List<'a> {
    fn begin(out: &'a mut dyn Write, key: &str) -> Result<Self> {
        write!(out, "  \"{key}\": [")?;
        Ok(Self { out, is_empty: true, element: Vec::new() })
    }

    pub fn close(mut self) -> Result<Object<'a>> {
        self.end(",\n")?;
        Ok(Object { out: self.out })
    }

    fn end(&mut self, after: &str) -> Result<()> {
        Ok(write!(self.out, "{}]{after}", if self.is_empty { "" } else { "\n  " })?)
    }

    pub fn push(&mut self, item: impl Serialize) -> Result<()> {
        self.element.clear();
        self.element.extend(if std::mem::take(&mut self.is_empty) { "\n    " } else { ",\n    " }.as_bytes());
        serde_json::to_writer(&mut self.element, &item)?;
        Ok(self.out.write_all(&self.element)?)
    }

    /// Lets the reader see what has been pushed.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}
