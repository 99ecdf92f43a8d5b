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
        self.write_list(key, fill)?;
        Ok(self.out.write_all(b",\n")?)
    }

    /// Ends the object with its `warnings` list.
    pub fn finish(mut self, warnings: &Warnings) -> Result<()> {
        let messages = warnings.messages();
        self.write_list("warnings", |list| messages.iter().try_for_each(|text| list.push(text)))?;
        Ok(self.out.write_all(b"\n}\n")?)
    }

    fn write_list(&mut self, key: &str, fill: impl FnOnce(&mut List<'_>) -> Result<()>) -> Result<()> {
        write!(self.out, "  \"{key}\": [")?;
        let mut list = List { out: self.out, is_empty: true, element: Vec::new() };
        fill(&mut list)?;
        let end = if list.is_empty { "]" } else { "\n  ]" };
        Ok(self.out.write_all(end.as_bytes())?)
    }
}

/// A list that is being written.
pub struct List<'a> {
    out: &'a mut dyn Write,
    is_empty: bool,
    /// Kept for the next one: writing each token to `out` would be a dynamic call.
    element: Vec<u8>,
}

impl List<'_> {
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
