//! Walks JSON text that may stop at any byte.
//!
//! serde_json takes three times as long over the millions of small numbers, calls some cut ones
//! invalid, and refuses the decimal commas and missing punctuation of some sysstat releases.

use std::borrow::Cow;

use shared::base::scan::{is_digits, split_while, without_start};

/// sadf nests five deep.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// More text may complete it.
    Cut,
    Damaged,
    TooManyColumns,
    AnotherRecording,
}

pub type Step<T = ()> = Result<T, Stop>;

pub struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    /// The next byte that is no whitespace.
    #[inline(always)]
    pub fn peek(&mut self) -> Step<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().copied().ok_or(Stop::Cut)
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> Step<bool> {
        let is_next = self.peek()? == byte;
        self.rest = &self.rest[usize::from(is_next)..];
        Ok(is_next)
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Step {
        if self.eat(byte)? { Ok(()) } else { Err(Stop::Damaged) }
    }

    /// Calls `element` at the start of each element of a list.
    #[inline(always)]
    pub fn list(&mut self, element: impl FnMut(&mut Self) -> Step) -> Step {
        self.sequence(b'[', b']', element)
    }

    /// Calls `member` with each key of an object, at the start of its value.
    #[inline(always)]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, &'a [u8]) -> Step) -> Step {
        self.sequence(b'{', b'}', |cursor| {
            let key = cursor.key()?;
            member(cursor, key)
        })
    }

    /// Like [`Cursor::object`], but takes what sadf 11.1 to 11.3 write around `"fchosts"`: no comma
    /// before it, and one closing brace too few after it.
    pub fn loose_object(&mut self, mut member: impl FnMut(&mut Self, &'a [u8]) -> Step) -> Step {
        self.expect(b'{')?;
        let mut is_after_member = false;
        while !self.eat(b'}')? {
            if is_after_member && matches!(self.peek()?, b'{' | b']') {
                break;
            }
            let key = self.key()?;
            member(self, key)?;
            self.eat(b',')?;
            is_after_member = true;
        }
        Ok(())
    }

    /// The next document may begin wherever mpstat was killed.
    #[inline(always)]
    fn key(&mut self) -> Step<&'a [u8]> {
        let key = self.string()?;
        self.expect(b':')?;
        if key == b"sysstat" { Err(Stop::AnotherRecording) } else { Ok(key) }
    }

    #[inline(always)]
    fn sequence(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Step) -> Step {
        self.expect(open)?;
        if self.eat(close)? {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',')? {
                return self.expect(close);
            }
        }
    }

    /// A string as it stands between its quotes. sysstat escapes nothing that is used here.
    #[inline(always)]
    pub fn string(&mut self) -> Step<&'a [u8]> {
        self.expect(b'"')?;
        let mut end = 0;
        loop {
            match *self.rest.get(end).ok_or(Stop::Cut)? {
                b'"' => break,
                b'\\' => end += 2,
                b'\n' => return Err(Stop::Damaged),
                _ => end += 1,
            }
        }
        let text = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        Ok(text)
    }

    /// NaN for `nan`, `inf` and `null`.
    #[inline(always)]
    pub fn number(&mut self) -> Step<f64> {
        let Some((hundredths, length)) = self.rest.first_chunk().and_then(hundredths) else {
            return self.any_number();
        };
        self.rest = &self.rest[length..];
        // One division of two exact values rounds as parsing the text would.
        Ok(f64::from(hundredths) / 100.0)
    }

    /// Skips `text` if it comes next, to the letter.
    #[inline(always)]
    pub fn skip_exactly(&mut self, text: &[u8]) -> bool {
        without_start(self.rest, text).map(|rest| self.rest = rest).is_some()
    }

    #[inline(never)]
    fn any_number(&mut self) -> Step<f64> {
        self.peek()?;
        let mut text = Cow::Borrowed(self.word()?);
        if let [b',', decimals @ ..] = self.rest
            && decimals.first().is_some_and(u8::is_ascii_digit)
            && is_digits(&text)
        {
            self.rest = decimals;
            text = [&text, &b"."[..], self.word()?].concat().into();
        }
        match str::from_utf8(&text).ok().and_then(|text| text.parse::<f64>().ok()) {
            Some(number) if number.is_finite() => Ok(number),
            None if *text != *b"null" => Err(Stop::Damaged),
            _ => Ok(f64::NAN),
        }
    }

    fn word(&mut self) -> Step<&'a [u8]> {
        let (word, rest) =
            split_while(self.rest, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        self.rest = rest;
        if rest.is_empty() { Err(Stop::Cut) } else { Ok(word) }
    }

    pub fn skip_value(&mut self) -> Step {
        self.skip_nested(0)
    }

    fn skip_nested(&mut self, depth: usize) -> Step {
        match self.peek()? {
            _ if depth == MAX_DEPTH => Err(Stop::Damaged),
            b'{' => self.loose_object(|cursor, _| cursor.skip_nested(depth + 1)),
            b'[' => self.list(|cursor| cursor.skip_nested(depth + 1)),
            b'"' => self.string().map(drop),
            b'a'..=b'z' => self.word().map(drop),
            _ => self.number().map(drop),
        }
    }
}

/// A percentage as sysstat prints it by default, such as `12.34`, in hundredths, and its length.
#[inline(always)]
fn hundredths(text: &[u8; 7]) -> Option<(u32, usize)> {
    let digit = |at: usize| char::from(text[at]).to_digit(10);
    let (mut whole, mut point) = (digit(0)?, 1);
    while point < 3
        && let Some(next) = digit(point)
    {
        (whole, point) = (whole * 10 + next, point + 1);
    }
    let value = whole * 100 + digit(point + 1)? * 10 + digit(point + 2)?;
    matches!((text[point], text[point + 3]), (b'.' | b',', b',' | b'}')).then_some((value, point + 3))
}
