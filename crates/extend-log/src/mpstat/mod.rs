//! Reads `mpstat -o JSON` and `sadf -j` output one sample at a time, so that a file of any
//! size, cut at any byte, gives all its whole samples.

mod sample;

use anyhow::{Result, anyhow, bail};
use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::IgnoredAny;
use shared::input::Input;
use shared::json::mend_decimal_commas;

pub use self::sample::{CpuTable, Sample};

/// What closes the list of samples and everything around it.
const CLOSING: &[u8] = b"]}]}}";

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
        let document: Document = serde_json::from_str(&closed.to_str_lossy())
            .map_err(|error| anyhow!("{}: not mpstat's JSON: {}", input.name(), cause(&error)))?;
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
            let mut parsed = parse(self.input.buffered());
            if parsed.as_ref().is_err_and(|error| !error.is_eof()) {
                parsed = parse_mended(self.input.buffered());
            }
            match parsed {
                Ok((sample, length)) => {
                    self.input.consume(length);
                    return Ok(Some(sample));
                }
                Err(error) if !error.is_eof() => {
                    let mut at = self.input.location();
                    at.line += error.line().saturating_sub(1) as u64;
                    bail!("{at}: damaged JSON ({})", cause(&error));
                }
                Err(_) if self.input.read_more()? => {}
                Err(_) => bail!("{}: the file ends inside a sample", self.input.location()),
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
                bail!("{}: a second recording starts here", line.at);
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

/// The sample at the start of `text`, and its length.
fn parse(text: &[u8]) -> serde_json::Result<(Sample, usize)> {
    // serde_json calls some cut numbers invalid, where it should ask for more.
    let cut_number = text.iter().rev().take_while(|byte| b"0123456789.,+-eE".contains(byte)).count();
    let mut samples = serde_json::Deserializer::from_slice(&text[..text.len() - cut_number]).into_iter();
    let sample = samples.next().unwrap_or_else(|| serde_json::from_slice(b""))?;
    Ok((sample, samples.byte_offset()))
}

/// sysstat 11.5.1 wrote decimal commas. Only as much is mended as the sample turns out to need.
fn parse_mended(text: &[u8]) -> serde_json::Result<(Sample, usize)> {
    let mut length = 1024;
    loop {
        let mut mended = text[..length.min(text.len())].to_vec();
        mend_decimal_commas(&mut mended);
        match parse(&mended) {
            Err(error) if error.is_eof() && length < text.len() => length *= 4,
            result => return result,
        }
    }
}

/// serde_json's message without its position, which counts from the start of the piece it was given.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    shared::text::excerpt(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause))
}
