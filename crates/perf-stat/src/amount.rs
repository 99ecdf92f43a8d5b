//! A count, held exactly, and reading one in any locale.

use std::ops::Add;

use shared::scan::{leading_integer, split_digits};
use shared::table::Cell;

const ONE: u128 = 1_000_000_000;
const MAX_DECIMALS: usize = 9;
/// 2^64 has 20 digits, and perf's scaling can push a count somewhat past it.
const MAX_WHOLE_DIGITS: usize = 22;

/// In billionths, so that sums of counts and of clocks are both exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount(u128);

/// A number as perf printed it. Every row carries one, and two words stay in registers where a `u128` and a flag do not.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    whole_low: u64,
    /// The whole part's upper bits, then 32 bits with the billionths plus one, or 0 without decimals.
    rest: u64,
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Amount {
    pub fn is_zero(self) -> bool {
        self.0 == 0
    }

    fn is_whole(self) -> bool {
        self.0.is_multiple_of(ONE)
    }

    pub fn to_f64(self) -> f64 {
        if self.is_whole() { (self.0 / ONE) as f64 } else { self.0 as f64 / ONE as f64 }
    }

    pub fn cell(self) -> Cell {
        if self.is_whole() { Cell::Integer((self.0 / ONE) as i128) } else { Cell::exact(self.to_f64()) }
    }

    pub fn nanoseconds_to_milliseconds(self) -> Self {
        Self(self.0 / 1_000_000)
    }

    /// The mean of amounts with these weights, to the nearest whole count.
    pub fn weighted_mean(parts: impl Iterator<Item = (Self, u16)>) -> Option<Self> {
        let add = |(sum, weights): (u128, u128), (amount, weight): (Self, u16)| {
            (sum.saturating_add(amount.0.saturating_mul(weight.into())), weights + u128::from(weight))
        };
        let (sum, weights) = parts.fold((0, 0), add);
        Some(Self(sum.checked_div(weights)?.saturating_add(ONE / 2) / ONE * ONE))
    }
}

impl Number {
    /// From the digits before and after the decimal mark.
    pub fn from_parts(whole: &[u8], fraction: &[u8]) -> Option<Self> {
        let fits = (1..=MAX_WHOLE_DIGITS).contains(&whole.len())
            && whole.iter().chain(fraction).all(u8::is_ascii_digit);
        fits.then(|| Self::new(append(0, whole), fraction))?
    }

    /// A number without grouping, whose decimal mark is a point or a comma.
    pub fn plain(text: &[u8]) -> Option<Self> {
        match split_digits(text) {
            (whole, []) => Self::from_parts(whole, b""),
            (whole, [b'.' | b',', fraction @ ..]) if !fraction.is_empty() => {
                Self::from_parts(whole, fraction)
            }
            _ => None,
        }
    }

    /// A leading number in any locale's grouping, and the rest. perf prints no, two or six decimals, and
    /// locales end in a group of three or four digits, so `2.548` is 2548 and `2.54` is not 254.
    #[inline(always)]
    pub fn grouped(text: &[u8]) -> Option<(Self, &[u8])> {
        // Whole numbers that are ungrouped or in threes, and fit 64 bits, need none of the care below.
        if let Some((mut whole, mut rest)) = leading_integer(text) {
            let may_group = text.len() - rest.len() <= 3 && text[0] != b'0';
            while may_group
                && whole < u64::MAX / 1024
                && let [b',' | b'.', a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', after @ ..] = rest
            {
                whole =
                    whole * 1000 + u64::from(a - b'0') * 100 + u64::from(b - b'0') * 10 + u64::from(c - b'0');
                rest = after;
            }
            if matches!(rest, [b' ', b' ', ..]) {
                return Some((Self { whole_low: whole, rest: 0 }, rest));
            }
        }
        let (Self { whole_low, rest }, after) = Self::grouped_with_care(text)?;
        Some((Self { whole_low, rest }, after))
    }

    fn grouped_with_care(text: &[u8]) -> Option<(Self, &[u8])> {
        let (first, mut rest) = split_digits(text);
        if first.is_empty() || first.len() > MAX_WHOLE_DIGITS {
            return None;
        }
        let (mut whole, mut digits) = (append(0, first), first.len());
        while let Some((mark, after)) = mark(rest) {
            let (group, after) = split_digits(after);
            let ends_a_number =
                matches!(group.len(), 3 | 4) && first.len() <= group.len() && first[0] != b'0';
            // India groups in twos, but never at the end.
            let is_group = ends_a_number
                || (group.len() == 2 && self::mark(after).is_some_and(|(next, _)| next == mark));
            if mark == Mark::Space
                && !(is_group
                    && group.len() == 3
                    && after.first().is_none_or(|byte| !byte.is_ascii_alphabetic()))
            {
                break;
            }
            if !is_group {
                return matches!(mark, Mark::Point | Mark::Comma | Mark::Decimal)
                    .then(|| Self::new(whole, group))?
                    .map(|number| (number, after));
            }
            digits += group.len();
            if digits > MAX_WHOLE_DIGITS {
                return None;
            }
            (whole, rest) = (append(whole, group), after);
        }
        Some((Self::new(whole, b"")?, rest))
    }

    #[inline]
    fn new(whole: u128, fraction: &[u8]) -> Option<Self> {
        let scale = 10u64.pow(MAX_DECIMALS.checked_sub(fraction.len())? as u32);
        let decimals = if fraction.is_empty() { 0 } else { append(0, fraction) as u64 * scale + 1 };
        Some(Self { whole_low: whole as u64, rest: ((whole >> 64) as u64) << 32 | decimals })
    }

    #[inline]
    pub fn amount(self) -> Amount {
        let whole = u128::from(self.rest >> 32) << 64 | u128::from(self.whole_low);
        Amount(whole * ONE + u128::from((self.rest as u32).saturating_sub(1)))
    }

    pub fn has_decimals(self) -> bool {
        self.rest as u32 != 0
    }

    pub fn without_zero_decimals(self) -> Self {
        Self { rest: self.rest - u64::from(self.rest as u32 == 1), ..self }
    }
}

#[inline]
fn append(value: u128, digits: &[u8]) -> u128 {
    digits.iter().fold(value, |value, digit| value * 10 + u128::from(digit - b'0'))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Point,
    Comma,
    Space,
    /// Only ever groups.
    Group,
    /// Never groups.
    Decimal,
}

/// A leading mark between digits, and what follows it.
#[inline]
fn mark(text: &[u8]) -> Option<(Mark, &[u8])> {
    let (mark, rest) = match text {
        [b',', rest @ ..] => (Mark::Comma, rest),
        [b'.', rest @ ..] => (Mark::Point, rest),
        [b' ', rest @ ..] => (Mark::Space, rest),
        // The apostrophe, and Latin-1's and UTF-8's no-break space; U+066C; U+202F, U+2009 and U+2019.
        [b'\'' | 0xa0, rest @ ..] | [0xc2, 0xa0, rest @ ..] | [0xd9, 0xac, rest @ ..] => (Mark::Group, rest),
        [0xe2, 0x80, 0xaf | 0x89 | 0x99, rest @ ..] => (Mark::Group, rest),
        // U+066B.
        [0xd9, 0xab, rest @ ..] => (Mark::Decimal, rest),
        _ => return None,
    };
    rest.first()?.is_ascii_digit().then_some((mark, rest))
}
