//! A recording that has no log: its samples by the clock on the wall, and the part between `--from` and `--to`.
//!
//! Times here are seconds since 1970 on that clock. Stamps without a zone thus stay as they were printed.

use std::str::FromStr;

use anyhow::{Result, bail};
use jiff::civil::{self, Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::timeline::{self, Interval, Timeline, USE_ISO};
use crate::model::load::Load;
use crate::model::recording::Recording;
use crate::model::stamp::{DAY_SECONDS, Day, Period, Stamp, Time};

const EPOCH: Date = civil::date(1970, 1, 1);
/// `--from 09:00` means this morning, not tomorrow's, to a recording that began up to this much later.
const LATE_START_SECONDS: i64 = 3600;

pub struct Series {
    pub host: Option<String>,
    pub loads: Vec<Load>,
    /// One for each load, unless a stamp is no sure time.
    pub times: Option<Vec<Period>>,
    /// Without a date, the times count from the midnight before the first.
    pub is_dated: bool,
}

/// `--from` or `--to`.
#[derive(Clone, Copy, Debug)]
pub enum Bound {
    TimeOfDay(civil::Time),
    Day(Date),
    Local(DateTime),
    Absolute(Timestamp),
}

#[derive(Clone, Debug)]
pub struct Part {
    pub from: Option<Bound>,
    pub to: Option<Bound>,
    /// In which Unix seconds and sadf's UTC stamps are shown.
    pub zone: TimeZone,
}

impl FromStr for Bound {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let of_date = |pieces: Pieces<'_>| match (pieces.time(), pieces.to_numeric_offset()) {
            (None, _) => Some(Self::Day(pieces.date())),
            (Some(time), None) => Some(Self::Local(pieces.date().to_datetime(time))),
            (Some(_), Some(_)) => text.parse().ok().map(Self::Absolute),
        };
        let of_time = |layout| civil::Time::strptime(layout, text).ok().map(Self::TimeOfDay);
        let bound = Pieces::parse(text).ok().and_then(of_date);
        let bound = bound.or_else(|| ["%H:%M:%S", "%H:%M"].into_iter().find_map(of_time));
        bound.ok_or("expected a time such as 14:30, 14:30:05, 2026-03-14 or 2026-03-14T14:30")
    }
}

impl Part {
    /// The time of a bound that has a date. A day as the end includes all of it.
    fn dated(&self, bound: Bound, is_end: bool) -> Option<i64> {
        match bound {
            Bound::TimeOfDay(_) => None,
            Bound::Day(date) => Some(seconds(date.into()) + if is_end { DAY_SECONDS } else { 0 }),
            Bound::Local(time) => Some(seconds(time)),
            Bound::Absolute(instant) => Some(seconds(self.zone.to_datetime(instant))),
        }
    }

    fn has_date(&self) -> bool {
        [self.from, self.to].into_iter().flatten().any(|bound| self.dated(bound, false).is_some())
    }

    /// A time of day is the first such in the `whole` recording and, for `--to`, the first after `--from`.
    fn period(&self, whole: Period) -> Period {
        let next = |time: civil::Time, after: i64| {
            after + (seconds(EPOCH.to_datetime(time)) - after).rem_euclid(DAY_SECONDS)
        };
        let in_recording = |time| match next(time, whole.start - LATE_START_SECONDS) {
            within if within <= whole.end => within,
            _ => next(time, whole.start - whole.start.rem_euclid(DAY_SECONDS)),
        };
        let start = self.from.and_then(|from| match from {
            Bound::TimeOfDay(time) => Some(in_recording(time)),
            _ => self.dated(from, false),
        });
        let end = self.to.and_then(|to| match (to, start) {
            (Bound::TimeOfDay(time), Some(start)) => Some(next(time, start + 1)),
            (Bound::TimeOfDay(time), None) => Some(in_recording(time)),
            _ => self.dated(to, true),
        });
        Period { start: start.unwrap_or(i64::MIN), end: end.unwrap_or(i64::MAX) }
    }
}

impl Series {
    /// The dates in `part` may say which way one such as `03/04/26` is meant, but only if the recording `is_alone`:
    /// among several, each would claim the day that is asked for.
    pub fn new(Recording { host, loads, mut stamps, .. }: Recording, part: &Part, is_alone: bool) -> Self {
        let mut readings = timeline::readings(&stamps, &TimeZone::UTC);
        if is_alone && readings.len() > 1 {
            let bounds = [part.from, part.to].into_iter().flatten();
            let days: Vec<i64> = bounds.filter_map(|bound| Some(day(part.dated(bound, false)?))).collect();
            readings.retain(|times| times.iter().any(|own| days.contains(&day(own.end))));
        }
        let is_dated = readings.len() == 1;
        if !is_dated {
            stamps.iter_mut().for_each(|stamp| stamp.day = Day::Local(EPOCH));
            readings = timeline::readings(&stamps, &TimeZone::UTC);
        }
        let times = readings.pop().map(|timeline| on_the_wall(timeline, &stamps, &loads, &part.zone));
        Self { host, loads, times, is_dated }
    }

    /// Keeps the samples that lie wholly within `part`, as sar's `-s` and `-e` do.
    pub fn keep(&mut self, part: &Part) -> Result<()> {
        if part.from.is_none() && part.to.is_none() {
            return Ok(());
        }
        let Some((whole, times)) = self.period().zip(self.times.as_mut()) else {
            bail!("its stamps are no sure times of day, so --from and --to can choose nothing; {USE_ISO}");
        };
        if part.has_date() && !self.is_dated {
            bail!("its date is missing or ambiguous; give --from and --to as times of day, or {USE_ISO}");
        }
        let period = part.period(whole);
        let is_inside = |own: &Period| period.start <= own.start && own.end <= period.end;
        let mut verdicts = times.iter().map(is_inside);
        self.loads.retain(|_| verdicts.next() == Some(true));
        times.retain(is_inside);
        Ok(())
    }

    pub fn period(&self) -> Option<Period> {
        Period::around(self.times.iter().flatten().copied())
    }

    /// `2026-03-14 10:00:01`, or `10:00:01` without a date.
    pub fn text(&self, time: i64) -> String {
        date_time(time).strftime(if self.is_dated { "%F %T" } else { "%T" }).to_string()
    }

    /// The end of a sample, or its stamp as printed if that is no sure time.
    pub fn timestamp(&self, position: usize) -> Option<String> {
        let printed = || self.loads[position].timestamp.as_deref().map(str::to_owned);
        self.times.as_ref().map(|times| self.text(times[position].end)).or_else(printed)
    }
}

fn on_the_wall(timeline: Timeline, stamps: &[Stamp], loads: &[Load], zone: &TimeZone) -> Vec<Period> {
    let period = |((Interval { start, end }, stamp), load): ((Interval, &Stamp), &Load)| {
        let is_absolute = matches!(stamp.day, Day::Utc(_)) || matches!(stamp.time, Some(Time::Unix(_)));
        let instant = Timestamp::from_second(end).ok().filter(|_| is_absolute);
        let offset = i64::from(instant.map_or(Offset::UTC, |instant| zone.to_offset(instant)).seconds());
        let start = start.filter(|&start| start <= end).unwrap_or(end - i64::from(load.length.unwrap_or(0)));
        Period { start: start + offset, end: end + offset }
    };
    timeline.into_iter().zip(stamps).zip(loads).map(period).collect()
}

fn seconds(time: DateTime) -> i64 {
    time.duration_since(EPOCH.into()).as_secs()
}

pub fn date_time(seconds: i64) -> DateTime {
    DateTime::from(EPOCH).saturating_add(SignedDuration::from_secs(seconds))
}

/// Counted from 1970.
pub fn day(seconds: i64) -> i64 {
    seconds.div_euclid(DAY_SECONDS)
}
