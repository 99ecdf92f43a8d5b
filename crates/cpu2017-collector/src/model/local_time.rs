//! A reading of the benchmark machine's clock.

use bstr::ByteSlice;
use shared::base::scan::integer;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Year, month, day, hour, minute and second. Logs name no time zone, so it only orders one machine's events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LocalTime([u64; 6]);

impl LocalTime {
    /// Reads the start of `2019-04-06 19:42:56` or `Sat Apr  6 19:42:56 2019`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let parts = text.fields_with(|c| !c.is_ascii_alphanumeric()).take(7).collect::<Vec<_>>();
        let month = parts.get(1).and_then(|name| MONTHS.iter().position(|month| month.as_bytes() == *name));
        let number = |at: usize| integer(parts.get(at)?);
        let time = match month {
            Some(month) => [number(6)?, month as u64 + 1, number(2)?, number(3)?, number(4)?, number(5)?],
            None => [number(0)?, number(1)?, number(2)?, number(3)?, number(4)?, number(5)?],
        };
        // A file that breaks off in the year must not date a run to the year 20.
        (time[0] >= 1970).then_some(Self(time))
    }

    /// Whether a run that `began` then came after what `ended`. It is false unless both are known.
    pub fn follows(began: Option<Self>, ended: Option<Self>) -> bool {
        ended.is_some() && began >= ended
    }
}
