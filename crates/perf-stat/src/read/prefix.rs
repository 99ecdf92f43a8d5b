//! `bench-1  |      1.000917254        200,000,000      cycles`
//!
//! What docker compose, `parallel --tag` or a log puts before every line.

use bstr::ByteSlice;
use shared::base::scan::split_digits;

use super::frame::find_heading;

#[derive(Clone, Debug)]
pub enum Prefix {
    /// The name of a container or a job, up to this mark. Another name is another run.
    Tag(&'static str),
    /// This text, with any digits in place of its own: `2025-05-16T23:03:33Z `.
    Stamp(Vec<u8>),
}

impl Prefix {
    /// The prefixes that a line might have.
    pub fn candidates(line: &[u8]) -> impl Iterator<Item = Self> {
        let before_heading =
            find_heading(line).map(|at| line[..at].strip_suffix(b" ").unwrap_or(&line[..at]));
        let is_clock = |text: &[u8]| matches!(text, [b':', b'0'..=b'9', b'0'..=b'9', b':']);
        let clock = line.windows(4).position(is_clock);
        let through_clock = clock.and_then(|at| Some(&line[..=at + line[at..].find_byte(b' ')?]));
        let stamp = |text: Option<&[u8]>| text.map(|text| Self::Stamp(text.to_vec()));
        let (clock, heading) = (stamp(through_clock.or(leading_seconds(line))), stamp(before_heading));
        [Some(Self::Tag(" | ")), clock, Some(Self::Tag("\t")), heading].into_iter().flatten()
    }

    /// The tag, which is empty for a stamp, and the line as perf printed it.
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        let (prefix, tag, rest) = match self {
            Self::Tag(mark) => line.split_once_str(mark).map(|(tag, rest)| (tag, tag.trim_ascii(), rest))?,
            Self::Stamp(sample) => {
                let (stamp, rest) = line.split_at_checked(sample.len())?;
                let is_figure = |byte: &u8| byte.is_ascii_digit() || *byte == b' ';
                let is_alike = |(a, b): (&u8, &u8)| a == b || (is_figure(a) && b.is_ascii_digit());
                stamp.iter().zip(sample).all(is_alike).then_some((stamp, &b""[..], rest))?
            }
        };
        (!prefix.trim_ascii().is_empty()).then_some((tag, rest))
    }
}

/// `[   12.000077] ` from a console, or the Unix time `1714557600.000013 `.
fn leading_seconds(line: &[u8]) -> Option<&[u8]> {
    let end = match split_digits(line) {
        ([], [b'[', ..]) => line.find("] ")? + 1,
        (seconds, [b'.' | b' ', ..]) if seconds.len() == 10 => line.find_byte(b' ')?,
        _ => return None,
    };
    Some(&line[..=end])
}
