//! `{"results": [{"command": "./bench", ...}]}`
//!
//! Tells a file that is one JSON object from perf's lines, among which a workload may print such an object.

use std::io::Cursor;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use serde::de::IgnoredAny;
use shared::base::Warnings;
use shared::io::input::Input;

use super::{Reader, hyperfine, measured};
use crate::model::benchmark::Benchmark;
use crate::model::event::Vocabulary;
use crate::model::measurement::Measurement;

const MAX_BYTES: usize = 256 << 20;
/// A document's first key ends within this many bytes.
const HEAD_BYTES: usize = 256;

pub enum Contents<'a> {
    Lines(Input<'a>),
    Hyperfine(Vec<Benchmark>),
    Results(Box<Measurement>),
}

#[derive(Clone, Copy)]
pub enum Kind {
    Hyperfine,
    /// Our own JSON of measured commands.
    Results,
}

/// Returns the kind of document that the input begins like, and consumes nothing.
pub fn kind(input: &mut Input<'_>) -> Result<Option<Kind>> {
    loop {
        let key = match input.buffered().trim_ascii_start() {
            [] => None,
            [b'{', rest @ ..] => rest.splitn_str(3, "\"").collect::<Vec<_>>().get(1..3).map(|parts| parts[0]),
            _ => return Ok(None),
        };
        match key {
            // `metadata` comes first where the keys were sorted.
            Some(b"results" | b"schema_version" | b"metadata") => return Ok(Some(Kind::Hyperfine)),
            Some(
                b"format_version" | b"measurement" | b"runs" | b"rows" | b"summary" | b"geomeans" | b"gate"
                | b"warnings",
            ) => return Ok(Some(Kind::Results)),
            Some(_) => return Ok(None),
            None => {}
        }
        if input.buffered().len() >= HEAD_BYTES || !input.read_more()? {
            return Ok(None);
        }
    }
}

pub fn open(mut input: Input<'_>) -> Result<Contents<'_>> {
    let Some(kind) = kind(&mut input)? else { return Ok(Contents::Lines(input)) };
    let (name, text) = (input.name().to_owned(), read_to_end(input)?);
    if let Err(error) = serde_json::from_slice::<IgnoredAny>(&text) {
        // Our own results quote perf's rows, so a cut file would pass for them.
        if !text.contains_str("\"format_version\"") && has_perfs_rows(&text) {
            return Ok(Contents::Lines(Input::new(&name, Cursor::new(text))));
        } else if error.is_eof() || !text.trim_ascii_end().ends_with(b"}") {
            bail!("{name}: the JSON is cut short, or other text follows it: {error}");
        }
        bail!("{name}: the file is not one JSON object: {error}");
    }
    match kind {
        Kind::Hyperfine => hyperfine::read(&text).map(Contents::Hyperfine).context(name),
        Kind::Results => measured::read(&text).map(|read| Contents::Results(read.into())).context(name),
    }
}

fn has_perfs_rows(text: &[u8]) -> bool {
    let vocabulary = Vocabulary::new(Vec::new());
    Reader::saved(Input::new("", text), &vocabulary, true).next_interval(&mut Warnings::default()).is_ok()
}

fn read_to_end(mut input: Input<'_>) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        text.extend_from_slice(input.buffered());
        input.consume(input.buffered().len());
        if text.len() > MAX_BYTES {
            bail!("{}: a JSON file is limited to {} MiB", input.name(), MAX_BYTES >> 20);
        } else if !input.read_more()? {
            return Ok(text);
        }
    }
}
