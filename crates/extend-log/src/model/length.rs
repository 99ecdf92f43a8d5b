//! How long each sample of a recording was, as far as its stamps say.

use super::stamp::{DAY_SECONDS, LONGEST_STEP_BACK_SECONDS, Since, Stamp, Time};

/// The clocks go forward by this much when summer time begins.
const SUMMER_TIME_SECONDS: u32 = 3600;

/// The length of each sample in seconds, or `None` where its recording shows no length at all.
///
/// Stamps are cut to whole seconds, so a length within a second of the recording's usual one is the usual one.
/// So is one that the stamps leave open, as that of the first sample of mpstat's JSON.
pub fn lengths(stamps: &[Stamp]) -> Vec<Option<u32>> {
    let mut lengths = Vec::with_capacity(stamps.len());
    for recording in stamps.chunk_by(|a, b| a.day == b.day) {
        let mut known: Vec<u32> = recording.iter().filter_map(printed).filter(|&length| length > 0).collect();
        known.sort_unstable();
        let usual = known.get(known.len().saturating_sub(1) / 2).copied();
        let mut before = None;
        for stamp in recording {
            let own = printed(stamp);
            let is_near = |length: u32| own.is_some_and(|own| own.abs_diff(length) <= 1);
            let is_by_clock = matches!((stamp.since, stamp.time), (Since::Time(_), Some(Time::OfDay(_))));
            lengths.push(match (own, usual) {
                // One late stamp makes two samples of a second look like 2 s and 0 s.
                (Some(0), Some(1)) if before == Some(2) => usual,
                (Some(0), _) => own,
                (None, _) => usual,
                (_, Some(length)) if is_near(length) => usual,
                (_, Some(length)) if is_by_clock && is_near(length + SUMMER_TIME_SECONDS) => usual,
                _ => own,
            });
            before = own;
        }
    }
    lengths
}

fn printed(stamp: &Stamp) -> Option<u32> {
    match (stamp.since, stamp.time) {
        (Since::SecondsBefore(length), _) => Some(length),
        (Since::Time(Time::Unix(start)), Some(Time::Unix(end))) => (end - start).try_into().ok(),
        (Since::Time(Time::OfDay(start)), Some(Time::OfDay(end))) => {
            let length = end.duration_since(start).as_secs().rem_euclid(DAY_SECONDS);
            (length < DAY_SECONDS - LONGEST_STEP_BACK_SECONDS).then_some(length as u32)
        }
        _ => None,
    }
}
