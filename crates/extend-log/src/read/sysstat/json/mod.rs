//! `{"sysstat": {"hosts": [{"number-of-cpus": 2, "date": "12/25/26", "statistics": [`
//!
//! The samples of the first host in `mpstat -o JSON` and `sadf -j` output.

mod cursor;
mod sample;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::io::input::Input;

use self::cursor::{Cursor, Stop};
use super::{ENDS_INSIDE_A_SAMPLE, MAX_METRICS, clock};
use crate::model::sample::Sample;
use crate::model::stamp::{Day, Since, Time};

const DOCUMENT_KEY: &str = "\"sysstat\"";
const ANOTHER_RECORDING: &str = "a second recording starts here";

pub struct Samples {
    host_cpus: Option<u32>,
    day: Day,
    last_time: Option<Time>,
}

impl Samples {
    /// Consumes the header, and any text above it, if all of it has been read.
    pub fn after_header(input: &mut Input<'_>) -> Option<Self> {
        let text = input.buffered();
        let document = &text[text.find(DOCUMENT_KEY)?..];
        let mut samples = value_of("statistics", document)?;
        samples.expect(b'[').ok()?;
        let header = &document[..document.len() - samples.rest.len()];
        let cpus = value_of("number-of-cpus", header).and_then(|mut value| value.number().ok());
        let date =
            value_of("date", header).and_then(|mut value| clock::date(&value.string().ok()?.to_str_lossy()));
        input.consume(text.len() - samples.rest.len());
        Some(Self {
            host_cpus: cpus.filter(|&cpus| cpus >= 1.0).map(|cpus| cpus as u32),
            day: date.map_or(Day::Unknown, |date| Day::Began { date, recording: 0 }),
            last_time: None,
        })
    }

    /// Missing only the closing brackets is no error: a killed mpstat leaves them out.
    pub fn next(&mut self, input: &mut Input<'_>) -> Result<Option<Sample>> {
        let Some(mut sample) = next_element(input)? else {
            return Ok(None);
        };
        sample.host_cpus = self.host_cpus;
        if sample.stamp.day == Day::Unknown {
            sample.stamp.day = self.day;
        }
        let before = std::mem::replace(&mut self.last_time, sample.stamp.time);
        if let (Since::Unknown, Some(before)) = (sample.stamp.since, before) {
            sample.stamp.since = Since::Time(before);
        }
        Ok(Some(sample))
    }
}

/// Stands before the value of the first `key`. The header is searched, not parsed: that of sadf 10.2.1 lacks a comma.
fn value_of<'a>(key: &str, text: &'a [u8]) -> Option<Cursor<'a>> {
    let quoted = format!("\"{key}\"");
    text.find_iter(&quoted).find_map(|at| {
        let mut cursor = Cursor { rest: &text[at + quoted.len()..] };
        cursor.expect(b':').ok().map(|()| cursor)
    })
}

fn next_element(input: &mut Input<'_>) -> Result<Option<Sample>> {
    match skip_separators(input)? {
        None => return Ok(None),
        Some(b']') => return check_single_recording(input).map(|()| None),
        Some(_) => {}
    }
    loop {
        let mut cursor = Cursor { rest: input.buffered() };
        let parsed = sample::parse(&mut cursor);
        let length = input.buffered().len() - cursor.rest.len();
        if !matches!(parsed, Err(Stop::Cut)) {
            input.consume(length);
        }
        match parsed {
            Ok(sample) => return Ok(Some(sample)),
            Err(Stop::Cut) if input.read_more()? => {}
            Err(Stop::Cut) => bail!("{}: {ENDS_INSIDE_A_SAMPLE}", input.location()),
            Err(Stop::AnotherRecording) => bail!("{}: {ANOTHER_RECORDING}", input.location()),
            Err(Stop::Damaged) => bail!("{}: the JSON is damaged here", input.location()),
            Err(Stop::TooManyColumns) => {
                bail!("{}: more than the limit of {MAX_METRICS} columns", input.location())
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

fn check_single_recording(input: &mut Input<'_>) -> Result<()> {
    while let Some(line) = input.next_line()? {
        if line.text.contains_str(DOCUMENT_KEY) {
            bail!("{}: {ANOTHER_RECORDING}", line.at);
        }
    }
    Ok(())
}
