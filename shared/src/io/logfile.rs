//! The dfatool logfile: `[::] name | param=value ... | attribute=value ...`.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};

use bstr::ByteSlice;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::base::text::excerpt;
use crate::number::python;
use crate::table::Cell;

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

/// A value after dfatool's cast.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    None,
    /// In decimal, since Python's integers have any size.
    Integer(String),
    Float(f64),
    Text(Vec<u8>),
}

impl Value {
    /// A parameter is an integer where it can be.
    pub fn param(text: &[u8]) -> Self {
        python::int_text(text).map_or_else(|| Self::uncast(text), Self::Integer)
    }

    /// An attribute is a float where it can be.
    pub fn attribute(text: &[u8]) -> Self {
        python::parse_float(text).map_or_else(|| Self::uncast(text), Self::Float)
    }

    fn uncast(text: &[u8]) -> Self {
        if text.is_empty() { Self::None } else { Self::Text(text.to_vec()) }
    }

    /// The value as a log spells it.
    pub fn spelling(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.spell(&mut text);
        text
    }

    /// One spelling for all parameters that dfatool takes for equal, such as `0.50` and `.5`, or `1.0` and `1`.
    pub fn canonical(&self) -> Vec<u8> {
        let Some(value) = self.decimal() else {
            return self.spelling();
        };
        // Adding zero drops the sign of -0.0.
        (value + 0.0).to_string().into_bytes()
    }

    /// The value, if it is a finite number however it is spelt.
    pub fn number(&self) -> Option<f64> {
        python::parse_float(&self.spelling()).filter(|value| value.is_finite())
    }

    /// The value of a parameter such as `1.50`, which a log keeps as typed and dfatool casts since 2024.
    fn decimal(&self) -> Option<f64> {
        match self {
            Self::Text(text) if text.contains(&b'.') => {
                python::parse_float(text).filter(|value| value.is_finite())
            }
            _ => None,
        }
    }

    fn spell(&self, out: &mut Vec<u8>) {
        match self {
            Self::None => out.extend(b"None"),
            Self::Integer(digits) => out.extend(digits.as_bytes()),
            Self::Float(value) => python::with_float_text(*value, |text| out.extend(text.as_bytes())),
            Self::Text(text) => out.extend(text),
        }
    }

    /// The value for a table. A parameter such as `1.50`, which a log keeps as typed, is a number here.
    pub fn cell(&self) -> Cell {
        match self {
            Self::None => Cell::Missing,
            Self::Integer(digits) => digits.parse().map_or_else(|_| digits.into(), Cell::Integer),
            Self::Float(value) => Cell::exact(*value),
            Self::Text(text) => self.decimal().map_or_else(|| Cell::from(&*text.to_str_lossy()), Cell::exact),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(digits) => RawValue::from_string(digits.clone())
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
            _ => self.cell().serialize(serializer),
        }
    }
}

/// Parameters or attributes, in the order that a log lists them.
pub type Fields = BTreeMap<Vec<u8>, Value>;

/// Casts each value of a list. Of a repeated key, the last wins.
pub fn fields(list: &[u8], cast: fn(&[u8]) -> Value) -> Result<Fields, Malformed> {
    pairs(list).map(|pair| pair.map(|(key, value)| (key.to_vec(), cast(value)))).collect()
}

/// A whole record. As JSON it is dfatool's `{name, param, attribute}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    #[serde(serialize_with = "name_as_text")]
    pub name: Vec<u8>,
    #[serde(rename = "param", serialize_with = "keys_as_text")]
    pub params: Fields,
    #[serde(rename = "attribute", serialize_with = "keys_as_text")]
    pub attributes: Fields,
}

fn name_as_text<S: Serializer>(name: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&name.to_str_lossy())
}

fn keys_as_text<S: Serializer>(fields: &Fields, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|(key, value)| (key.to_str_lossy(), value)))
}

impl Record {
    pub fn cast(text: RecordText<'_>) -> Result<Self, Malformed> {
        Ok(Self {
            name: text.name.to_vec(),
            params: fields(text.params, Value::param)?,
            attributes: fields(text.attributes, Value::attribute)?,
        })
    }

    /// Writes the record's line as dfatool does.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut line = Vec::with_capacity(USUAL_LINE_BYTES);
        line.extend([RECORD_MARK, b" ", &self.name].into_iter().flatten());
        for list in [&self.params, &self.attributes] {
            line.extend(b" | ");
            for (index, (key, value)) in list.iter().enumerate() {
                line.extend((index > 0).then_some(b' '));
                line.extend(key);
                line.push(b'=');
                value.spell(&mut line);
            }
        }
        line.push(b'\n');
        out.write_all(&line)
    }
}
