//! `1.000917254,CPU0,6000000,,instructions,452500000,45.00,0.75,insn per cycle`
//!
//! `perf stat -x SEP`: `[time] [place [cpus]] count, unit, event, [cgroup], [spread%], runtime, running%, ...`.
//! Nothing is quoted, so the separator can also stand inside a number or an event.

use bstr::ByteSlice;
use shared::base::scan::{integer, is_digits, split_digits, split_while};

use super::number::Number;
use super::reading::{
    Columns, Layout, Place, Reading, Trust, is_event, place_kind, running_share, timestamp, uncounted,
};
use crate::model::interval::Share;
use crate::model::spelling;

const MAX_SEPARATOR_BYTES: usize = 8;
/// How often the separator may stand inside a thread's name or an event.
const MAX_PIECES: usize = 24;

/// A row with whichever separator it has, which is remembered for the next.
pub fn parse<'a>(line: &'a [u8], remembered: &mut Vec<u8>) -> Option<Reading<'a>> {
    let (reading, separator) =
        separators(line).find_map(|separator| Some((parse_with(line, separator)?, separator)))?;
    if reading.trust == Trust::Certain {
        *remembered = separator.to_vec();
    }
    Some(reading)
}

/// A row that follows other text on its line.
pub fn parse_glued(line: &[u8]) -> Option<Reading<'_>> {
    let starts = (1..line.len())
        .filter(|&at| line[at] == b'<' || (line[at].is_ascii_digit() && !line[at - 1].is_ascii_digit()));
    let separator = separators(line).next()?;
    let is_mid_row =
        |at: usize| line[..at].ends_with(separator) || matches!(line[..at], [.., b'0'..=b'9', b'.']);
    let rows = starts
        .take(MAX_PIECES)
        .take_while(|&at| !line[..at].ends_with(separator))
        .filter(|&at| !is_mid_row(at));
    rows.filter_map(|at| parse_with(&line[at..], separator)).find(|reading| reading.trust == Trust::Certain)
}

/// What stands on both sides of the runtime, in `SEP 805127 SEP 100.00`;
/// then the usual ones, for old rows without it.
fn separators(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let without_trailing = |text: &'_ [u8], digits: bool| {
        text.iter().rposition(|byte| byte.is_ascii_digit() != digits).map_or(0, |at| at + 1)
    };
    let ends_share =
        |&at: &usize| split_digits(split_while(&line[at..], |byte| !byte.is_ascii_digit()).1).0.len() == 2;
    let marks =
        (1..line.len()).filter(|&at| line[at - 1].is_ascii_digit() && matches!(line[at], b'.' | b',' | 0xd9));
    let found = marks.take(2 * MAX_PIECES).filter(ends_share).filter_map(move |mark| {
        let share = without_trailing(&line[..mark], true);
        let runtime_end = without_trailing(&line[..share], false);
        let (separator, runtime) = (&line[runtime_end..share], without_trailing(&line[..runtime_end], true));
        ((1..=MAX_SEPARATOR_BYTES).contains(&separator.len()) && line[..runtime].ends_with(separator))
            .then_some(separator)
    });
    found.chain([&b","[..], b";"].into_iter().filter(|usual| line.contains_str(usual)))
}

#[inline]
pub fn parse_with<'a>(line: &'a [u8], separator: &[u8]) -> Option<Reading<'a>> {
    if separator.is_empty() {
        return None;
    }
    let line = line.trim_ascii_start();
    // A summary is recognised by what it is: rows without a time, after rows with one.
    let (time_ns, rest) = match timestamp(line) {
        Some((time, rest)) => (Some(time), rest.strip_prefix(separator)?),
        None => (
            None,
            line.strip_prefix(b"summary").and_then(|rest| rest.strip_prefix(separator)).unwrap_or(line),
        ),
    };
    let fields = Fields { rest: Some(rest), separator };
    let reading = counter(fields).or_else(|| placed(fields))?;
    Some(Reading {
        time_ns,
        trust: if time_ns.is_some() { Trust::Certain } else { reading.trust },
        ..reading
    })
}

#[derive(Clone, Copy)]
struct Fields<'a, 's> {
    rest: Option<&'a [u8]>,
    separator: &'s [u8],
}

impl<'a> Iterator for Fields<'a, '_> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.rest?;
        // Fields are too short for a call of memchr to pay.
        let end = match *self.separator {
            [only] => text.iter().position(|&byte| byte == only),
            _ => text.find(self.separator),
        };
        self.rest = end.map(|end| &text[end + self.separator.len()..]);
        Some(text[..end.unwrap_or(text.len())].trim_ascii())
    }
}

impl<'a> Fields<'a, '_> {
    fn bytes_left(&self) -> usize {
        self.rest.map_or(0, <[u8]>::len)
    }

    fn next_if(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Option<&'a [u8]> {
        let mut ahead = *self;
        let field = ahead.next().filter(|field| wanted(field))?;
        *self = ahead;
        Some(field)
    }

    /// The next fields as one, up to the first that leaves it `complete`.
    fn joined(&mut self, complete: impl Fn(&[u8], Self) -> bool) -> Option<&'a [u8]> {
        let start = self.rest?;
        for _ in 0..MAX_PIECES {
            self.next()?;
            let text = start[..start.len() - self.rest.map_or(0, |rest| rest.len() + self.separator.len())]
                .trim_ascii();
            if complete(text, *self) {
                return Some(text);
            }
        }
        None
    }

    /// The digits of a number before and after its decimal mark. With `-x,` a decimal comma makes two fields.
    fn decimal(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        match split_digits(self.next()?) {
            ([], _) => None,
            (whole, []) if self.separator == b"," => Some((
                whole,
                self.next_if(|field| matches!(field.len(), 2 | 6) && is_digits(field)).unwrap_or_default(),
            )),
            (whole, []) => Some((whole, b"")),
            (whole, [b'.' | b',', fraction @ ..] | [0xd9, 0xab, fraction @ ..]) => Some((whole, fraction)),
            _ => None,
        }
    }

    /// Skips the `17.75%` of `-r`.
    fn skip_spread(&mut self) -> bool {
        let mut ahead = *self;
        ahead.next_if(|field| self.separator == b"," && is_digits(field));
        let is_spread = ahead.next_if(|field| field.ends_with(b"%") && field[0].is_ascii_digit()).is_some();
        if is_spread {
            *self = ahead;
        }
        is_spread
    }
}

fn placed<'a>(mut fields: Fields<'a, '_>) -> Option<Reading<'a>> {
    let place = fields.joined(|label, _| place_kind(label).is_some())?;
    let mut after_cpus = fields;
    let has_cpus = place_kind(place)? == Place::Cpus && after_cpus.next_if(is_digits).is_some();
    // No number of CPUs follows the core of a `percore` event, as in `S0-D0-C0,223,53,msec,...`.
    let without_cpus =
        || counter(fields).filter(|reading| !has_cpus || reading.event.contains_str("percore"));
    let reading = without_cpus().or_else(|| counter(after_cpus)).or_else(|| counter(fields))?;
    Some(Reading { place, ..reading })
}

#[inline]
fn counter<'a>(mut fields: Fields<'a, '_>) -> Option<Reading<'a>> {
    let (count, start) = (fields.bytes_left(), fields.rest?);
    let value = match uncounted(fields.rest?.trim_ascii_start()) {
        Some((why, rest)) => {
            fields.rest = Some(rest.strip_prefix(fields.separator)?);
            Err(why)
        }
        None => Ok(fields.decimal().and_then(|(whole, fraction)| Number::from_parts(whole, fraction))?),
    };
    let after_count = fields.bytes_left() + fields.separator.len();
    let has_split_decimals =
        fields.separator == b"," && start[..count.saturating_sub(after_count)].contains(&b',');
    // Very old rows are `count,event[,cgroup]`, without a unit.
    let mut ahead = fields;
    let is_unit = ahead
        .next()
        .is_some_and(|unit| unit.is_empty() || is_unit(unit) && ahead.next().is_some_and(is_event));
    let unit = if is_unit { fields.next()? } else { b"" };
    let is_whole = |event: &[u8], mut after: Fields<'_, '_>| {
        let has_modifiers_ahead = after.separator == b":"
            && after
                .next()
                .is_some_and(|next| next.iter().any(u8::is_ascii_alphabetic) && !next.contains(&b'/'));
        event.iter().filter(|&&byte| byte == b'/').count() % 2 == 0 && !has_modifiers_ahead
    };
    let event = fields.joined(is_whole).filter(|event| is_event(event))?;

    let mut cgroup = &b""[..];
    if timing(fields).is_none() && !fields.skip_spread() {
        cgroup = fields.next().unwrap_or_default();
        fields.skip_spread();
    }
    let timing = timing(fields);
    let is_row = match timing {
        // A table with row numbers, `0,cycles,8000,50.0` or `1,41,,cs,9,100.00`, is none of perf's:
        // rows got their unit before their runtime, and have one kind of decimal mark.
        Some((_, _, tail)) => {
            let share = &fields.rest?[..fields.bytes_left() - tail.len()];
            is_unit && !(has_split_decimals && share.contains(&b'.'))
        }
        None => {
            fields.bytes_left() == 0
                && !event.contains(&b' ')
                && !cgroup.contains(&b' ')
                && !is_digits(cgroup)
        }
    };
    is_row.then(|| Reading {
        time_ns: None,
        place: b"",
        value,
        unit,
        event,
        cgroup,
        running: timing.map(|(_, share, _)| share),
        runtime_ns: timing.and_then(|(runtime, _, _)| runtime),
        trust: if timing.is_some() { Trust::Certain } else { Trust::Doubtful },
        layout: Layout::Csv,
        columns: timing.map(|_| Columns { count, after_count, after_names: fields.bytes_left() }),
        tail: timing.map_or(b"", |(_, _, tail)| tail),
    })
}

fn is_unit(field: &[u8]) -> bool {
    field == b"msec"
        || (field.len() <= 12
            && !is_digits(field)
            && !field.iter().any(|byte| b"-/_:.".contains(byte))
            && !spelling::is_fixed(field))
}

/// The runtime and the running share, if they come next, and the rest. A spreadsheet drops trailing zeros.
fn timing<'a>(mut fields: Fields<'a, '_>) -> Option<(Option<u64>, Share, &'a [u8])> {
    let runtime = fields.next_if(is_digits)?;
    let share = match fields.decimal()? {
        (whole, []) if whole == b"100" => running_share(whole, b"00"),
        (whole, &[tenths]) => running_share(whole, &[tenths, b'0']),
        (whole, fraction) => running_share(whole, fraction),
    };
    Some((integer(runtime), share?, fields.rest.unwrap_or_default()))
}

/// Returns the event of a line that is no row but has its fields: an event of ours and a runtime, or a clock.
pub fn damaged_event<'a>(line: &'a [u8], separator: &[u8]) -> Option<&'a [u8]> {
    [separator, b",", b";", b"\t"].into_iter().filter(|separator| !separator.is_empty()).find_map(
        |separator| {
            let fields: Vec<&[u8]> = line
                .split_str(separator)
                .take(MAX_PIECES)
                .map(|field| field.trim_with(|c| c == '"'))
                .collect();
            let has_runtime = |pair: &&[&[u8]]| is_digits(pair[1]) && spelling::is_fixed(pair[0]);
            let is_clock =
                |pair: &&[&[u8]]| pair[0].trim_ascii() == b"msec" && pair[1].contains_str("-clock");
            let event = fields.windows(2).skip(2).find(has_runtime).map(|pair| pair[0]);
            event
                .or_else(|| fields.windows(2).find(is_clock).map(|pair| pair[1]))
                .filter(|_| fields.len() >= 5)
        },
    )
}
