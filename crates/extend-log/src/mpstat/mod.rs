//! Reads `mpstat -o JSON` and `sadf -j` output one sample at a time, so that a file of any
//! size, cut at any byte, gives all its whole samples.

mod cursor;
mod sample;

use anyhow::{Result, anyhow, bail};
use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::IgnoredAny;
use shared::input::Input;
use shared::text::excerpt;

use self::cursor::{Cursor, Stop};
use self::sample::MAX_METRICS;
pub use self::sample::Sample;

/// What closes the list of samples and everything around it.
const CLOSING: &[u8] = b"]}]}}";
const ANOTHER_RECORDING: &str = "a second recording starts here";

#[derive(Deserialize)]
struct Document {
    sysstat: Sysstat,
}

#[derive(Deserialize)]
struct Sysstat {
    hosts: Vec<Host>,
}

#[derive(Deserialize)]
struct Host {
    #[serde(rename = "number-of-cpus")]
    cpus: Option<u32>,
    #[serde(rename = "statistics")]
    _samples: IgnoredAny,
}

/// The samples of a file's first host.
pub struct Reader<'a> {
    input: Input<'a>,
    /// How many CPUs the host has, if the file says.
    pub cpus: Option<u32>,
}

impl<'a> Reader<'a> {
    /// Reads up to the first sample.
    pub fn new(mut input: Input<'a>) -> Result<Self> {
        let header = loop {
            if let Some(header) = find_header(input.buffered()) {
                break header;
            }
            if !input.read_more()? {
                bail!(
                    "{}: not mpstat's JSON, or cut before its first sample; record with -o JSON",
                    input.name()
                );
            }
        };
        let closed = [&input.buffered()[header.clone()], CLOSING].concat();
        let document: Document = serde_json::from_str(&closed.to_str_lossy()).map_err(|error| {
            anyhow!("{}: not mpstat's JSON: {}", input.name(), excerpt(error.to_string()))
        })?;
        input.consume(header.end);
        Ok(Self { input, cpus: document.sysstat.hosts.first().and_then(|host| host.cpus) })
    }

    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The next whole sample. An error means that the rest of the file is lost;
    /// missing only the closing brackets is none.
    pub fn next_sample(&mut self) -> Result<Option<Sample>> {
        match self.skip(|byte| byte == b',')? {
            None => return Ok(None),
            Some(b']') => return self.check_single_recording().map(|()| None),
            Some(_) => {}
        }
        loop {
            let mut cursor = Cursor { rest: self.input.buffered() };
            let parsed = Sample::parse(&mut cursor);
            let length = self.input.buffered().len() - cursor.rest.len();
            if !matches!(parsed, Err(Stop::Cut)) {
                self.input.consume(length);
            }
            match parsed {
                Ok(sample) => return Ok(Some(sample)),
                Err(Stop::Cut) if self.input.read_more()? => {}
                Err(Stop::Cut) => bail!("{}: the file ends inside a sample", self.input.location()),
                Err(Stop::AnotherRecording) => bail!("{}: {ANOTHER_RECORDING}", self.input.location()),
                Err(Stop::Damaged) => bail!("{}: the JSON is damaged here", self.input.location()),
                Err(Stop::TooManyColumns) => {
                    bail!("{}: more than the limit of {MAX_METRICS} columns", self.input.location())
                }
            }
        }
    }

    /// Skips whitespace and the bytes that are `ignored`, and returns the byte after them.
    fn skip(&mut self, ignored: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        loop {
            let unread = self.input.buffered();
            let found = unread.iter().position(|&byte| !byte.is_ascii_whitespace() && !ignored(byte));
            let next = found.map(|at| unread[at]);
            self.input.consume(found.unwrap_or(unread.len()));
            if next.is_some() || !self.input.read_more()? {
                return Ok(next);
            }
        }
    }

    fn check_single_recording(&mut self) -> Result<()> {
        while let Some(line) = self.input.next_line()? {
            if line.text.contains_str("\"sysstat\"") {
                bail!("{}: {ANOTHER_RECORDING}", line.at);
            }
        }
        Ok(())
    }
}

/// From the document's first brace to the bracket that opens the samples. Text above it is ignored.
fn find_header(text: &[u8]) -> Option<std::ops::Range<usize>> {
    let name = text.find("\"sysstat\"")?;
    let list = name + text[name..].find("\"statistics\"")?;
    Some(text[..name].rfind_byte(b'{')?..list + text[list..].find_byte(b'[')? + 1)
}
