//! `--window`: gives each record the samples that lie wholly within its times.

use anyhow::{Result, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use shared::base::Warnings;
use shared::base::text::{counted, excerpt};

use super::timeline::{self, Timeline};
use crate::model::stamp::{Day, Period, Since};
use crate::model::sweep::{LoggedRecord, Recording, Sweep};

const USE_ISO: &str = "record with S_TIME_FORMAT=ISO";

/// Puts the loads of every recording in order of time. One whose times stay open loses its loads.
pub fn place_recordings(sweep: &mut Sweep, zone: &TimeZone, warnings: &mut Warnings) {
    let mut logged = vec![None; sweep.recordings.len()];
    for configuration in &sweep.configurations {
        let period = &mut logged[configuration.recording.0];
        *period = Period::around(period.iter().copied().chain(configuration.period));
    }
    for (recording, logged) in sweep.recordings.iter_mut().zip(logged) {
        let Some(logged) = logged.filter(|_| !recording.loads.is_empty()) else { continue };
        let name = recording.file.clone().unwrap_or_default();
        let name = name.display();
        match choose_timeline(recording, logged, zone) {
            Ok(timeline) => {
                let overlapping = arrange(recording, timeline);
                if overlapping > 0 {
                    let message = format_args!(
                        "{name}: the clock goes back, so the times of {} come twice, and those are left out; \
                         if summer time ended, set TZ to the recording's zone",
                        counted(overlapping, "sample")
                    );
                    warnings.add("files whose clock goes back", message);
                }
            }
            Err(cause) => {
                warnings.add("files without load", format_args!("{name}: {cause}; its records get no load"));
                recording.loads.clear();
            }
        }
        if let Some((word, own)) = foreign_zone(recording, zone).filter(|_| sweep.has_absolute_times) {
            let message =
                format_args!("{name}: its times say {word}, but are read as {own}; set TZ to their zone");
            warnings.add("files from another time zone", message);
        }
    }
}

/// Of the ways to read the recording's dates, the one that meets the log's.
fn choose_timeline(recording: &Recording, logged: Period, zone: &TimeZone) -> Result<Timeline> {
    let mut readings = timeline::readings(&recording.stamps, zone);
    if readings.is_empty() {
        bail!(why_undated(recording));
    }
    let whole = |timeline: &Timeline| Period::around(timeline.iter().flatten().copied());
    let meeting: Vec<Period> =
        readings.iter().filter_map(whole).filter(|whole| whole.overlaps(logged)).collect();
    if let [one, another, ..] = meeting[..] {
        let (one, another) = (shown(one.start, zone), shown(another.start, zone));
        bail!(
            "its date is ambiguous: it may begin at {one} or at {another}, and the log spans both; {USE_ISO}"
        );
    }
    // If none meets the log, the nearest is the one to show in the message.
    readings.sort_by_key(|timeline| {
        whole(timeline).map(|whole| (!whole.overlaps(logged), whole.start.abs_diff(logged.start)))
    });
    let nearest = readings.swap_remove(0);
    if whole(&nearest).is_none() {
        let is_since_boot = recording.stamps[0].since == Since::Boot;
        bail!(if is_since_boot {
            "the mean since boot lies in no window"
        } else {
            "no sample has a known start"
        });
    }
    Ok(nearest)
}

fn why_undated(recording: &Recording) -> String {
    let mut samples = recording.stamps.iter().zip(&recording.loads);
    match samples.find(|(stamp, _)| stamp.time.is_none()).map(|(_, load)| &load.timestamp) {
        Some(Some(text)) => format!("'{}' is no sure time of day; {USE_ISO}", excerpt(&**text)),
        Some(None) => "its samples have no times".to_owned(),
        None if recording.stamps.iter().any(|stamp| stamp.day == Day::Unknown) => {
            format!("its date is missing or unreadable; keep sysstat's first line, and {USE_ISO}")
        }
        None => format!("its dates fit no one order of day, month and year; {USE_ISO}"),
    }
}

/// Keeps the loads that have a period, in order of time. Returns how many overlapped an earlier one, and went.
fn arrange(recording: &mut Recording, timeline: Timeline) -> usize {
    recording.stamps = Vec::new();
    let loads = &mut recording.loads;
    loads.iter_mut().zip(timeline).for_each(|(load, period)| load.period = period);
    loads.retain(|load| load.period.is_some());
    let placed = loads.len();
    loads.sort_unstable_by_key(|load| (load.period.map(|period| period.start), load.index));
    let mut last_stamp = i64::MIN;
    loads.retain(|load| match load.period {
        // A period ends a second after its stamp, at which the next begins.
        Some(Period { start, end }) if last_stamp <= start && start < end => {
            last_stamp = end - 1;
            true
        }
        _ => false,
    });
    placed - loads.len()
}

/// The zone that the stamps name and the one that they were read in, if those differ.
fn foreign_zone<'a>(recording: &'a Recording, zone: &TimeZone) -> Option<(&'a str, String)> {
    let word = recording.zone_word.as_deref()?;
    let info = zone.to_offset_info(Timestamp::from_second(recording.loads.first()?.period?.end - 1).ok()?);
    let is_same = word == info.abbreviation() || (["UTC", "GMT"].contains(&word) && info.offset().is_zero());
    (!is_same).then(|| (word, info.abbreviation().to_owned()))
}

/// Adds a record's samples to those of its configuration, or warns that it has none.
pub fn assign(sweep: &mut Sweep, record: LoggedRecord<'_>, warnings: &mut Warnings) {
    let Some((id, window)) = record.configuration.zip(record.window) else { return };
    let samples = sweep.samples_in(id, Some(window));
    if samples.is_empty() && !sweep[sweep[id].recording].loads.is_empty() {
        let message = format_args!(
            "{}:{}: no whole sample lies between the record's times, so it gets no load",
            sweep.log_name, record.line
        );
        warnings.add("records without a whole sample", message);
    }
    sweep.configurations[id.0].samples.add(samples);
}

/// Fails if there are samples, but no record got one.
pub fn check_any_met(sweep: &Sweep, zone: &TimeZone) -> Result<()> {
    let logged = Period::around(sweep.configurations.iter().filter_map(|configuration| configuration.period));
    let loads = sweep.recordings.iter().flat_map(|recording| &recording.loads);
    let recorded = Period::around(loads.filter_map(|load| load.period));
    let Some((logged, recorded)) = logged.zip(recorded).filter(|_| !sweep.has_load()) else {
        return Ok(());
    };
    let range = |start, end| format!("from {} to {}", shown(start, zone), shown(end, zone));
    bail!(
        "no record has a whole sample between its times: the records run {}, and the samples {}. \
         If these should meet, set TZ to the time zone of the recording; if they do, the runs are too short",
        range(logged.start.min(logged.end), logged.end),
        range(recorded.start, recorded.end - 1),
    )
}

fn shown(seconds: i64, zone: &TimeZone) -> String {
    let in_zone = |instant| {
        format!(
            "{} {}",
            zone.to_datetime(instant).strftime("%F %T"),
            zone.to_offset_info(instant).abbreviation()
        )
    };
    Timestamp::from_second(seconds).map_or_else(|_| seconds.to_string(), in_zone)
}
