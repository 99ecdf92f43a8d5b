//! Text input from a file, `-` or an `.xz` file, in bounded memory.
//!
//! Text stays bytes: a name with a stray non-UTF-8 byte is still a name.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::binary;
use crate::base::{UsageError, progress};
pub use crate::io::binary::compression;

/// The longest line, and the most that a reader may hold unconsumed.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// Most inputs are small, and touching a large buffer would cost more than reading them.
const FIRST_BUFFER_BYTES: usize = 8 << 10;
/// Larger reads save few system calls, and push the parsers' tables out of the cache.
const USUAL_BUFFER_BYTES: usize = 64 << 10;

/// Fails if more than one of `inputs` is `-`.
pub fn check_one_stdin(inputs: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<()> {
    if inputs.into_iter().filter(|input| input.as_ref() == "-").count() > 1 {
        bail!(UsageError("only one input can be standard input".to_owned()));
    }
    Ok(())
}

/// An open text input. Every error that it returns names it.
pub struct Input<'a> {
    name: String,
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    lines_read: u64,
    after_carriage_return: bool,
    /// The first bytes, kept until there are enough to tell that they are text.
    head: Vec<u8>,
}

/// A line without its ending.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a [u8],
    pub at: Location<'a>,
}

/// How a line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Newline,
    /// The last line has no newline: the file may have been cut, and the line's last value be short.
    EndOfInput,
}

/// Shows as `file:line`.
#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u64,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl<'a> Input<'a> {
    /// Opens a file, or standard input for `-`. A name that ends in `.xz` is decompressed.
    pub fn open(path: &Path) -> Result<Self> {
        if path.as_os_str() == "-" {
            return Ok(Self::new("standard input", io::stdin()));
        }
        Self::from_file(path, File::open(path))
    }

    /// Like [`Input::open`], for a file that may be absent.
    pub fn open_if_exists(path: &Path) -> Result<Option<Self>> {
        match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => Self::from_file(path, file).map(Some),
        }
    }

    /// Opens a compressed file, whatever its name.
    pub fn open_xz(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().into_owned();
        let reader = File::open(path).and_then(crate::io::xz::decoder);
        Ok(Self::new(&name, reader.with_context(|| name.clone())?))
    }

    fn from_file(path: &Path, file: io::Result<File>) -> Result<Self> {
        let name = path.to_string_lossy().into_owned();
        if name.ends_with(".xz") {
            let reader = file.and_then(crate::io::xz::decoder);
            return Ok(Self::new(&name, reader.with_context(|| name.clone())?));
        }
        Ok(Self::new(&name, file.with_context(|| name.clone())?))
    }

    /// Reads text from anywhere; `name` is for messages.
    pub fn new(name: &str, reader: impl Read + 'a) -> Self {
        // Unbuffered, the look for a byte order mark would be a system call of its own.
        let reader = BufReader::new(reader);
        let text = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build_with_buffer(reader, [0; 256])
            .expect("four bytes would do");
        Self {
            name: name.to_owned(),
            reader: Box::new(text),
            buffer: vec![0; FIRST_BUFFER_BYTES],
            start: 0,
            end: 0,
            lines_read: 0,
            after_carriage_return: false,
            head: Vec::new(),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The next line. LF, CRLF and a lone CR all end one, and the last needs no ending.
    /// An empty or binary input is an error.
    #[inline(always)]
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.next_line_and_ending()?.map(|(line, _)| line))
    }

    /// Like [`Input::next_line`], for a reader that must not take `cyc` for `cycles`, or 12 for 1234.
    #[inline(always)]
    pub fn next_line_and_ending(&mut self) -> Result<Option<(Line<'_>, Ending)>> {
        let mut searched = 0;
        let (length, ending) = loop {
            if self.after_carriage_return && self.start < self.end {
                self.after_carriage_return = false;
                self.start += usize::from(self.buffer[self.start] == b'\n');
            }
            let unread = self.buffered();
            if let Some(found) = memchr::memchr2(b'\n', b'\r', &unread[searched..]) {
                self.after_carriage_return = unread[searched + found] == b'\r';
                break (searched + found, 1);
            }
            searched = unread.len();
            if !self.read_more()? {
                if searched == 0 {
                    return Ok(None);
                }
                break (searched, 0);
            }
        };
        let text = &self.buffer[self.start..self.start + length];
        self.start += length + ending;
        self.lines_read += 1;
        let line = Line { text, at: Location { file: &self.name, line: self.lines_read } };
        Ok(Some((line, if ending == 0 { Ending::EndOfInput } else { Ending::Newline })))
    }

    /// What has been read and not yet consumed, for formats that are not made of lines.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Drops the first `bytes` of [`Input::buffered`].
    pub fn consume(&mut self, bytes: usize) {
        self.consume_lines(bytes, memchr::memchr_iter(b'\n', &self.buffered()[..bytes]).count() as u64);
    }

    /// Like [`Input::consume`], for a reader that has counted the lines.
    pub fn consume_lines(&mut self, bytes: usize, lines: u64) {
        self.lines_read += lines;
        self.start += bytes;
    }

    /// Where [`Input::buffered`] starts.
    pub fn location(&self) -> Location<'_> {
        Location { file: &self.name, line: self.lines_read + 1 }
    }

    /// Extends [`Input::buffered`]; false at the end of the input.
    pub fn read_more(&mut self) -> Result<bool> {
        self.make_room()?;
        let count = loop {
            match self.reader.read(&mut self.buffer[self.end..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result.with_context(|| self.name.clone())?,
            }
        };
        self.end += count;
        progress::count_bytes(count);
        if self.head.len() < binary::HEAD_BYTES {
            self.check_is_text(count)?;
        }
        Ok(count > 0)
    }

    fn make_room(&mut self) -> Result<()> {
        let held = self.end - self.start;
        if held > MAX_LINE_BYTES {
            bail!("{}: a line or record is longer than the limit of 16 MiB", self.location());
        }
        let size = self.buffer.len();
        // A reader starts again on what it left unconsumed, so that must stay a small part.
        let outgrown = self.end == size && (size < USUAL_BUFFER_BYTES || held > size / 8);
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, held);
        }
        if outgrown {
            self.buffer.resize((size * 4).min(MAX_LINE_BYTES + 1), 0);
        }
        Ok(())
    }

    /// Looks at the bytes as they come: the first read gives only three, and a live pipe must not be waited for.
    fn check_is_text(&mut self, fresh_bytes: usize) -> Result<()> {
        let fresh = &self.buffer[self.end - fresh_bytes..self.end];
        self.head.extend(&fresh[..fresh_bytes.min(binary::HEAD_BYTES - self.head.len())]);
        if self.head.is_empty() {
            bail!("{}: the file is empty", self.name);
        }
        match binary::describe(&self.head) {
            Some(cause_and_remedy) => bail!("{}: {cause_and_remedy}", self.name),
            None => Ok(()),
        }
    }
}
