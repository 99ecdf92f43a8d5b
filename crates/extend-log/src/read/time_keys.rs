//! `start=1798227213.367 end=2026-12-25T20:33:37.673`: when a record's run took place.

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use shared::base::text::{excerpt, list};
use shared::io::logfile::{RecordText, pairs};

use crate::model::stamp::Period;

/// The keys that `--window` names.
#[derive(Clone, Debug)]
pub struct TimeKeys {
    start: String,
    end: String,
    /// Of times that name none, as the recordings' do not.
    pub zone: TimeZone,
}

/// A record's times, narrowed to whole seconds.
pub struct Window {
    pub period: Period,
    /// They are Unix seconds or have an offset, so that the recording's time zone matters.
    pub is_absolute: bool,
}

struct Moment {
    instant: Timestamp,
    is_absolute: bool,
}

impl TimeKeys {
    pub fn in_system_zone(start: String, end: String) -> Result<Self> {
        Ok(Self { start, end, zone: system_zone()? })
    }

    pub fn names(&self) -> [&[u8]; 2] {
        [self.start.as_bytes(), self.end.as_bytes()]
    }

    pub fn window(&self, record: RecordText<'_>) -> Result<Window> {
        let (start, end) = (self.moment(record, &self.start)?, self.moment(record, &self.end)?);
        if end.instant < start.instant {
            bail!("its {} is before its {}", self.end, self.start);
        }
        let first_second = start.instant.as_second() + i64::from(start.instant.subsec_nanosecond() > 0);
        Ok(Window {
            period: Period { start: first_second, end: end.instant.as_second() },
            is_absolute: start.is_absolute || end.is_absolute,
        })
    }

    fn moment(&self, record: RecordText<'_>, key: &str) -> Result<Moment> {
        let fields = || pairs(record.params).chain(pairs(record.attributes)).flatten();
        let Some((_, text)) = fields().filter(|(name, _)| *name == key.as_bytes()).last() else {
            bail!("it has no {key} among its keys ({})", list(fields().map(|(name, _)| excerpt(name))));
        };
        self.parse(text).with_context(|| format!("{key}={}", excerpt(text)))
    }

    fn parse(&self, text: &[u8]) -> Result<Moment> {
        if let Some(instant) = unix_time(text) {
            return Ok(Moment { instant, is_absolute: true });
        }
        let malformed = || anyhow!("neither Unix seconds nor a time such as 2026-12-25T20:33:37");
        let pieces = Pieces::parse(text).map_err(|_| malformed())?;
        let wall_clock = pieces.date().to_datetime(pieces.time().ok_or_else(malformed)?);
        let offset = pieces.to_numeric_offset();
        let instant = match offset {
            Some(offset) => offset.to_timestamp(wall_clock).map_err(|_| malformed())?,
            None => self.zone.to_ambiguous_timestamp(wall_clock).unambiguous().map_err(|_| {
                anyhow!("the clocks of TZ repeat or skip this time; log Unix seconds or an offset")
            })?,
        };
        Ok(Moment { instant, is_absolute: offset.is_some() })
    }
}

pub fn system_zone() -> Result<TimeZone> {
    match (TimeZone::try_system(), std::env::var_os("TZ")) {
        (Ok(zone), _) => Ok(zone),
        (Err(_), Some(name)) => bail!("TZ={}: no such time zone", name.display()),
        // As the C library does on a machine without /etc/localtime.
        (Err(_), None) => Ok(TimeZone::UTC),
    }
}

/// bash's `$EPOCHREALTIME` has the locale's decimal comma.
fn unix_time(text: &[u8]) -> Option<Timestamp> {
    let seconds: f64 = str::from_utf8(text).ok()?.replace(',', ".").parse().ok()?;
    Timestamp::from_duration(jiff::SignedDuration::try_from_secs_f64(seconds).ok()?).ok()
}
