//! `82898664,ns,duration_time,82898664,100.00,,`
//!
//! `elapsed`, `user` and `sys`, from perf's last lines or else from its events.

use crate::model::amount::Amount;
use crate::model::count::{DURATION_TIME, ELAPSED, SYS, SYSTEM_TIME, USER, USER_TIME};
use crate::model::event::Names;
use crate::model::ids::EventId;
use crate::model::interval::{Entry, Uncounted};

/// No command starts and ends in less. perf prints such a time, or 0, if it did not time the command.
const SHORTEST_RUN_S: f64 = 1e-5;

/// Adds the times that only events give, as with `-x`.
pub fn take_from_events(names: &Names<'_>, entries: &mut [Entry], times: &mut Vec<Entry>) {
    for (time, event) in [(ELAPSED, DURATION_TIME), (USER, USER_TIME), (SYS, SYSTEM_TIME)] {
        if names.has(event) {
            take_from_event(time, event, entries, times);
        }
    }
}

fn take_from_event(time: EventId, event: EventId, entries: &mut [Entry], times: &mut Vec<Entry>) {
    let mut counted = entries.iter().filter(|entry| entry.event.name == event && entry.value.is_ok());
    match counted.next().copied() {
        Some(_) if times.iter().any(|known| known.event.name == time && known.value.is_ok()) => {}
        Some(first) => {
            // The same time passes on every CPU, but each has its own part of `user` and `sys`.
            let others = counted.filter(|entry| time != ELAPSED && entry.cgroup == first.cgroup);
            let rest = others.filter_map(|entry| entry.value.ok()).reduce(|sum, part| sum + part);
            let seconds = first.value.map(|own| (own + rest.unwrap_or_default()).divided_by(1_000_000_000));
            let spread_percent = first.spread_percent.filter(|_| rest.is_none());
            times.retain(|known| known.event.name != time);
            times.push(Entry { spread_percent, ..Entry::time(time, seconds) });
        }
        // Time does not stand still, so unlike the count of a sleeping task, this one was missed.
        None if time == ELAPSED => {
            let is_missed =
                |entry: &&mut Entry| entry.event.name == event && entry.value == Err(Uncounted::NotCounted);
            entries.iter_mut().filter(is_missed).for_each(|entry| entry.running = Some(0));
        }
        None => {}
    }
}

/// Takes the value from a whole run's impossible duration, and from the zeros that come with it.
pub fn drop_impossible(entries: &mut [Entry], times: &mut [Entry]) {
    let is_impossible = |time: &Entry| {
        time.event.name == ELAPSED && time.value.is_ok_and(|seconds| seconds.to_f64() < SHORTEST_RUN_S)
    };
    if !times.iter().any(is_impossible) {
        return;
    }
    for entry in entries.iter_mut().filter(|entry| entry.event.name == DURATION_TIME).chain(times) {
        if [ELAPSED, DURATION_TIME].contains(&entry.event.name) || entry.value.is_ok_and(Amount::is_zero) {
            entry.value = Err(Uncounted::NoTime);
        }
    }
}
