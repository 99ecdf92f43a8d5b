//! `  1.000917254 CPU0    6,000,000      instructions   #  0.75  insn per cycle   (45.25%)`
//!
//! perf's default layout: `[time] [place [cpus]] count [unit] event [cgroup] [# metric] [(running%)]`.

use bstr::ByteSlice;
use shared::base::scan::{drop_trailing_spaces, is_digits, skip_spaces, split_while, split_word};

use super::number::{Number, real};
use super::reading::{
    Columns, Layout, Place, Reading, Trust, is_event, place_kind, running_share, timestamp, uncounted,
};
use crate::model::interval::{ALWAYS, Share};
use crate::model::spelling;

/// The count is right-aligned in this many columns.
const COUNT_WIDTH: usize = 18;
/// An empty unit leaves this many spaces between count and event.
const UNITLESS_GAP: usize = 6;
/// `name-1234`: the kernel keeps 15 bytes of a name.
const MAX_PLACE_BYTES: usize = 48;

#[inline(always)]
pub fn parse<'a>(line: &'a [u8], in_block: bool) -> Option<Reading<'a>> {
    let (time_ns, rest) = after_time(line);
    let is_expected = in_block || time_ns.is_some();
    match counter(rest, is_expected) {
        Some(reading) => Some(Reading { time_ns, ..reading }),
        None => Some(Reading { time_ns, ..placed(skip_blanks(rest), is_expected)? }),
    }
}

#[inline(always)]
pub fn after_time(line: &[u8]) -> (Option<u64>, &[u8]) {
    timestamp(skip_blanks(line)).map_or((None, line), |(time, rest)| (Some(time), rest))
}

#[inline(always)]
pub fn skip_blanks(text: &[u8]) -> &[u8] {
    match skip_spaces(text) {
        tabbed @ [b'\t', ..] => tabbed.trim_ascii_start(),
        rest => rest,
    }
}

/// A row that starts with a CPU, a core or a thread, whose name may hold spaces.
#[inline(never)]
fn placed(text: &[u8], is_expected: bool) -> Option<Reading<'_>> {
    let word_ends = (1..text.len().min(MAX_PLACE_BYTES))
        .filter(|&end| text[end].is_ascii_whitespace() && text[end - 1].is_ascii_digit());
    word_ends.map(|end| text.split_at(end)).find_map(|(place, rest)| {
        let after_cpus = match place_kind(place)? {
            Place::Cpus => Some(split_word(skip_blanks(rest))).filter(|(cpus, _)| is_digits(cpus)),
            Place::Cpu | Place::Thread => None,
        };
        let reading = match after_cpus {
            // No number of CPUs follows the core of a `percore` event; but `S0  8  TopdownL1` has no count.
            Some((_, after_cpus)) => counter(after_cpus, is_expected).or_else(|| {
                let is_percore = |event: &[u8]| event.contains_str("percore") || spelling::is_fixed(event);
                counter(rest, is_expected).filter(|reading| is_percore(reading.event))
            }),
            None => counter(rest, is_expected),
        };
        Some(Reading { place, ..reading? })
    })
}

/// A row from the blanks before its count onwards. `is_expected` says that perf's rows belong here.
#[inline(always)]
fn counter(text: &[u8], is_expected: bool) -> Option<Reading<'_>> {
    let start = skip_blanks(text);
    let (value, after_count) = match uncounted(start) {
        Some((why, rest)) => (Err(why), rest),
        None => Number::grouped(start).map(|(number, rest)| (Ok(number), rest))?,
    };
    let words = skip_blanks(after_count);
    let gap = after_count.len() - words.len();
    let (first, after_first) = split_word(words);
    let second = skip_blanks(after_first);

    // A unit follows its count after one space. So did the event, before perf had units.
    let has_unit = !is_tail(second)
        && (first == b"msec" || (after_count.starts_with(b" ") && gap == 1 && !spelling::is_fixed(first)));
    let (mut unit, named) = if has_unit { (first, second) } else { (&b""[..], words) };
    let (mut event, mut rest) = (first, second);
    if has_unit {
        (event, rest) = split_word(named);
        rest = skip_blanks(rest);
    }
    if let Some(after) = rest.strip_prefix(b"(msec)") {
        (unit, rest) = (b"msec", skip_blanks(after));
    } else if let [b'[', b'a'..=b'z', ..] = rest {
        let after = split_word(rest).1;
        (event, rest) = (&named[..named.len() - after.len()], skip_blanks(after));
    }
    let mut cgroup = &b""[..];
    if !is_tail(rest) {
        (cgroup, rest) = split_word(rest);
        rest = skip_blanks(rest);
    }
    if gap == 0 || !is_event(event) || !is_tail(rest) || first == b"seconds" {
        return None;
    }

    // A workload prints "42 items processed" too, but not in perf's columns.
    let width = text.len() - after_count.len();
    let has_perfs_gap = gap >= UNITLESS_GAP || unit == b"msec";
    let is_padded = gap > 1 || width >= COUNT_WIDTH - UNITLESS_GAP;
    let trust = if (is_expected && is_padded)
        || (has_perfs_gap && width >= COUNT_WIDTH)
        || ((has_perfs_gap || is_expected) && (value.is_err() || spelling::is_fixed(event)))
    {
        Trust::Certain
    } else if is_padded || has_perfs_gap || text.len() > start.len() || !rest.is_empty() || value.is_err() {
        Trust::Doubtful
    } else {
        return None;
    };
    Some(Reading {
        time_ns: None,
        place: b"",
        value,
        unit,
        event,
        cgroup,
        running: running(rest).or(Some(ALWAYS)),
        runtime_ns: None,
        trust,
        layout: Layout::Text,
        columns: Some(Columns { count: text.len(), after_count: after_count.len(), after_names: rest.len() }),
        tail: rest,
    })
}

/// Whether only a metric, a spread and a running share are left.
#[inline]
pub fn is_tail(text: &[u8]) -> bool {
    matches!(text, [] | [b'#' | b'(' | b'[', ..])
}

/// `(46.28%)`, `[46.28%]` or `(scaled from 46.28%)` at the end; not `( +- 1.38%)`.
#[inline(always)]
pub fn running(tail: &[u8]) -> Option<Share> {
    let [rest @ .., b'%', b')' | b']'] = drop_trailing_spaces(tail) else { return None };
    let (rest, fraction) = rest.split_last_chunk::<2>()?;
    let ([rest @ .., b'.' | b','] | [rest @ .., 0xd9, 0xab]) = rest else { return None };
    if let [.., b'(', tens, ones] = *rest {
        return running_share(&[tens, ones], fraction);
    }
    let (before, whole) = rest.split_at(rest.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    let before = drop_trailing_spaces(before);
    let is_share = matches!(before, [.., b'(' | b'[']) || before.ends_with(b"scaled from");
    running_share(whole, fraction).filter(|_| is_share)
}

/// The `( +- 1.38% )` of `-r`.
pub fn spread_percent(tail: &[u8]) -> Option<f64> {
    let (_, after) = tail.split_once_str("( +-")?;
    real(after.split_once_str("%")?.0.trim_ascii())
}

/// Where the padding before a timestamp starts, in the middle of a line.
pub fn padded_timestamp(line: &[u8]) -> Option<usize> {
    line.find_iter(" ").find(|&space| timestamp(&line[space + 1..]).is_some())
}

/// Returns the event of ours that a line names which is no row, but stands where one is expected.
pub fn damaged_event(line: &[u8], in_block: bool) -> Option<&[u8]> {
    let rest = timestamp(skip_blanks(line)).map(|(_, rest)| rest).or(in_block.then_some(line))?;
    let columns = split_while(rest, |byte| byte != b'#').0;
    columns.fields_with(char::is_whitespace).take(5).skip(1).find(|word| spelling::is_fixed(word))
}
