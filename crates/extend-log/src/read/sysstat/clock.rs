//! `03:16:17 PM IST`, `18時25分10秒`, `03/11/2022`: times and dates as any locale prints them.

use jiff::civil::{self, Date};

use crate::model::python::int_text;
use crate::model::stamp::{PrintedDate, Time};

/// Before and after noon, without dots and in lower case.
const HALF_DAYS: [[&str; 2]; 7] = [
    ["am", "pm"],
    ["上午", "下午"],
    ["午前", "午後"],
    ["오전", "오후"],
    ["πμ", "μμ"],
    ["ص", "م"],
    ["पूर्वाह्न", "अपराह्न"],
];
/// The signs for hour, minute and second in Chinese, Japanese and Korean.
const UNITS: &str = "時时點分秒시분초";
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/// 1973; a smaller number alone is no Unix time.
const EARLIEST_UNIX_TIME: i64 = 100_000_000;

/// Whether a row's label is its time, rather than `Average:` or `Minimum:` in some language.
pub fn is_stamp(label: &str) -> bool {
    let label = without_prefix(label);
    let is_time = match numbers(label)[..] {
        [] => false,
        [alone] => alone >= EARLIEST_UNIX_TIME,
        _ => true,
    };
    is_time && !label.ends_with([':', '：'])
}

/// `None` without seconds, or if an unknown word may stand for AM or PM.
pub fn time(stamp: &str) -> Option<Time> {
    let clock: Vec<&str> = without_prefix(stamp).split_whitespace().filter(|word| !is_zone(word)).collect();
    let clock = clock.join(" ").to_lowercase();
    let [hour, minute, second] = match numbers(&clock)[..] {
        [seconds] if seconds >= EARLIEST_UNIX_TIME => return Some(Time::Unix(seconds)),
        [.., hour, minute, second] => [hour, minute, second].map(|number| i8::try_from(number).ok()),
        _ => return None,
    };
    let is_in_word = |c: &char| !(c.is_numeric() || c.is_whitespace() || c.is_ascii_punctuation());
    let word: String = clock.chars().filter(is_in_word).filter(|&c| !UNITS.contains(c)).collect();
    let half_day = HALF_DAYS.iter().find_map(|halves| halves.iter().position(|half| word == *half));
    let hour = match (hour?, half_day) {
        (hour @ 1..=12, Some(half)) => hour % 12 + 12 * half as i8,
        (1..=12, None) if !word.is_empty() => return None,
        (hour, _) => hour,
    };
    civil::Time::new(hour, minute?, second?, 0).ok().map(Time::OfDay)
}

pub fn zone_word(stamp: &str) -> Option<&str> {
    let words = without_prefix(stamp).split_whitespace();
    words.skip_while(|word| !word.contains(char::is_numeric)).find(|word| is_zone(word))
}

/// A label without what docker, journalctl or `ts` has put before the line. That ends with a date and time in one
/// word, with one of `:|]`, or with any number that a clock time follows.
fn without_prefix(label: &str) -> &str {
    let (mut rest, mut next) = label.trim().rsplit_once(' ').unwrap_or(("", label));
    while let Some(word) = rest.split_ascii_whitespace().next_back() {
        let count = numbers(word).len();
        if count > 5 || word.ends_with([':', '|', ']']) || (count > 0 && numbers(next).len() >= 3) {
            return label.trim()[rest.len()..].trim_start();
        }
        let trimmed = rest.trim_ascii_end();
        (rest, next) = (&trimmed[..trimmed.len() - word.len()], word);
    }
    label
}

/// `IST`, or `+03` for a zone that has no abbreviation.
fn is_zone(word: &str) -> bool {
    let is_name = word.len() >= 3 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    is_name || word.starts_with(['+', '-'])
}

/// `None` if it is no date in any order.
pub fn date(text: &str) -> Option<PrintedDate> {
    let text = text.to_lowercase();
    let month_named = |word: &str| MONTHS.iter().position(|month| word.starts_with(month));
    let readings = match numbers(&text)[..] {
        [a, b, c] if text.contains(['年', '년']) => [day(a, b, c), None, None],
        // No locale puts the month first with dots.
        [a, b, c] if text.contains('.') => [day(a, b, c), None, day(c, b, a)],
        [a, b, c] => [day(a, b, c), day(c, a, b), day(c, b, a)],
        [number, year] => {
            let month = text.split(|c: char| !c.is_alphabetic()).filter_map(month_named).next_back()?;
            [None, None, day(year, month as i64 + 1, number)]
        }
        _ => return None,
    };
    readings.iter().any(Option::is_some).then_some(PrintedDate(readings))
}

fn day(year: i64, month: i64, day: i64) -> Option<Date> {
    let year = if year < 100 { year + 2000 } else { year };
    Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// The numbers in `text`, in any script's digits.
fn numbers(text: &str) -> Vec<i64> {
    let runs = text.split(|c: char| !c.is_numeric()).filter(|digits| !digits.is_empty());
    runs.filter_map(|digits| int_text(digits.as_bytes())?.parse().ok()).collect()
}
