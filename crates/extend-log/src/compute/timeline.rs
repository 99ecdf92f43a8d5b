//! From the stamps that sysstat prints, as a rule without a date or a zone, to Unix seconds.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::model::stamp::{
    DATE_ORDERS, DAY_SECONDS, Day, LONGEST_STEP_BACK_SECONDS, Period, Since, Stamp, Time,
};

pub const USE_ISO: &str = "record with S_TIME_FORMAT=ISO";

/// A sample's own stamp, and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub start: Option<i64>,
    pub end: i64,
}

impl Interval {
    /// The time that the sample certainly lies within. A stamp is cut to whole seconds, so its sample may
    /// have ended almost a second later.
    pub fn period(&self) -> Option<Period> {
        self.start.map(|start| Period { start, end: self.end + 1 })
    }
}

pub type Timeline = Vec<Interval>;

/// A timeline for each way to read the dates: `03/11/22` has three, and `2026-12-25` one.
pub fn readings(stamps: &[Stamp], zone: &TimeZone) -> Vec<Timeline> {
    let mut readings = Vec::new();
    for timeline in (0..DATE_ORDERS).filter_map(|order| timeline(stamps, order, zone)) {
        if !readings.contains(&timeline) {
            readings.push(timeline);
        }
    }
    readings
}

fn timeline(stamps: &[Stamp], date_order: usize, zone: &TimeZone) -> Option<Timeline> {
    let mut intervals = Timeline::with_capacity(stamps.len());
    let mut last_end = None;
    for stamps in stamps.chunk_by(|a, b| a.day == b.day) {
        let (date, zone) = match stamps[0].day {
            Day::Began { date, .. } if starts_after_midnight(stamps) => {
                (date.0[date_order]?.tomorrow().ok(), zone)
            }
            Day::Began { date, .. } => (Some(date.0[date_order]?), zone),
            Day::Local(date) => (Some(date), zone),
            Day::Utc(date) => (Some(date), &TimeZone::UTC),
            Day::Unknown => (None, zone),
        };
        let mut clock = Clock { date, zone, last: None };
        for stamp in stamps {
            let since = match stamp.since {
                Since::Time(time) => clock.advance(time),
                Since::Unknown | Since::SecondsBefore(_) => None,
            };
            let end = clock.advance(stamp.time?)?;
            let start = match stamp.since {
                // The length is rounded, so the stamp before is the better start, unless a restart lies between.
                Since::SecondsBefore(length) => {
                    let start = end - i64::from(length);
                    last_end.filter(|last_end: &i64| last_end.abs_diff(start) <= 1).or(Some(start))
                }
                Since::Unknown | Since::Time(_) => since,
            };
            last_end = Some(end);
            intervals.push(Interval { start, end });
        }
    }
    Some(intervals)
}

/// mpstat's JSON has the date on which it began, and no time before the first sample's end.
fn starts_after_midnight(stamps: &[Stamp]) -> bool {
    let seconds = |stamp: &Stamp| match stamp.time? {
        Time::OfDay(time) => Some(time.duration_since(jiff::civil::Time::midnight()).as_secs()),
        Time::Unix(_) => None,
    };
    let [first, second, ..] = stamps else {
        return false;
    };
    let times = seconds(first).zip(seconds(second)).filter(|_| first.since == Since::Unknown);
    times.is_some_and(|(first, second)| first < (second - first).rem_euclid(DAY_SECONDS))
}

/// Follows the times of day through midnight and the end of summer time.
struct Clock<'a> {
    date: Option<Date>,
    zone: &'a TimeZone,
    last: Option<i64>,
}

impl Clock<'_> {
    fn advance(&mut self, time: Time) -> Option<i64> {
        let time = match time {
            Time::Unix(seconds) => return Timestamp::from_second(seconds).ok().map(Timestamp::as_second),
            Time::OfDay(time) => time,
        };
        let mut now = self.on(self.date?, time)?;
        if self.last.is_some_and(|last| last - now > LONGEST_STEP_BACK_SECONDS) {
            self.date = self.date?.tomorrow().ok();
            now = self.on(self.date?, time)?;
        }
        self.last = Some(now);
        self.last
    }

    /// A time that comes twice that day is the second one only if the first is past.
    fn on(&self, date: Date, time: jiff::civil::Time) -> Option<i64> {
        let twice = self.zone.to_ambiguous_timestamp(date.to_datetime(time));
        let earlier = twice.compatible().ok()?.as_second();
        if self.last.is_none_or(|last| earlier >= last) {
            Some(earlier)
        } else {
            Some(twice.later().ok()?.as_second())
        }
    }
}
