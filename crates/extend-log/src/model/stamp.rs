//! When a sample was taken, as far as its recording says.

use jiff::civil::Date;

pub const DAY_SECONDS: i64 = 86_400;
/// A stamp that is earlier than the one before by more than this is the next day's. By less, the clock was set back.
pub const LONGEST_STEP_BACK_SECONDS: i64 = 2 * 3600;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp {
    pub day: Day,
    /// The end of the sample. `None` if it is absent, or printed in a way that leaves it open.
    pub time: Option<Time>,
    pub since: Since,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    OfDay(jiff::civil::Time),
    /// From `mpstat -U`.
    Unix(i64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Day {
    #[default]
    Unknown,
    /// mpstat and sar print only the date on which they began. `recording` counts those in one file.
    Began {
        date: PrintedDate,
        recording: u32,
    },
    /// sadf prints each sample's date.
    Local(Date),
    Utc(Date),
}

/// The start of a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Since {
    #[default]
    Unknown,
    Time(Time),
    /// sadf prints each sample's length.
    SecondsBefore(u32),
}

/// What a date such as `03/11/22` means with the year, the month or the day first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrintedDate(pub [Option<Date>; DATE_ORDERS]);

pub const DATE_ORDERS: usize = 3;

/// A stretch of time, in whole Unix seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: i64,
    pub end: i64,
}

impl Period {
    /// From the earliest start to the latest end.
    pub fn around(periods: impl IntoIterator<Item = Self>) -> Option<Self> {
        periods.into_iter().reduce(|a, b| Self { start: a.start.min(b.start), end: a.end.max(b.end) })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}
