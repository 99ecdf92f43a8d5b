//! Reads what mpstat, sar and sadf print, one sample at a time, so that a file of any size, cut at
//! any byte, gives all its whole samples.

pub mod clock;
mod foreign;
mod json;
mod text;

use anyhow::Result;
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::io::input::Input;

use crate::model::sample::Sample;

/// mpstat has ten.
const MAX_METRICS: usize = 64;
/// JSON that starts this early is the recording, even below a table that a harness printed.
const JSON_FIRST_BYTES: usize = 16 << 10;
/// Past this much other text, a recording is still found if it is text too.
const LONGEST_PREAMBLE_BYTES: usize = 8 << 20;
const ENDS_INSIDE_A_SAMPLE: &str = "the file ends inside a sample";

pub struct Reader<'a> {
    input: Input<'a>,
    layout: Layout,
    /// The start of the file, to name it by if it has no sample.
    start: Vec<u8>,
}

enum Layout {
    Json(json::Samples),
    Text(Box<text::Samples>),
}

impl<'a> Reader<'a> {
    /// Tells text from JSON by content.
    pub fn new(mut input: Input<'a>) -> Result<Self> {
        let (mut has_more, mut start) = (true, Vec::new());
        let layout = loop {
            let text = input.buffered();
            start.extend(&text[start.len()..text.len().min(JSON_FIRST_BYTES)]);
            let is_text = !has_more
                || text.len() > LONGEST_PREAMBLE_BYTES
                || (text.len() >= JSON_FIRST_BYTES && text.contains_str(text::IDLE_COLUMN));
            if let Some(samples) = json::Samples::after_header(&mut input) {
                break Layout::Json(samples);
            }
            if is_text {
                break Layout::Text(Box::default());
            }
            has_more = input.read_more()?;
        };
        Ok(Self { input, layout, start })
    }

    /// What the file is and what to give instead, if it looks like another program's.
    pub fn foreign_layout(&self) -> Option<&'static str> {
        foreign::describe(&self.start)
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The next whole sample. An error means that the rest of the file is lost.
    pub fn next_sample(&mut self, warnings: &mut Warnings) -> Result<Option<Sample>> {
        match &mut self.layout {
            Layout::Json(samples) => samples.next(&mut self.input, warnings),
            Layout::Text(samples) => samples.next(&mut self.input, warnings),
        }
    }
}
