//! Numbers as Python 3.11 reads them, on which dfatool's casts depend.

use std::borrow::Cow;

use bstr::ByteSlice;
use shared::base::scan::is_digits;

/// Python refuses to convert a longer integer.
const MAX_INT_DIGITS: usize = 4300;

/// The zero of each run of ten decimal digits in Unicode 14.
const ZEROS: &[u32] = &[
    0x30, 0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50,
    0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90, 0x1b50, 0x1bb0, 0x1c40,
    0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0, 0xff10, 0x104a0, 0x10d30, 0x11066,
    0x110f0, 0x11136, 0x111d0, 0x112f0, 0x11450, 0x114d0, 0x11650, 0x116c0, 0x11730, 0x118e0, 0x11950,
    0x11c50, 0x11d50, 0x11da0, 0x16a60, 0x16ac0, 0x16b50, 0x1d7ce, 0x1d7d8, 0x1d7e2, 0x1d7ec, 0x1d7f6,
    0x1e140, 0x1e2f0, 0x1e950, 0x1fbf0,
];

/// `str(int(text))`, if Python takes `text` for an integer.
pub fn int_text(text: &[u8]) -> Option<String> {
    let plain = plain_digits(text)?;
    let digits = plain.strip_prefix(['+', '-']).unwrap_or(&plain);
    if !is_digits(digits.as_bytes()) || digits.len() > MAX_INT_DIGITS {
        return None;
    }
    Some(match digits.trim_start_matches('0') {
        "" => "0".to_owned(),
        digits if plain.starts_with('-') => format!("-{digits}"),
        digits => digits.to_owned(),
    })
}

/// `float(text)`, if Python takes `text` for a number.
pub fn parse_float(text: &[u8]) -> Option<f64> {
    plain_digits(text)?.parse().ok()
}

/// Turns every script's digits into ASCII and drops the underscores between them.
fn plain_digits(text: &[u8]) -> Option<Cow<'_, str>> {
    let text = text.to_str().ok()?;
    if text.bytes().all(|byte| byte.is_ascii() && byte != b'_') {
        return Some(Cow::Borrowed(text));
    }
    let to_ascii = |c: char| {
        let mut zeros = ZEROS.iter().take_while(|&&zero| zero <= c.into());
        let zero = zeros.find(|&&zero| (zero..zero + 10).contains(&c.into()));
        zero.and_then(|zero| char::from_digit(u32::from(c) - zero, 10)).unwrap_or(c)
    };
    let text: String = text.chars().map(to_ascii).collect();
    let is_digit = |c: char| c.is_ascii_digit();
    let between_digits = |(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    text.match_indices('_').all(between_digits).then(|| text.replace('_', "").into())
}
