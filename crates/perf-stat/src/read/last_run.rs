//! `               169      page-faults                      #    2.845 K/sec                    ( +-  0.40% )`
//!
//! With `-r`, some versions of perf, 6.1 among them, print the counts of the last run beside the mean time.
//! Two things show it: the rates, for which they still divide by the mean clock, and the columns of 6.1.

use bstr::ByteSlice;
use shared::base::scan::split_word;

use super::number::real;
use super::reading::Reading;
use crate::model::interval::Entry;

/// perf 6.1 prints the spread this many columns after the start of the event. 5.10 has 62, and 6.12 has 72.
const SPREAD_COLUMN_OF_6_1: usize = 69;
/// In perf 5.10, a longer name pushes the spread to the right.
const MAX_PADDED_NAME: usize = 25;
const RATE_UNITS: [(&str, f64); 5] =
    [("/sec", 1.0), ("K/sec", 1e3), ("M/sec", 1e6), ("G/sec", 1e9), ("GHz", 1e9)];

/// What the rows of one block of `perf stat -r` show.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    has_columns_of_6_1: bool,
    /// The least and the most milliseconds that the rates can have been divided by.
    divisor_ms: Option<(f64, f64)>,
}

impl Evidence {
    pub fn note(&mut self, line: &[u8], row: &Reading<'_>) {
        if !row.place.is_empty() || !row.cgroup.is_empty() {
            return;
        }
        let column = line.find(row.event).and_then(|start| line[start..].find("( +-"));
        self.has_columns_of_6_1 |= column == Some(SPREAD_COLUMN_OF_6_1) && row.event.len() <= MAX_PADDED_NAME;
        if let Some((least, most)) = divisor_ms(row) {
            let (known_least, known_most) = self.divisor_ms.unwrap_or((least, most));
            self.divisor_ms = Some((known_least.max(least), known_most.min(most)));
        }
    }

    pub fn shows_last_counts(self, entries: &[Entry]) -> bool {
        let clocks = entries.iter().filter(|entry| entry.event.name.is_clock());
        let mut clocks = clocks.filter_map(|entry| Some(entry.value.ok()?.to_f64())).peekable();
        let is_other_clock = |(least, most): (f64, f64)| {
            let possible = least * 0.999 - 0.005..=most * 1.001 + 0.005;
            clocks.peek().is_some() && clocks.all(|clock| !possible.contains(&clock))
        };
        self.has_columns_of_6_1 || self.divisor_ms.is_some_and(is_other_clock)
    }
}

/// A mean count is cut to a whole number, and a rate is rounded to three decimals.
fn divisor_ms(row: &Reading<'_>) -> Option<(f64, f64)> {
    let (rate, rest) = split_word(row.tail.strip_prefix(b"#")?.trim_ascii_start());
    let (unit, rest) = split_word(rest.trim_ascii_start());
    let (_, factor) = RATE_UNITS.iter().find(|(known, _)| known.as_bytes() == unit)?;
    let (count, rate) = (row.value.ok()?.amount.to_f64(), real(rate)?);
    // perf 7 follows the unit with the name of a metric, whose formula may be another.
    let is_plain = row.unit.is_empty() && matches!(rest.trim_ascii_start(), [] | [b'(', ..]);
    let milliseconds = |count: f64, rate: f64| count / (rate * factor) * 1e3;
    (is_plain && rate > 0.0)
        .then(|| (milliseconds(count - 1.0, rate + 0.0005), milliseconds(count + 1.0, rate - 0.0005)))
}
