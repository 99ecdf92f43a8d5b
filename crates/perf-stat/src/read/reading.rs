//! One row of perf's output, whatever its layout.

use shared::base::scan::{is_digits, leading_integer};

use super::number::Number;
use crate::model::amount::Amount;
use crate::model::event::{Event, Nature};
use crate::model::interval::{ALWAYS, Share, Uncounted};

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
    pub running: Option<Share>,
    pub runtime_ns: Option<u64>,
    pub trust: Trust,
    pub layout: Layout,
    pub columns: Option<Columns>,
    /// What follows the count's own columns: perf's metric and, in text, the spread and the share.
    pub tail: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Text,
    Csv,
    Json,
}

/// Where a row's count lies and where its names end, in bytes before the end of its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns {
    pub count: usize,
    pub after_count: usize,
    pub after_names: usize,
}

/// The count that a number stands for.
#[inline(always)]
pub fn count_of(event: Event, number: Number, is_in_milliseconds: bool) -> Result<Amount, Uncounted> {
    if event.nature == Nature::Unseen && number.amount.is_zero() {
        Err(Uncounted::UserModeOnly)
    } else if event.name.is_clock() && !is_in_milliseconds && !number.has_decimals {
        // A clock is in milliseconds with decimals, or lately in whole nanoseconds.
        Ok(number.amount.divided_by(1_000_000))
    } else {
        Ok(number.amount)
    }
}

impl Reading<'_> {
    pub fn is_in_milliseconds(&self) -> bool {
        !matches!(self.unit, b"" | b"ns")
    }
}

/// A leading timestamp in nanoseconds, and the rest. In every locale it has a point and nine decimals.
#[inline(always)]
pub fn timestamp(text: &[u8]) -> Option<(u64, &[u8])> {
    let (seconds, [b'.', digits @ ..]) = leading_integer(text)? else { return None };
    let (nanoseconds, rest) = leading_integer(digits).filter(|(_, rest)| digits.len() - rest.len() == 9)?;
    Some((seconds.checked_mul(1_000_000_000)?.checked_add(nanoseconds)?, rest))
}

/// A leading `<not supported>` or `<not counted>`, and the rest.
#[inline]
pub fn uncounted(text: &[u8]) -> Option<(Uncounted, &[u8])> {
    let rest = text.strip_prefix(b"<not ")?;
    let supported = rest.strip_prefix(b"supported>").map(|rest| (Uncounted::NotSupported, rest));
    supported.or_else(|| rest.strip_prefix(b"counted>").map(|rest| (Uncounted::NotCounted, rest)))
}

/// A percentage in hundredths, from the digits before its decimal mark and the two after it.
#[inline(always)]
pub fn running_share(whole: &[u8], fraction: &[u8]) -> Option<Share> {
    let append = |value: u32, byte: &u8| byte.is_ascii_digit().then(|| value * 10 + u32::from(byte - b'0'));
    (matches!(whole.len(), 1..=3) && fraction.len() == 2).then_some(())?;
    Some(fraction.iter().try_fold(whole.iter().try_fold(0, append)?, append)?.min(ALWAYS.into()) as Share)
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
