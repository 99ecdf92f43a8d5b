//! Reads what mpstat, sar and sadf print, one sample at a time, so that a file of any size, cut at
//! any byte, gives all its whole samples.

pub mod clock;
mod json;
mod text;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::io::input::Input;

use crate::model::sample::Sample;

/// mpstat has ten.
const MAX_METRICS: usize = 64;
/// JSON that starts this early is the recording, even below a table that a harness printed.
const JSON_FIRST_BYTES: usize = 16 << 10;
const ENDS_INSIDE_A_SAMPLE: &str = "the file ends inside a sample";

pub struct Reader<'a> {
    input: Input<'a>,
    layout: Layout,
}

enum Layout {
    Json(json::Samples),
    Text(Box<text::Samples>),
}

impl<'a> Reader<'a> {
    /// Tells text from JSON by content.
    pub fn new(mut input: Input<'a>) -> Result<Self> {
        let mut has_more = true;
        let layout = loop {
            if let Some(samples) = json::Samples::after_header(&mut input) {
                break Layout::Json(samples);
            }
            let start = input.buffered();
            if (!has_more || start.len() >= JSON_FIRST_BYTES) && start.contains_str(text::IDLE_COLUMN) {
                break Layout::Text(Box::default());
            }
            if !has_more {
                bail!(
                    "{}: not mpstat's or sar's CPU load, as text or JSON, or cut before its first sample",
                    input.name()
                );
            }
            has_more = input.read_more()?;
        };
        Ok(Self { input, layout })
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The next whole sample. An error means that the rest of the file is lost.
    pub fn next_sample(&mut self, warnings: &mut Warnings) -> Result<Option<Sample>> {
        match &mut self.layout {
            Layout::Json(samples) => samples.next(&mut self.input),
            Layout::Text(samples) => samples.next(&mut self.input, warnings),
        }
    }
}
