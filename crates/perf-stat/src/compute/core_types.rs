//! One count from those of several PMUs, such as `cpu_core/cycles/` and `cpu_atom/cycles/`.
//!
//! System-wide, each core type covers its own CPUs, and the counts add up. For a process, perf scales
//! each one's count up to the whole run, so that each is an estimate of the whole.

use foldhash::HashMap;

use crate::model::amount::Amount;
use crate::model::count::TASK_CLOCK;
use crate::model::ids::PmuId;
use crate::model::interval::{ALWAYS, Entry, Scope, Share};

/// Shares that are closer than this, in hundredths of a percent, are the same share, read a moment apart.
const SAME_SHARE: Share = 5;

pub struct Merged {
    pub entry: Entry,
    /// How many PMUs counted.
    pub core_types: usize,
    /// The output does not say whether a process or the system was counted.
    pub is_guess: bool,
}

/// One entry for each event, place and cgroup of an interval.
pub fn merge(entries: &mut [Entry], scope: Scope) -> impl Iterator<Item = Merged> {
    entries.sort_by_key(Entry::key);
    let interval = Interval {
        scope,
        task_clock: entries.iter().find(|entry| entry.event.name == TASK_CLOCK).copied(),
        is_multiplexed: has_shares_that_differ(entries),
    };
    let differ_in_pmu_alone =
        |a: &Entry, b: &Entry| (a.event.name, a.place, a.cgroup) == (b.event.name, b.place, b.cgroup);
    entries.chunk_by(differ_in_pmu_alone).map(move |alike| interval.merge(alike))
}

/// What the other rows of an interval tell.
#[derive(Clone, Copy)]
struct Interval {
    scope: Scope,
    task_clock: Option<Entry>,
    is_multiplexed: bool,
}

impl Interval {
    fn merge(self, alike: &[Entry]) -> Merged {
        let counted: Vec<&Entry> = alike.iter().filter(|entry| entry.value.is_ok()).collect();
        let mut merged = Merged { entry: alike[0], core_types: counted.len(), is_guess: false };
        match counted[..] {
            [] => {
                merged.entry = alike.iter().copied().max_by_key(|entry| entry.value.err()).unwrap_or(alike[0])
            }
            [only] => merged.entry = *only,
            // A count that names no PMU covers them all already.
            [first, ..] if first.event.pmu == PmuId::NONE => merged.entry = *first,
            [first, ..] => {
                let scope;
                (scope, merged.is_guess) = self.scope_of(&counted);
                let of_process = (scope == Scope::Process).then(|| self.of_process(&counted)).flatten();
                let (count, running) = of_process.unwrap_or_else(|| added(&counted));
                merged.entry = Entry { value: Ok(count), running, spread_percent: None, ..*first };
                // It now covers every core type.
                merged.entry.event.pmu = PmuId::NONE;
            }
        }
        merged
    }

    /// Returns the scope and whether it was guessed.
    fn scope_of(self, counted: &[&Entry]) -> (Scope, bool) {
        let enabled_ms: Option<f64> = counted.iter().map(|entry| Some(entry.enabled_ns()?.0 / 1e6)).sum();
        let clock_ms = self.task_clock.and_then(|entry| entry.value.ok()).map(Amount::to_f64);
        let total = total_share(counted);
        match self.scope {
            _ if !counted[0].event.is_core_type => (Scope::System, false),
            Scope::System | Scope::Process => (self.scope, false),
            // A process's counters are each enabled for all its time; the system's divide theirs up.
            _ if enabled_ms.zip(clock_ms).is_some_and(|(enabled, clock)| enabled > 1.2 * clock) => {
                (Scope::Process, false)
            }
            _ if counted.iter().any(|entry| entry.was_enabled_like(counted[0]) == Some(false)) => {
                (Scope::System, false)
            }
            // A thread runs on one core at a time, so its shares add up to 100% unless it was multiplexed.
            _ if total.abs_diff(ALWAYS.into()) <= 100 => (Scope::Process, false),
            _ if counted.iter().any(|entry| share(entry) == ALWAYS) => (Scope::System, false),
            _ => (if total < ALWAYS.into() { Scope::Process } else { Scope::System }, true),
        }
    }

    fn of_process(self, counted: &[&Entry]) -> Option<(Amount, Option<Share>)> {
        let total = total_share(counted);
        let weighted = |weight: fn(&Entry) -> u64, divisor: u128| {
            Amount::weighted(
                counted.iter().filter_map(|entry| Some((entry.value.ok()?, weight(entry)))),
                divisor,
            )
        };
        let by_share = |entry: &Entry| share(entry).into();
        let by_runtime = |entry: &Entry| entry.runtime_ns.unwrap_or(0);
        // Nothing was multiplexed, so count times share is what each really counted. A mean would be less.
        if total > u32::from(ALWAYS + SAME_SHARE) && !self.is_multiplexed {
            // The clock ran throughout, so its run time gives the exact shares.
            let is_alike =
                |clock: &Entry| counted.iter().all(|entry| entry.was_enabled_like(clock) == Some(true));
            let count = match self.task_clock.filter(is_alike).and_then(|clock| clock.runtime_ns) {
                Some(enabled_ns) => weighted(by_runtime, enabled_ns.into()),
                None => weighted(by_share, ALWAYS.into()),
            };
            return Some((count?, Some(ALWAYS)));
        }
        let coverage = total.min(ALWAYS.into()) as Share;
        let runtime: Option<u128> = counted.iter().map(|entry| entry.runtime_ns.map(u128::from)).sum();
        let agrees = counted.iter().all(|entry| entry.was_enabled_like(counted[0]) == Some(true));
        match runtime.filter(|_| agrees) {
            // The run time is exact, where the share is cut to a whole percent.
            Some(runtime) => {
                let least_enabled =
                    counted.iter().filter_map(|entry| entry.enabled_ns()).map(|(least, _)| least);
                let ran_throughout = least_enabled.fold(0.0, f64::max) <= runtime as f64;
                let count = weighted(by_runtime, runtime)?;
                Some((count, Some(if ran_throughout { ALWAYS } else { coverage })))
            }
            None => Some((weighted(by_share, total.into())?, Some(coverage))),
        }
    }
}

fn added(counted: &[&Entry]) -> (Amount, Option<Share>) {
    let sum =
        counted.iter().filter_map(|entry| entry.value.ok()).fold(Amount::default(), |sum, part| sum + part);
    (sum, counted.iter().filter_map(|entry| entry.running).min())
}

fn share(entry: &Entry) -> Share {
    entry.running.unwrap_or(ALWAYS)
}

fn total_share(counted: &[&Entry]) -> u32 {
    counted.iter().map(|entry| u32::from(share(entry))).sum()
}

/// Whether some core type ran one of its events for longer than another.
fn has_shares_that_differ(entries: &[Entry]) -> bool {
    let mut shares = HashMap::default();
    entries.iter().filter(|entry| entry.event.is_core_type && entry.value.is_ok()).any(|entry| {
        let first = *shares.entry((entry.place, entry.cgroup, entry.event.pmu)).or_insert(share(entry));
        first.abs_diff(share(entry)) > SAME_SHARE
    })
}
