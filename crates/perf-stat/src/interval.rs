//! The rows of one interval or run, and merging those that count the same thing.

use crate::amount::Amount;
use crate::event::{Event, Levels};

/// A running share of 100%, in hundredths of a percent.
pub const ALWAYS: u16 = 10_000;

/// Why perf printed no count. Of two, the greater says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uncounted {
    NotSupported,
    NotCounted,
}

/// What perf was counting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Unknown,
    /// CPUs, whatever ran on them.
    System,
    /// Tasks, wherever they ran.
    Process,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub event: Event,
    /// Ids; 0 for none.
    pub place: usize,
    pub cgroup: usize,
    pub value: Result<Amount, Uncounted>,
    /// The share of the time for which the counter ran.
    pub running: Option<u16>,
}

impl Entry {
    pub fn key(&self) -> (usize, usize, usize, usize) {
        (self.event.name, self.place, self.cgroup, self.event.pmu)
    }
}

/// Sorts the entries and leaves one for each key. Returns a name that was counted twice alike, if any.
///
/// Repeats are not added: they come from groups that share an event. `cycles:u` and `cycles:k`
/// are added, and beside plain `cycles` each keeps its own name.
pub fn merge_repeats(entries: &mut Vec<Entry>) -> Option<usize> {
    if entries.is_sorted_by(|a, b| a.key() < b.key()) {
        return None;
    }
    let mut repeated = None;
    entries.sort_by_key(Entry::key);
    while entries.windows(2).any(|pair| pair[0].key() == pair[1].key()) {
        let mut merged = Vec::with_capacity(entries.len());
        for alike in entries.chunk_by_mut(|a, b| a.key() == b.key()) {
            alike.sort_by_key(|entry| {
                std::cmp::Reverse((entry.value.is_ok(), entry.event.levels.count_ones(), entry.running))
            });
            let (mut kept, mut parts) = (alike[0], Vec::new());
            for &entry in &alike[1..] {
                let overlap: Levels = entry.event.levels & kept.event.levels;
                match (kept.value, entry.value) {
                    (Ok(sum), Ok(part)) if overlap == 0 => {
                        parts.extend(parts.is_empty().then_some(kept).into_iter().chain([entry]));
                        kept.value = Ok(sum + part);
                        kept.running = lowest(kept.running, entry.running);
                        kept.event.levels |= entry.event.levels;
                    }
                    _ if entry.event.levels != alike[0].event.levels => parts.push(entry),
                    (_, Ok(_)) => repeated = Some(entry.event.name),
                    (_, Err(_)) => {}
                }
            }
            merged.push(kept);
            let renamed =
                |entry: Entry| Entry { event: Event { name: entry.event.own_name, ..entry.event }, ..entry };
            merged.extend(
                parts.into_iter().filter(|entry| entry.event.name != entry.event.own_name).map(renamed),
            );
        }
        *entries = merged;
        entries.sort_by_key(Entry::key);
    }
    repeated
}

/// One entry for the same event on several PMUs, and whether it had to be guessed how to combine them.
///
/// For a process, perf scales each core type's count up to the whole run, so each is an estimate of
/// the whole, and they are weighted by their running shares. System-wide, each covers its own CPUs.
pub fn merge_pmus(entries: &[Entry], scope: Scope) -> (Entry, bool) {
    let counted = || entries.iter().filter_map(|entry| Some((entry.value.ok()?, entry.running)));
    let mut merged = entries
        .iter()
        .copied()
        .max_by_key(|entry| entry.value.map_or_else(|why| why as u8, |_| u8::MAX))
        .unwrap_or(entries[0]);
    if counted().count() < 2 {
        return (merged, false);
    }
    // A count that names no PMU covers them all already.
    if entries[0].event.pmu == 0 && entries[0].value.is_ok() {
        return (entries[0], false);
    }

    let shares = || counted().map(|(_, running)| running.unwrap_or(ALWAYS));
    let total: u32 = shares().map(u32::from).sum();
    let (is_per_process, is_guess) = match scope {
        _ if !merged.event.is_core_type => (false, false),
        Scope::System => (false, false),
        Scope::Process => (true, false),
        // A thread runs on one core at a time, so its shares add up to 100% unless it was multiplexed.
        Scope::Unknown if total.abs_diff(ALWAYS.into()) <= 100 => (true, false),
        Scope::Unknown if shares().any(|share| share == ALWAYS) => (false, false),
        Scope::Unknown => (total < u32::from(ALWAYS), true),
    };
    let weighted = Amount::weighted_mean(counted().map(|(amount, _)| amount).zip(shares()));
    match weighted.filter(|_| is_per_process) {
        Some(mean) => (merged.value, merged.running) = (Ok(mean), Some(total.min(ALWAYS.into()) as u16)),
        None => {
            merged.value = Ok(counted().fold(Amount::default(), |sum, (amount, _)| sum + amount));
            merged.running = counted().filter_map(|(_, running)| running).min();
        }
    }
    // It now covers every core type.
    merged.event.pmu = 0;
    (merged, is_guess)
}

/// The lower of two shares, of those that are known.
#[inline]
pub fn lowest(a: Option<u16>, b: Option<u16>) -> Option<u16> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        (known, None) | (None, known) => known,
    }
}
