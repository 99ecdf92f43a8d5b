//! `{"sysstat": {"hosts": [{"number-of-cpus": 2, "date": "12/25/26", "statistics": [`
//!
//! The samples of `mpstat -o JSON` and `sadf -j` output. Several documents may follow each other, whole or cut.

mod cursor;
mod sample;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::io::input::{Input, Location};

use self::cursor::{Cursor, Stop};
use super::{ENDS_INSIDE_A_SAMPLE, MAX_METRICS, clock};
use crate::model::sample::Sample;
use crate::model::stamp::{Day, Since, Time};

const DOCUMENT_KEY: &str = "\"sysstat\"";
const ROW_KEY: &str = "\"cpu\"";
/// sysstat's headers take some 300 bytes.
const HEADER_BYTES: usize = 4096;

/// What a host's header says, and where its samples have got to.
pub struct Samples {
    number: u32,
    host: Option<String>,
    host_cpus: Option<u32>,
    day: Day,
    last_time: Option<Time>,
    is_at_start: bool,
}

impl Samples {
    /// Consumes the first header, and any text above it, if all of it has been read.
    pub fn after_header(input: &mut Input<'_>) -> Option<Self> {
        let text = input.buffered();
        let start = text.find(DOCUMENT_KEY)?;
        let end = start + header_end(&text[start..])?;
        let samples = Self::new(&text[start..end], 0);
        input.consume(end);
        Some(samples)
    }

    fn new(before: &[u8], number: u32) -> Self {
        let start = before.rfind(DOCUMENT_KEY);
        let header = &before[start.unwrap_or(0)..];
        let text =
            |key| value_of(key, header).and_then(|mut value| Some(value.string().ok()?.to_str_lossy()));
        let cpus = value_of("number-of-cpus", header).and_then(|mut value| value.number().ok());
        let date = text("date").and_then(|date| clock::date(&date));
        // A further entry of the list of hosts is another host, even without a name.
        let unnamed = if start.is_some() { "one without a name" } else { "another without a name" };
        Self {
            number,
            host: Some(text("nodename").map_or(unnamed.to_owned(), String::from)),
            host_cpus: cpus.filter(|&cpus| cpus >= 1.0).map(|cpus| cpus as u32),
            day: date.map_or(Day::Unknown, |date| Day::Began { date, recording: number }),
            last_time: None,
            is_at_start: true,
        }
    }

    /// Missing only the closing brackets is no error: a killed mpstat leaves them out.
    pub fn next(&mut self, input: &mut Input<'_>, warnings: &mut Warnings) -> Result<Option<Sample>> {
        while let Some(first) = skip_separators(input)? {
            let (stop, line) = match read_sample(input)? {
                Ok(sample) => return Ok(Some(self.completed(sample))),
                Err(stopped) => stopped,
            };
            let (has_next, has_skipped_rows) = self.skip_to_next_header(input)?;
            // Closing brackets, the shell's "Terminated" and the next document cost nothing. Zeros are lost data.
            let is_cut = first == b'{' && stop != Stop::AnotherRecording;
            if is_cut || has_skipped_rows || first == 0 {
                let at = Location { file: input.name(), line };
                let message =
                    format_args!("{at}: the JSON is cut or damaged, so the rest of its recording is skipped");
                warnings.add("cut or damaged files", message);
            }
            if !has_next {
                break;
            }
        }
        Ok(None)
    }

    fn completed(&mut self, mut sample: Sample) -> Sample {
        (sample.host, sample.host_cpus) = (self.host.clone(), self.host_cpus);
        sample.opens_a_document = std::mem::take(&mut self.is_at_start);
        if sample.stamp.day == Day::Unknown {
            sample.stamp.day = self.day;
        }
        let before = std::mem::replace(&mut self.last_time, sample.stamp.time);
        if let (Since::Unknown, Some(before)) = (sample.stamp.since, before) {
            sample.stamp.since = Since::Time(before);
        }
        sample
    }

    /// Returns whether there is another header, and whether rows of load stood before it.
    fn skip_to_next_header(&mut self, input: &mut Input<'_>) -> Result<(bool, bool)> {
        let mut has_skipped_rows = false;
        loop {
            let text = input.buffered();
            let (end, length) = (header_end(text), text.len());
            has_skipped_rows |= text[..end.unwrap_or(length)].contains_str(ROW_KEY);
            if let Some(end) = end {
                *self = Self::new(&text[..end], self.number.wrapping_add(1));
                input.consume(end);
                return Ok((true, has_skipped_rows));
            }
            input.consume(length.saturating_sub(HEADER_BYTES));
            if !input.read_more()? {
                input.consume(input.buffered().len());
                return Ok((false, has_skipped_rows));
            }
        }
    }
}

/// Where the first list of samples has been opened.
fn header_end(text: &[u8]) -> Option<usize> {
    values_of("statistics", text)
        .find_map(|mut list| list.expect(b'[').ok().map(|()| text.len() - list.rest.len()))
}

fn value_of<'a>(key: &str, text: &'a [u8]) -> Option<Cursor<'a>> {
    values_of(key, text).next()
}

/// Stands before each value of `key`. The header is searched, not parsed: that of sadf 10.2.1 lacks a comma.
fn values_of<'a>(key: &str, mut text: &'a [u8]) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
    let quoted = format!("\"{key}\"");
    let after_keys = std::iter::from_fn(move || {
        text = text.split_once_str(&quoted)?.1;
        Some(Cursor { rest: text })
    });
    after_keys.filter_map(|mut cursor| cursor.expect(b':').ok().map(|()| cursor))
}

/// Consumes a sample, or else nothing, and says why and in which line it stopped.
fn read_sample(input: &mut Input<'_>) -> Result<Result<Sample, (Stop, u64)>> {
    loop {
        let mut cursor = Cursor { rest: input.buffered() };
        let parsed = sample::parse(&mut cursor);
        let length = input.buffered().len() - cursor.rest.len();
        match parsed {
            Ok(sample) => {
                input.consume(length);
                return Ok(Ok(sample));
            }
            Err(Stop::Cut) if input.read_more()? => {}
            Err(Stop::Cut) => bail!("{}: {ENDS_INSIDE_A_SAMPLE}", input.location()),
            Err(Stop::TooManyColumns) => {
                bail!("{}: more than the limit of {MAX_METRICS} columns", input.location())
            }
            Err(stop) => {
                let lines = input.buffered()[..length].find_iter("\n").count() as u64;
                return Ok(Err((stop, input.location().line + lines)));
            }
        }
    }
}

/// Skips whitespace and commas, and returns the byte after them.
fn skip_separators(input: &mut Input<'_>) -> Result<Option<u8>> {
    loop {
        let unread = input.buffered();
        let found = unread.iter().position(|&byte| !byte.is_ascii_whitespace() && byte != b',');
        let next = found.map(|at| unread[at]);
        input.consume(found.unwrap_or(unread.len()));
        if next.is_some() || !input.read_more()? {
            return Ok(next);
        }
    }
}
