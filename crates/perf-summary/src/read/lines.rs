//! Lines without what a terminal adds: perf's colours, and the scroll bar in a copy of its screen.
//!
//! ```text
//!   61,50%  indexer     indexer               [.] build_postings            ◆
//! ```

use anyhow::Result;
use shared::base::text::without_colour;
use shared::io::input::{Ending, Input, Line};

const SCROLL_BAR: [&str; 3] = ["◆", "▒", "│"];

#[inline(always)]
pub fn each_plain_line(
    input: &mut Input<'_>,
    mut each: impl FnMut(Line<'_>, Ending) -> Result<()>,
) -> Result<()> {
    // At least this many of the unread bytes hold no colour. One search of the buffer serves hundreds of lines.
    let mut plain_bytes = 0;
    loop {
        if plain_bytes == 0 {
            plain_bytes = memchr::memchr(0x1b, input.buffered()).unwrap_or(input.buffered().len());
        }
        let Some((line, ending)) = input.next_line_and_ending()? else { return Ok(()) };
        plain_bytes = plain_bytes.saturating_sub(line.text.len() + "\r\n".len());
        let text = if plain_bytes > 0 { line.text.into() } else { without_colour(line.text) };
        each(Line { text: without_scroll_bar(&text), ..line }, ending)?;
    }
}

#[inline(always)]
fn without_scroll_bar(line: &[u8]) -> &[u8] {
    let visible = line.trim_ascii_end();
    if visible.last().is_none_or(u8::is_ascii) {
        return line;
    }
    SCROLL_BAR.iter().find_map(|bar| visible.strip_suffix(bar.as_bytes())).unwrap_or(line)
}
