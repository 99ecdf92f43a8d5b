//! ` Performance counter stats for './bench' (6 runs):`
//!
//! The lines around perf's rows, which say where a run begins and ends.

use bstr::ByteSlice;
use memchr::memmem;
use shared::base::scan::{integer, split_word};

use super::number::Number;
use super::text;
use crate::model::count::{ELAPSED, SYS, USER};
use crate::model::interval::{Entry, Scope};

const HEADING: &str = "Performance counter stats for";

pub enum Frame<'a> {
    /// `# started on Fri May 16 23:03:33 2025`
    Start,
    Heading(Heading<'a>),
    /// `#    time    counts unit events`, with what follows `time`.
    IntervalHeader(&'a [u8]),
    /// `0.2229 +- 0.0127 seconds time elapsed  ( +-  5.71% )`. `None` if its number is unreadable.
    Elapsed(Option<Entry>),
    /// `0.011615000 seconds user`
    CpuTime(Entry),
}

pub struct Heading<'a> {
    pub scope: Scope,
    /// Empty for the system or a running process.
    pub command: &'a [u8],
    pub repeats: u32,
}

pub fn parse(line: &[u8]) -> Option<Frame<'_>> {
    let line = line.trim_ascii();
    if let Some(comment) = line.strip_prefix(b"#") {
        return match split_word(comment.trim_ascii_start()) {
            (b"started", rest) if rest.starts_with(b" on") => Some(Frame::Start),
            (b"time", columns) if comment.starts_with(b"  ") || columns.contains_str("counts") => {
                Some(Frame::IntervalHeader(columns))
            }
            _ => None,
        };
    }
    if let Some(at) = find_heading(line) {
        return Some(Frame::Heading(heading(line[at + HEADING.len()..].trim_ascii_start())));
    }
    let (number, rest) = split_word(line);
    let time = |name| Some(Entry::time(name, Ok(Number::plain(number)?.amount)));
    match rest.trim_ascii_start() {
        b"seconds user" => time(USER).map(Frame::CpuTime),
        b"seconds sys" => time(SYS).map(Frame::CpuTime),
        _ => memmem::find(line, b"seconds time elapsed").is_some().then(|| {
            Frame::Elapsed(
                time(ELAPSED).map(|time| Entry { spread_percent: text::spread_percent(rest), ..time }),
            )
        }),
    }
}

/// Where perf's heading starts in a line.
pub fn find_heading(line: &[u8]) -> Option<usize> {
    memmem::find(line, HEADING.as_bytes())
}

fn heading(subject: &[u8]) -> Heading<'_> {
    let subject = subject.strip_suffix(b":").unwrap_or(subject);
    let repeated = subject.strip_suffix(b" runs)").and_then(|rest| rest.rsplit_once_str(" ("));
    let (subject, runs) = repeated.unwrap_or((subject, b"1"));
    let repeats = integer(runs).and_then(|runs| runs.try_into().ok()).unwrap_or(1).max(1);
    match subject.strip_prefix(b"'").map(|quoted| quoted.strip_suffix(b"'").unwrap_or(quoted)) {
        Some(cpus) if cpus == b"system wide" || cpus.starts_with(b"CPU(s) ") => {
            Heading { scope: Scope::System, command: b"", repeats }
        }
        command => Heading { scope: Scope::Process, command: command.unwrap_or_default(), repeats },
    }
}
