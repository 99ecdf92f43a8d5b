//! `--window`: gives each record the samples that lie wholly within its times.

use anyhow::{Result, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use shared::base::Warnings;
use shared::base::text::{counted, excerpt};

use super::timeline::{self, Interval, Timeline, USE_ISO};
use crate::model::recording::Recording;
use crate::model::stamp::{Day, Period};
use crate::model::sweep::{LoggedRecord, Sweep};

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
        match place(recording, logged, zone, sweep.has_absolute_times) {
            Ok(0) => {}
            Ok(overlapping) => {
                let message = format_args!(
                    "{name}: the clock goes back, so the times of {} come twice, and those are left out; \
                         if summer time ended, set TZ to the recording's zone",
                    counted(overlapping, "sample")
                );
                warnings.add("files whose clock goes back", message);
            }
            Err(cause) => {
                warnings.add("files without load", format_args!("{name}: {cause}; its records get no load"));
                recording.loads.clear();
            }
        }
    }
}

/// Returns how many samples were left out because their times come twice.
fn place(recording: &mut Recording, logged: Period, zone: &TimeZone, zone_matters: bool) -> Result<usize> {
    let word = recording.zone_word.as_deref().filter(|_| zone_matters);
    let timeline = match word {
        Some("UTC" | "GMT") => choose_timeline(recording, logged, &TimeZone::UTC)?,
        _ => choose_timeline(recording, logged, zone)?,
    };
    if let Some(word) = word.filter(|word| !["UTC", "GMT"].contains(word)) {
        let own = zone.to_offset_info(Timestamp::from_second(timeline[0].end)?);
        if own.abbreviation() != word {
            bail!(
                "its times say {}, but TZ says {}; set TZ to their zone",
                excerpt(word),
                own.abbreviation()
            );
        }
    }
    Ok(arrange(recording, timeline))
}

/// Of the ways to read the recording's dates, the one that meets the log's.
fn choose_timeline(recording: &Recording, logged: Period, zone: &TimeZone) -> Result<Timeline> {
    let mut readings = timeline::readings(&recording.stamps, zone);
    if readings.is_empty() {
        bail!(why_undated(recording));
    }
    let whole = |timeline: &Timeline| Period::around(timeline.iter().filter_map(Interval::period));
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
        bail!("no sample has a known start");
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

/// Keeps the loads that have a period, in order of time. Returns how many overlapped another, and went.
///
/// Of two recordings of the same time, one is enough. Where one recording's clock went back, nothing says which
/// of the two samples a run had, so both go.
fn arrange(recording: &mut Recording, timeline: Timeline) -> usize {
    let stamps = std::mem::take(&mut recording.stamps);
    let mut order: Vec<(Period, usize)> =
        timeline.into_iter().zip(0..).filter_map(|(own, position)| Some((own.period()?, position))).collect();
    order.sort_unstable_by_key(|&(period, position)| (period.start, position));
    let (loads, placed) = (&mut recording.loads, order.len());
    let mut last: Option<(Period, usize)> = None;
    for (period, position) in order.into_iter().filter(|(period, _)| period.start < period.end) {
        match last {
            // A period ends a second after its stamp, at which the next begins.
            Some((before, earlier)) if period.start < before.end - 1 => {
                loads[earlier].period.take_if(|_| stamps[earlier].day == stamps[position].day);
            }
            _ => (loads[position].period, last) = (Some(period), Some((period, position))),
        }
    }
    loads.retain(|load| load.period.is_some());
    loads.sort_unstable_by_key(|load| (load.period.map(|period| period.start), load.index));
    let lengths = loads.iter().filter_map(|load| load.period).map(|period| period.end - 1 - period.start);
    recording.seconds_before =
        lengths.scan(0, |sum, length| Some(std::mem::replace(sum, *sum + length))).collect();
    placed - loads.len()
}

/// Adds a record's samples to those of its configuration, or warns that it has none.
pub fn assign(sweep: &mut Sweep, record: LoggedRecord<'_>, warnings: &mut Warnings) {
    let Some((id, window)) = record.configuration.zip(record.window) else { return };
    let (samples, recording) = (sweep.samples_in(id, Some(window)), &sweep[sweep[id].recording]);
    let at = format_args!("{}:{}", sweep.log_name, record.line);
    if samples.is_empty() && !recording.loads.is_empty() {
        match recording.seconds_covered(recording.samples_in(window), window) {
            0 => {
                let message =
                    format_args!("{at}: no whole sample lies between the record's times, so it gets no load");
                warnings.add("records without a whole sample", message);
            }
            covered => {
                let run = window.end - window.start;
                let message = format_args!(
                    "{at}: the samples cover only {covered} s of the run's {run} s, so it gets no load"
                );
                warnings.add("runs that the samples cover little of", message);
            }
        }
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
        "no record's run is covered by whole samples: the records run {}, and the samples {}. \
         If these should meet, set TZ to the time zone of the recording; if they do, the runs or the recording are too short",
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
