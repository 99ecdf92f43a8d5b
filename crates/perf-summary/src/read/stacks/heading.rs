//! The first line of a sample of `perf script`. Without a stack it is the only one, and ends in a frame.
//!
//! ```text
//! io worker 1   533 [002]  1915.655345:    1001001 cpu-clock:pppH:      5624342cf14f leaf+0x16 (/opt/app)
//! ```
//!
//! `-F` may leave out any field, and a thread's name may end in a number. What tells the fields apart is then
//! the width to which perf pads each.

use bstr::ByteSlice;
use shared::base::scan::{integer, is_digits, split_digits, split_while};

use super::extras;
use super::frame::is_hexadecimal;
use super::words::{Word, words};

/// Each with the blanks before it.
const THREAD_ID_WIDTH: usize = 5;
const PERIOD_WIDTH: usize = 10;
const TIME_WIDTH: usize = 14;
const ADDRESS_WIDTH: usize = 17;
const MAX_NAME_WORDS: usize = 8;

#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub thread: &'a [u8],
    pub period: Option<u64>,
    pub event: Option<&'a [u8]>,
    /// Whether the CPU was in the kernel, which the field `misc` tells.
    pub is_in_kernel: Option<bool>,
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
        let (start, is_in_kernel) = without_mode(without_time_of_day(start), is_padded);
        let (name, thread_id) = without_ids(start, is_padded);
        let first_address = padded_address.or_else(|| {
            event.map(|at| at + 1).filter(|&at| words.get(at).is_some_and(|word| is_hexadecimal(word.text)))
        });
        Self {
            thread: line[..name.last().map_or(0, |word| word.end)].trim_ascii_start(),
            period: period.and_then(|at| integer(words[at].text)),
            event: event.and_then(|at| words[at].text.strip_suffix(b":")),
            is_in_kernel,
            frame: first_address.and_then(|at| frame(line, &words[at..])),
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

/// The text of the code's address, function and module. `words` start at the first address, which with
/// `-F +addr`, `+data_src` or `+weight` is not that of the code.
fn frame<'a>(line: &'a [u8], words: &[Word<'_>]) -> Option<&'a [u8]> {
    let own = &words[..1 + extras::start(&words[1..])];
    let is_cut_short = own.len() < words.len();
    let own = &own[own.iter().rposition(Word::is_padded_address).unwrap_or(0)..];
    // Whatever follows the module is a field that we do not know.
    let module = own.iter().position(|word| matches!(word.text, [b'(', b'/' | b'[', ..]));
    let module_end = module.and_then(|at| own[at..].iter().rfind(|word| word.text.ends_with(b")")));
    let last = module_end.or(own.last().filter(|_| is_cut_short));
    let is_data_source = own.get(1).is_some_and(|word| word.text == b"|OP");
    (!is_data_source).then(|| &line[own[0].end - own[0].text.len()..last.map_or(line.len(), |word| word.end)])
}

/// `-F +tod` adds `2026-03-01 11:33:39.462904`.
fn without_time_of_day<'a, 'b>(words: &'a [Word<'b>]) -> &'a [Word<'b>] {
    let has_three_numbers = |word: &Word<'_>, sign: u8| {
        let numbers = || word.text.split(move |&byte| byte == sign);
        word.text.len() >= 8 && numbers().count() == 3 && numbers().take(2).all(is_digits)
    };
    match words {
        [before @ .., date, time] if has_three_numbers(date, b'-') && has_three_numbers(time, b':') => before,
        _ => words,
    }
}

/// The words before the `U` of `io worker 1   533 U`, and whether that mode is the kernel's.
fn without_mode<'a, 'b>(words: &'a [Word<'b>], is_padded: bool) -> (&'a [Word<'b>], Option<bool>) {
    match words {
        [.., before, mode]
            if mode.text.iter().all(|letter| b"KUHGgMEsSp".contains(letter))
                && (is_cpu(before) || is_id(before, is_padded)) =>
        {
            (&words[..words.len() - 1], Some(mode.text[0] == b'K'))
        }
        _ => (words, None),
    }
}

/// The words of the name in `io worker 1   530/533 [002]`, and whether a thread id follows them.
fn without_ids<'a, 'b>(mut words: &'a [Word<'b>], is_padded: bool) -> (&'a [Word<'b>], bool) {
    if let [before @ .., last] = words
        && is_cpu(last)
    {
        words = before;
    }
    match words {
        [before @ .., last] if is_id(last, is_padded) => (before, true),
        _ => (words, false),
    }
}

fn is_cpu(word: &Word<'_>) -> bool {
    matches!(word.text, [b'[', number @ .., b']'] if is_number(number))
}

fn is_id(word: &Word<'_>, is_padded: bool) -> bool {
    match split_while(word.text, |byte| byte != b'/') {
        (process, [_, thread @ ..]) => is_number(process) && is_number(thread),
        _ => is_number(word.text) && (word.width >= THREAD_ID_WIDTH || !is_padded),
    }
}

/// An id or a CPU, which is -1 if perf does not know it.
fn is_number(text: &[u8]) -> bool {
    is_digits(text.strip_prefix(b"-").unwrap_or(text))
}

fn is_time(word: &[u8]) -> bool {
    matches!(split_digits(word), ([_, ..], [b'.', fraction @ .., b':']) if is_digits(fraction))
}
