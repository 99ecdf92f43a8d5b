//! The dfatool logfile: `[::] name | param=value ... | attribute=value ...`.

use std::fmt;
use std::io::{self, Write};

use bstr::ByteSlice;

use crate::base::text::excerpt;

/// What starts a record, anywhere in a line.
pub const RECORD_MARK: &[u8] = b"[::]";
/// What starts a line for the start of a traced run, for one of its kernels, and for its end.
const TRACE_MARKS: [&[u8]; 3] = [b"[>>]", b"[--]", b"[<<]"];
const USUAL_LINE_BYTES: usize = 1024;

/// Whether this is a line such as `[>>] name | param=value`, which dfatool reads in trace mode.
pub fn is_trace_line(line: &[u8]) -> bool {
    TRACE_MARKS.iter().any(|mark| line.starts_with(mark)) && line.contains(&b'|')
}

/// A record's three parts, as they stand in the line.
#[derive(Clone, Copy, Debug)]
pub struct RecordText<'a> {
    pub name: &'a [u8],
    pub params: &'a [u8],
    pub attributes: &'a [u8],
}

/// Why a line that starts a record is none.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed(String);

impl Malformed {
    #[cold]
    fn word(word: &[u8]) -> Self {
        Self(format!("'{}' is not key=value", excerpt(word)))
    }
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Malformed {}

impl<'a> RecordText<'a> {
    /// The record in `line`, or `None` for a line of other text.
    /// Its lists are checked when [`pairs`] walks them.
    #[inline]
    pub fn find(line: &'a [u8]) -> Result<Option<Self>, Malformed> {
        let mut brackets = memchr::memchr_iter(b'[', line);
        let Some(rest) = brackets.find_map(|at| line[at..].strip_prefix(RECORD_MARK)) else {
            return Ok(None);
        };
        let mut bars = memchr::memchr_iter(b'|', rest);
        let (Some(first), Some(second)) = (bars.next(), bars.next()) else {
            return Err(Malformed("the record lacks its second '|'".to_owned()));
        };
        Ok(Some(Self {
            name: rest[..first].trim_with(|c| c == ' '),
            params: &rest[first + 1..second],
            attributes: &rest[second + 1..],
        }))
    }
}

/// A key and its value, as typed.
pub type Pair<'a> = (&'a [u8], &'a [u8]);

/// The `key=value` words of a list.
#[inline]
pub fn pairs(mut list: &[u8]) -> impl Iterator<Item = Result<Pair<'_>, Malformed>> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while let width @ 1.. = space_width(list) {
                list = &list[width..];
            }
            let (mut end, mut signs, mut sign_at) = (0, 0, 0);
            loop {
                end += ordinary_bytes(&list[end..]);
                if end == list.len() || space_width(&list[end..]) > 0 {
                    break;
                }
                if list[end] == b'=' {
                    (signs, sign_at) = (signs + 1, end);
                }
                end += 1;
            }
            let word;
            (word, list) = list.split_at(end);
            match signs {
                1 => Some(Ok((&word[..sign_at], &word[sign_at + 1..]))),
                _ if word.is_empty() => None,
                _ => Some(Err(Malformed::word(word))),
            }
        },
    )
}

/// How many leading bytes are neither `=` nor possibly whitespace.
#[inline]
fn ordinary_bytes(text: &[u8]) -> usize {
    crate::base::scan::split_while(text, |byte| byte != b'=' && (b'!'..=0x7f).contains(&byte)).0.len()
}

/// The length of a leading character that Python's `str.split` splits at, or 0.
#[inline]
fn space_width(text: &[u8]) -> usize {
    match text.first() {
        Some(b'\t'..=b'\r' | 0x1c..=b' ') => 1,
        Some(0x80..) => match bstr::decode_utf8(text) {
            (Some(c), width) if c.is_whitespace() => width,
            _ => 0,
        },
        _ => 0,
    }
}

/// Writes a record's line as dfatool does. `spell` appends a value's text.
pub fn write_record<'a, Value: 'a>(
    out: &mut dyn Write,
    name: &[u8],
    params_and_attributes: [impl IntoIterator<Item = (&'a Vec<u8>, &'a Value)>; 2],
    spell: impl Fn(&Value, &mut Vec<u8>),
) -> io::Result<()> {
    let mut line = Vec::with_capacity(USUAL_LINE_BYTES);
    line.extend([RECORD_MARK, b" ", name].into_iter().flatten());
    for list in params_and_attributes {
        line.extend(b" | ");
        for (index, (key, value)) in list.into_iter().enumerate() {
            line.extend((index > 0).then_some(b' '));
            line.extend(key);
            line.push(b'=');
            spell(value, &mut line);
        }
    }
    line.push(b'\n');
    out.write_all(&line)
}
