//! Small steps for parsers that work on bytes.
//!
//! Rows are short and mostly padding, so these are the hottest loops of all. Where it pays they
//! take eight bytes at a time as one integer, which beats a call of `memchr` at such lengths.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const SPACES: u64 = ONES * b' ' as u64;
const TOP_BITS: u64 = ONES << 7;

/// `text` without its leading spaces.
#[inline(always)]
pub fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let Some((chunk, rest)) = text.split_first_chunk::<8>() {
        let others = u64::from_le_bytes(*chunk) ^ SPACES;
        if others != 0 {
            return &text[others.trailing_zeros() as usize / 8..];
        }
        text = rest;
    }
    split_while(text, |byte| byte == b' ').1
}

/// `text` without its trailing spaces.
#[inline(always)]
pub fn drop_trailing_spaces(mut text: &[u8]) -> &[u8] {
    while let Some((rest, chunk)) = text.split_last_chunk::<8>() {
        let others = u64::from_le_bytes(*chunk) ^ SPACES;
        if others != 0 {
            return &text[..text.len() - others.leading_zeros() as usize / 8];
        }
        text = rest;
    }
    while let [rest @ .., b' '] = text {
        text = rest;
    }
    text
}

/// What stands before the first space or control character, and the rest.
#[inline(always)]
pub fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    split_below(b' ' + 1, text)
}

/// What stands before the first control character, such as a line's end, and the rest.
#[inline(always)]
pub fn split_at_control(text: &[u8]) -> (&[u8], &[u8]) {
    split_below(b' ', text)
}

#[inline(always)]
fn split_below(least: u8, text: &[u8]) -> (&[u8], &[u8]) {
    let (chunks, tail) = text.as_chunks::<8>();
    for (index, chunk) in chunks.iter().enumerate() {
        let bytes = u64::from_le_bytes(*chunk);
        let blanks = bytes.wrapping_sub(ONES * u64::from(least)) & !bytes & TOP_BITS;
        if blanks != 0 {
            return text.split_at(index * 8 + blanks.trailing_zeros() as usize / 8);
        }
    }
    text.split_at(chunks.len() * 8 + split_while(tail, |byte| byte >= least).0.len())
}

/// The longest start of `text` whose bytes are all `wanted`, and the rest.
#[inline(always)]
pub fn split_while(text: &[u8], wanted: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !wanted(byte)).unwrap_or(text.len()))
}

/// The leading digits of `text`, and the rest.
#[inline(always)]
pub fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    split_while(text, |byte| byte.is_ascii_digit())
}

/// Whether `text` is one or more digits and nothing else.
#[inline]
pub fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// The value of the leading digits, and the rest. `None` without digits, or if they do not fit.
#[inline(always)]
pub fn leading_integer(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut value, mut rest) = eight_digits(text).unwrap_or((0, text));
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (value, rest) = (value.wrapping_mul(10).wrapping_add((digit - b'0').into()), after);
    }
    match text.len() - rest.len() {
        0 => None,
        1..20 => Some((value, rest)),
        digits => Some((long_integer(&text[..digits])?, rest)),
    }
}

/// The value of the first eight bytes if all are digits, and the rest.
#[inline(always)]
fn eight_digits(text: &[u8]) -> Option<(u64, &[u8])> {
    let (chunk, rest) = text.split_first_chunk::<8>()?;
    let digits = u64::from_le_bytes(*chunk) ^ (ONES * u64::from(b'0'));
    if (digits | digits.wrapping_add(ONES * 6)) & (ONES * 0xf0) != 0 {
        return None;
    }
    // Each step joins neighbours: to four numbers of two digits, to two of four, and to one.
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours & 0xffff) * 10_000 + (fours >> 32), rest))
}

#[cold]
fn long_integer(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

/// The value of `text`, if it is all digits and fits.
#[inline(always)]
pub fn integer(text: &[u8]) -> Option<u64> {
    leading_integer(text).and_then(|(value, rest)| rest.is_empty().then_some(value))
}

/// `a == b`. Up to 64 bytes it compares two overlapping words, which beats a call of `memcmp`.
#[inline(always)]
pub fn same(a: &[u8], b: &[u8]) -> bool {
    fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk::<N>()) & (a.last_chunk::<N>() == b.last_chunk::<N>())
    }
    a.len() == b.len()
        && match a.len() {
            8..=16 => same_ends::<8>(a, b),
            17..=32 => same_ends::<16>(a, b),
            33..=64 => same_ends::<32>(a, b),
            _ => a == b,
        }
}

/// `text.strip_prefix(start)`, by way of [`same`].
#[inline(always)]
pub fn without_start<'a>(text: &'a [u8], start: &[u8]) -> Option<&'a [u8]> {
    let (own, rest) = text.split_at_checked(start.len())?;
    same(own, start).then_some(rest)
}
