//! Tells perf's lines from the workload's, and which layout they are in.

use bstr::ByteSlice;

use super::frame::{self, Frame};
use super::reading::{Reading, Trust};
use super::{csv, json, text};

pub enum Item<'a> {
    Row(Reading<'a>),
    Frame(Frame<'a>),
}

#[derive(Default)]
pub struct Parser {
    /// Between `Performance counter stats for` and the seconds.
    pub in_block: bool,
    /// Of the last `-x` row.
    pub separator: Vec<u8>,
}

impl Item<'_> {
    pub fn is_certain(&self) -> bool {
        !matches!(self, Self::Row(Reading { trust: Trust::Doubtful, .. }))
    }
}

impl Parser {
    /// A row of text, as long as that is the likeliest layout.
    #[inline(always)]
    pub fn text_row<'a>(&self, line: &'a [u8]) -> Option<Reading<'a>> {
        self.separator.is_empty().then(|| text::parse(line, self.in_block))?
    }

    /// `object` holds the text of a JSON row.
    pub fn item<'a>(&mut self, line: &'a [u8], object: &'a mut Option<json::Object>) -> Option<Item<'a>> {
        if line.trim_ascii_start().starts_with(b"{") {
            *object = json::Object::parse(line);
        }
        let row = (object.as_ref().and_then(|object| object.reading(line)))
            .or_else(|| csv::parse_with(line, &self.separator))
            .or_else(|| text::parse(line, self.in_block));
        row.map(Item::Row)
            .or_else(|| frame::parse(line).map(Item::Frame))
            .or_else(|| csv::parse(line, &mut self.separator).map(Item::Row))
    }

    /// Returns the event of a line that is no row but was meant to be one. The name is empty if it is lost too.
    pub fn damaged_event<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        json::damaged_event(line)
            .or_else(|| csv::damaged_event(line, &self.separator))
            .or_else(|| text::damaged_event(line, self.in_block))
    }
}

/// Output that lacks its newline runs into the row that perf prints next. This is where the row clearly starts.
pub fn start_of_glued_row(line: &[u8]) -> Option<usize> {
    line.rfind("{\"").or_else(|| text::padded_timestamp(line)).filter(|&start| start > 0)
}

/// perf 3.14 ends the units that it reads from sysfs with a newline, so the row goes on in the next line.
pub fn ends_in_unit(line: &[u8]) -> bool {
    let count = line.strip_suffix(b"Joules").or_else(|| line.strip_suffix(b"MiB"));
    matches!(count, Some([.., b'0'..=b'9' | b'>', _]))
}
