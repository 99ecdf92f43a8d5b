//! One row of perf's output, whatever its layout.

use shared::scan::{integer, is_digits, split_digits};

use crate::amount::Number;
use crate::interval::{ALWAYS, Uncounted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Nothing but perf prints such a line.
    Certain,
    Doubtful,
}

/// Text that a row does not have is empty.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    pub time_ns: Option<u64>,
    pub place: &'a [u8],
    pub value: Result<Number, Uncounted>,
    pub unit: &'a [u8],
    pub event: &'a [u8],
    pub cgroup: &'a [u8],
    /// In hundredths of a percent.
    pub running: Option<u16>,
    pub trust: Trust,
}

/// A leading timestamp in nanoseconds, and the rest. In every locale it has a point and nine decimals.
#[inline]
pub fn timestamp(text: &[u8]) -> Option<(u64, &[u8])> {
    let (seconds, rest) = split_digits(text);
    let (nanoseconds, rest) = rest.strip_prefix(b".")?.split_first_chunk::<9>()?;
    let time = integer(seconds)?.checked_mul(1_000_000_000)?.checked_add(integer(nanoseconds)?)?;
    rest.first().is_none_or(|byte| !byte.is_ascii_digit()).then_some((time, rest))
}

/// A leading `<not supported>` or `<not counted>`, and the rest.
#[inline]
pub fn uncounted(text: &[u8]) -> Option<(Uncounted, &[u8])> {
    let rest = text.strip_prefix(b"<not ")?;
    let supported = rest.strip_prefix(b"supported>").map(|rest| (Uncounted::NotSupported, rest));
    supported.or_else(|| rest.strip_prefix(b"counted>").map(|rest| (Uncounted::NotCounted, rest)))
}

/// A percentage in hundredths, from the digits before and after its decimal mark.
#[inline]
pub fn running_share(whole: &[u8], fraction: &[u8]) -> Option<u16> {
    let hundredths = match fraction {
        [] => 0,
        [_] => integer(fraction)? * 10,
        _ => integer(&fraction[..2])?,
    };
    Some(integer(whole)?.checked_mul(100)?.saturating_add(hundredths).min(ALWAYS.into()) as u16)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Cpu,
    /// `S0`, `S0-D0-C1`, `N0` and so on, which the number of their CPUs follows.
    Cpus,
    /// `name-1234`.
    Thread,
}

pub fn place_kind(label: &[u8]) -> Option<Place> {
    let is_level = |part: &[u8]| {
        let levels: [&[u8]; 7] = [b"S", b"D", b"C", b"CLS", b"L", b"ID", b"N"];
        levels.iter().any(|level| part.strip_prefix(*level).is_some_and(is_digits))
    };
    let mut parts = label.split(|&byte| byte == b'-');
    if label.strip_prefix(b"CPU").is_some_and(is_digits) {
        Some(Place::Cpu)
    } else if parts.clone().all(is_level) {
        Some(Place::Cpus)
    } else {
        (label.contains(&b'-') && is_digits(parts.next_back()?)).then_some(Place::Thread)
    }
}

/// Whether a word could name an event, and is not the next number or a piece of prose.
#[inline]
pub fn is_event(word: &[u8]) -> bool {
    word.first().is_some_and(|&first| first.is_ascii_alphanumeric() || first == b'_')
        && word.iter().any(u8::is_ascii_alphabetic)
}
