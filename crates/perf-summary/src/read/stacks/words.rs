//! The words of a line of `perf script`, with the widths to which perf padded them.

use shared::base::scan::{skip_spaces, split_word};

/// The fields before the frame are fewer, even with a name of eight words. A tracepoint's text may be longer.
const MAX_WORDS: usize = 256;

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a [u8],
    /// With the blanks before it.
    pub width: usize,
    pub end: usize,
}

pub fn words(line: &[u8]) -> Vec<Word<'_>> {
    let (mut words, mut rest) = (Vec::with_capacity(12), line);
    while words.len() < MAX_WORDS {
        let (text, after) = split_word(skip_spaces(rest).trim_ascii_start());
        if text.is_empty() {
            break;
        }
        words.push(Word { text, width: rest.len() - after.len(), end: line.len() - after.len() });
        rest = after;
    }
    words
}
