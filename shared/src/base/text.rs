//! Making users' text safe and short enough to show.

use std::borrow::Cow;
use std::fmt::Display;

use bstr::ByteSlice;

const EXCERPT_CHARS: usize = 60;
const LISTED_ITEMS: usize = 12;

/// Spells out the characters that would steer a terminal or break XML, as `\n` or `\u{1b}`.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::new();
    for c in text.chars() {
        if steers(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}

/// The start of a piece of input, for a message to quote.
pub fn excerpt(text: impl AsRef<[u8]>) -> String {
    let mut chars = text.as_ref().chars();
    let mut start: String = chars.by_ref().take(EXCERPT_CHARS).collect();
    if chars.next().is_some() {
        start.push_str("...");
    }
    start
}

/// Joins items with commas, for a message: the first dozen and a count of the rest.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(LISTED_ITEMS);
    let shown: Vec<String> = shown.map(|item| excerpt(item.to_string())).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A count with its noun: `1 sample`, `2 samples`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `line` without the codes that colour or erase text on a terminal, such as `ESC[1;31m` and `ESC[K`.
pub fn without_colour(line: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(0x1b, line).is_none() {
        return Cow::Borrowed(line);
    }
    let mut pieces = line.split(|&byte| byte == 0x1b);
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let code_end = match piece {
            [b'[', code @ ..] => code.iter().position(|byte| (0x40..=0x7e).contains(byte)).map(|at| at + 2),
            // `tput sgr0` also selects the ASCII character set.
            [b'(', b'B', ..] => Some(2),
            _ => None,
        };
        plain.extend(code_end.is_none().then_some(0x1b));
        plain.extend(&piece[code_end.unwrap_or(0)..]);
    }
    Cow::Owned(plain)
}
