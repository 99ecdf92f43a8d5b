//! The first line of a sample of `perf script`. Without a stack it is the only one, and ends in a frame.
//!
//! ```text
//! io worker 1   533 [002]  1915.655345:    1001001 cpu-clock:pppH:      5624342cf14f leaf+0x16 (/opt/app)
//! ```
//!
//! `-F` may leave out any field, and a thread's name may end in a number. What tells the fields apart is then
//! the width to which perf pads each.

use bstr::ByteSlice;
use shared::base::scan::{integer, is_digits, skip_spaces, split_digits, split_while, split_word};

use super::frame::is_hexadecimal;

/// Each with the blanks before it.
const THREAD_ID_WIDTH: usize = 5;
const PERIOD_WIDTH: usize = 10;
const TIME_WIDTH: usize = 14;
const ADDRESS_WIDTH: usize = 17;
/// The fields before the frame are fewer, even with a name of eight words. A tracepoint's text may be longer.
const MAX_WORDS: usize = 256;
const MAX_NAME_WORDS: usize = 8;

#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub thread: &'a [u8],
    pub period: Option<u64>,
    pub event: Option<&'a [u8]>,
    /// The text of the frame, if the line has one.
    pub frame: Option<&'a [u8]>,
    pub fields: Fields,
}

/// Which fields a heading has. All of one event have the same.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fields {
    pub thread_id: bool,
    pub time: bool,
    pub event: bool,
}

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a [u8],
    /// With the blanks before it.
    width: usize,
    end: usize,
}

impl<'a> Heading<'a> {
    pub fn parse(line: &'a [u8]) -> Self {
        let words = words(line);
        let time = words.iter().position(|word| is_time(word.text));
        let after_time = time.map_or(0, |at| at + 1);
        let padded_address = (after_time..words.len()).find(|&at| words[at].is_padded_address());
        let before_frame = &words[..padded_address.unwrap_or(words.len())];
        // A tracepoint's text follows its event, and a thread may be called `tmux: server`.
        let is_event = |word: &Word<'_>| word.text.len() > 1 && word.text.ends_with(b":");
        let event = match time {
            Some(_) => (after_time..before_frame.len()).take(2).find(|&at| is_event(&words[at])),
            None => before_frame.len().checked_sub(1).filter(|&last| is_event(&words[last])),
        };
        let period = match time {
            Some(_) => Some(after_time).filter(|&at| at < event.unwrap_or(before_frame.len())),
            None => event
                .unwrap_or(before_frame.len())
                .checked_sub(1)
                .filter(|&at| words[at].width >= PERIOD_WIDTH),
        };
        // The 16 columns of a name may hold just `12345`.
        let period =
            period.filter(|&at| is_digits(words[at].text) && (at > 0 || words[at].width == PERIOD_WIDTH));

        let is_padded = time.is_none_or(|at| words[at].width >= TIME_WIDTH);
        let start = &words[..time.or(period).or(event).unwrap_or(before_frame.len())];
        let (name, thread_id) = without_ids(start, is_padded);
        // With `-F +addr`, the address of the data comes before that of the code.
        let address = match padded_address {
            Some(first) => (first..words.len()).take_while(|&at| words[at].is_padded_address()).last(),
            None => event
                .map(|at| at + 1)
                .filter(|&at| words.get(at).is_some_and(|word| is_hexadecimal(word.text))),
        };
        Self {
            thread: line[..name.last().map_or(0, |word| word.end)].trim_ascii_start(),
            period: period.and_then(|at| integer(words[at].text)),
            event: event.and_then(|at| words[at].text.strip_suffix(b":")),
            frame: address.map(|at| &line[words[at].end - words[at].text.len()..]),
            fields: Fields { thread_id, time: time.is_some(), event: event.is_some() },
        }
    }

    /// Whether no other kind of text has such a line.
    pub fn is_unmistakable(&self) -> bool {
        let Fields { thread_id, time, event } = self.fields;
        let has_period = self.period.is_some();
        let signs = [thread_id, time, event, has_period].into_iter().filter(|&sign| sign).count();
        (signs >= 2 || self.frame.is_some())
            && self.thread.fields_with(|c| c == ' ').count() <= MAX_NAME_WORDS
    }
}

impl Word<'_> {
    fn is_padded_address(&self) -> bool {
        self.width >= ADDRESS_WIDTH && is_hexadecimal(self.text)
    }
}

fn words(line: &[u8]) -> Vec<Word<'_>> {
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

/// The words of the name in `io worker 1   530/533 [002] U`, and whether a thread id follows them.
fn without_ids<'a, 'b>(mut words: &'a [Word<'b>], is_padded: bool) -> (&'a [Word<'b>], bool) {
    let is_mode = |word: &Word<'_>| word.text.iter().all(|letter| b"KUHGgMEsSp".contains(letter));
    let is_cpu = |word: &Word<'_>| matches!(word.text, [b'[', number @ .., b']'] if is_number(number));
    let is_id = |word: &Word<'_>| match split_while(word.text, |byte| byte != b'/') {
        (process, [_, thread @ ..]) => is_number(process) && is_number(thread),
        _ => is_number(word.text) && (word.width >= THREAD_ID_WIDTH || !is_padded),
    };
    if let [.., before, last] = words
        && is_mode(last)
        && (is_cpu(before) || is_id(before))
    {
        words = &words[..words.len() - 1];
    }
    if let [before @ .., last] = words
        && is_cpu(last)
    {
        words = before;
    }
    match words {
        [before @ .., last] if is_id(last) => (before, true),
        _ => (words, false),
    }
}

/// An id or a CPU, which is -1 if perf does not know it.
fn is_number(text: &[u8]) -> bool {
    is_digits(text.strip_prefix(b"-").unwrap_or(text))
}

fn is_time(word: &[u8]) -> bool {
    matches!(split_digits(word), ([_, ..], [b'.', fraction @ .., b':']) if is_digits(fraction))
}
