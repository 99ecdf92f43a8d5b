//! Drops the ANSI colour codes that perf puts round large percentages.

use anyhow::Result;
use bstr::ByteSlice;
use shared::input::{Input, Line};
use shared::scan::split_while;

const ESCAPE: u8 = 0x1b;

/// Hands every line to `each`, without its colours.
#[inline(always)]
pub fn each_plain_line(input: &mut Input<'_>, mut each: impl FnMut(Line<'_>) -> Result<()>) -> Result<()> {
    // At least this many of the unread bytes hold no code. One search of the buffer serves hundreds of lines.
    let mut plain_bytes = 0;
    let mut plain = Vec::new();
    loop {
        if plain_bytes == 0 {
            plain_bytes = input.buffered().find_byte(ESCAPE).unwrap_or(input.buffered().len());
        }
        let Some(line) = input.next_line()? else { return Ok(()) };
        plain_bytes = plain_bytes.saturating_sub(line.text.len() + "\r\n".len());
        each(if plain_bytes > 0 {
            line
        } else {
            Line { text: without_colour(line.text, &mut plain), ..line }
        })?;
    }
}

fn without_colour<'a>(line: &[u8], plain: &'a mut Vec<u8>) -> &'a [u8] {
    let mut pieces = line.split_str(&[ESCAPE]);
    plain.clear();
    plain.extend(pieces.next().unwrap_or_default());
    for piece in pieces {
        match split_while(piece, |byte| b"[0123456789;".contains(&byte)) {
            ([b'[', ..], [b'm', rest @ ..]) => plain.extend(rest),
            _ => plain.extend([ESCAPE].iter().chain(piece)),
        }
    }
    plain
}
