//! A number in any locale: `69,243,999,676`, `19.730,56`, `40,09,38,555`.

use shared::base::scan::{leading_integer, split_digits};

use crate::model::amount::Amount;

const MAX_DECIMALS: usize = 9;
/// 2^64 has 20 digits, and perf's scaling can push a count somewhat past it.
const MAX_WHOLE_DIGITS: usize = 22;

#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub amount: Amount,
    pub has_decimals: bool,
}

impl From<u64> for Number {
    fn from(whole: u64) -> Self {
        Self { amount: Amount::new(whole.into(), 0), has_decimals: false }
    }
}

impl Number {
    /// From the digits before and after the decimal mark.
    pub fn from_parts(whole: &[u8], fraction: &[u8]) -> Option<Self> {
        let fits = (1..=MAX_WHOLE_DIGITS).contains(&whole.len())
            && whole.iter().chain(fraction).all(u8::is_ascii_digit);
        fits.then(|| Self::new(append(0, whole), fraction))?
    }

    /// A number without grouping.
    pub fn plain(text: &[u8]) -> Option<Self> {
        let (whole, rest) = split_digits(text);
        match mark(rest) {
            Some((Mark::Point | Mark::Comma | Mark::Decimal, fraction)) => Self::from_parts(whole, fraction),
            _ => Self::from_parts(whole, b"").filter(|_| rest.is_empty()),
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
                return Some((whole.into(), rest));
            }
        }
        Self::grouped_with_care(text)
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
    pub fn new(whole: u128, fraction: &[u8]) -> Option<Self> {
        let scale = 10u32.pow(MAX_DECIMALS.checked_sub(fraction.len())? as u32);
        let amount = Amount::new(whole, append(0, fraction) as u32 * scale);
        Some(Self { amount, has_decimals: !fraction.is_empty() })
    }
}

/// A metric or a percentage, which may be negative.
pub fn real(text: &[u8]) -> Option<f64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1.0, text), |digits| (-1.0, digits));
    Some(sign * Number::plain(digits)?.amount.to_f64())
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
