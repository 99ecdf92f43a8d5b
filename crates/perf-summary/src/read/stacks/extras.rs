//! The fields of `perf script -F` that follow the code's address. They end the line of a sample without
//! a stack, and stand on a line of their own below a stack.
//!
//! ```text
//!      56401f76217c leaf+0x13 (/opt/app) ABI:2    AX:0x0  ilen: 4 insn: 48 89 45 f8       1b2c3d4e5 4K
//! ```

use bstr::ByteSlice;
use shared::base::scan::{is_digits, split_digits, split_while};

use super::frame::is_hexadecimal;
use super::words::{Word, words};

/// No blank stands before a physical address, so it is one narrower than the others.
const PHYSICAL_ADDRESS_WIDTH: usize = 16;

/// How many of the words belong to the fields before the extras.
pub fn start(words: &[Word<'_>]) -> usize {
    let is_label = |word: &Word<'_>| {
        matches!(word.text, b"insn:" | b"ilen:" | b"IPC:" | b"=>" | [b'A', b'B', b'I', b':', b'0'..=b'9'])
            // A branch of `brstack` is `from/to/P/-/-/cycles`.
            || !word.text.starts_with(b"(") && word.text.contains(&b'/') && word.text.contains_str("/-/")
    };
    let is_unlabelled = |word: &Word<'_>| {
        let is_page_size =
            word.text == b"N/A" || matches!(split_digits(word.text), ([_, ..], b"K" | b"M" | b"G"));
        is_page_size || word.width == PHYSICAL_ADDRESS_WIDTH && is_hexadecimal(word.text)
    };
    let labelled = words.iter().position(is_label).unwrap_or(words.len());
    words[..labelled].iter().rposition(|word| !is_unlabelled(word)).map_or(0, |last| last + 1)
}

pub fn is_all(text: &[u8]) -> bool {
    start(&words(text)) == 0
}

/// With `-F +srcline`, a line such as `  walk.c:93` follows each frame. Returns whether it marks the frame as inlined.
pub fn source_line(line: &[u8]) -> Option<bool> {
    let text = line.strip_prefix(b"  ").filter(|text| !text.starts_with(b" "))?;
    let words = words(text);
    let text = &text[..words[..start(&words)].last()?.end];
    let (text, is_inlined) = text.strip_suffix(b" (inlined)").map_or((text, false), |text| (text, true));
    let text = text.split_once_str(" (discriminator ").map_or(text, |(place, _)| place);
    let is_one_word =
        split_while(text, |byte| byte != b' ').1.is_empty() && text.find_byteset(b":[").is_some();
    // A heading may start with two blanks too, but pads its fields.
    let ends_in_number = text.rsplit_once_str(":").is_some_and(|(_, number)| is_digits(number));
    (is_one_word || ends_in_number && !text.contains_str("  ")).then_some(is_inlined)
}

/// With `-F +srccode`, lines such as `|93       sum += walk(next);` follow a sample.
pub fn is_source_code(line: &[u8]) -> bool {
    matches!(line, [b'|', b'0'..=b'9', ..])
}
