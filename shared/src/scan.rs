//! Small steps for parsers that work on bytes.

/// `text` without its leading spaces. Padded columns make this the parsers' hottest loop,
/// so it looks at eight bytes at a time.
#[inline]
pub fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let Some((chunk, rest)) = text.split_first_chunk::<8>() {
        let others = u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return &text[others.trailing_zeros() as usize / 8..];
        }
        text = rest;
    }
    split_while(text, |byte| byte == b' ').1
}

/// The longest start of `text` whose bytes are all `wanted`, and the rest.
#[inline]
pub fn split_while(text: &[u8], wanted: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !wanted(byte)).unwrap_or(text.len()))
}

/// The leading digits of `text`, and the rest.
#[inline]
pub fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    split_while(text, |byte| byte.is_ascii_digit())
}

/// Whether `text` is one or more digits and nothing else.
#[inline]
pub fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// The value of `text`, if it is all digits and fits.
#[inline]
pub fn integer(text: &[u8]) -> Option<u64> {
    if text.is_empty() {
        return None;
    }
    text.iter().try_fold(0u64, |value, byte| {
        let digit = byte.checked_sub(b'0').filter(|&digit| digit < 10)?;
        value.checked_mul(10)?.checked_add(digit.into())
    })
}

/// A leading percentage such as `46.28` or `46,28` in millionths of a percent, and the rest.
#[inline]
pub fn percent_millionths(text: &[u8]) -> Option<(u64, &[u8])> {
    let (whole, rest) = split_digits(text);
    let [b'.' | b',', rest @ ..] = rest else {
        return None;
    };
    let (fraction, rest) = split_digits(rest);
    if whole.len() > 6 || fraction.len() > 6 {
        return None;
    }
    let scale = 10u64.pow(6 - fraction.len() as u32);
    Some((integer(whole)? * 1_000_000 + integer(fraction)? * scale, rest))
}
