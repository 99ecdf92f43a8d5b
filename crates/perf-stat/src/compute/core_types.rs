//! One count from those of several PMUs, such as `cpu_core/cycles/` and `cpu_atom/cycles/`.
//!
//! System-wide, each core type covers its own CPUs, and the counts add up. For a process, perf scales
//! each one's count up to the whole run, so that each is an estimate of the whole.

use foldhash::HashMap;

use crate::model::amount::Amount;
use crate::model::count::{ELAPSED, TASK_CLOCK};
use crate::model::ids::PmuId;
use crate::model::interval::{self, ALWAYS, Entry, Scope, Share, Uncounted};

/// Shares that are closer than this, in hundredths of a percent, are the same share, read a moment apart.
const SAME_SHARE: Share = 5;
/// `-x` and `-j` cut each of two shares to a whole percent.
const CUT_SHARES: u32 = 200;

pub struct Merged {
    pub entry: Entry,
    /// How many PMUs counted.
    pub core_types: usize,
}

/// Returns one entry for each event, place and cgroup of an interval.
pub fn merge(interval: &mut interval::Interval) -> impl Iterator<Item = Merged> {
    let entries = &mut interval.entries;
    entries.sort_by_key(Entry::key);
    let elapsed = interval.times.iter().find(|time| time.event.name == ELAPSED);
    let context = Context {
        scope: interval.scope,
        task_clock: entries.iter().find(|entry| entry.event.name == TASK_CLOCK).copied(),
        elapsed_ns: elapsed.and_then(|time| time.value.ok()).map(|seconds| seconds.to_f64() * 1e9),
        is_multiplexed: is_multiplexed(entries),
    };
    let differ_in_pmu_alone =
        |a: &Entry, b: &Entry| (a.event.name, a.place, a.cgroup) == (b.event.name, b.place, b.cgroup);
    entries.chunk_by(differ_in_pmu_alone).map(move |alike| context.merge(alike))
}

/// What the other rows of an interval tell.
#[derive(Clone, Copy)]
struct Context {
    scope: Scope,
    task_clock: Option<Entry>,
    elapsed_ns: Option<f64>,
    is_multiplexed: bool,
}

impl Context {
    fn merge(self, alike: &[Entry]) -> Merged {
        let counted: Vec<&Entry> = alike.iter().filter(|entry| entry.value.is_ok()).collect();
        let spoilt = alike.iter().find(|entry| entry.value.is_err_and(|why| why > Uncounted::NotCounted));
        // A process may never visit a core type, but the system is on all of them.
        let missed = alike.iter().find(|entry| entry.was_missed());
        let missed =
            missed.filter(|_| self.scope == Scope::System || (counted.is_empty() && alike.len() > 1));
        let of_all_types = |mut entry: Entry| {
            (entry.event.pmu, entry.event.is_core_type) = (PmuId::NONE, false);
            entry
        };
        let entry = match (spoilt.or(missed), &counted[..]) {
            (Some(&entry), _) => of_all_types(entry),
            (None, []) => alike.iter().copied().max_by_key(|entry| entry.value.err()).unwrap_or(alike[0]),
            (None, &[only]) => *only,
            // A count that names no PMU covers them all already.
            (None, &[first, ..]) if first.event.pmu == PmuId::NONE => *first,
            (None, &[first, ..]) => {
                let combined = match self.scope_of(&counted) {
                    Scope::System => Some(added(&counted)),
                    Scope::Process => self.of_process(&counted).or_else(|| Some(added(&counted))),
                    Scope::Unknown => None,
                };
                let value = combined.map(|(count, _)| count).ok_or(Uncounted::UnknownScope);
                let running = combined.and_then(|(_, running)| running);
                of_all_types(Entry { value, running, spread_percent: None, ..*first })
            }
        };
        Merged { entry, core_types: counted.len() }
    }

    /// Works out what was counted, where no heading says so.
    fn scope_of(self, counted: &[&Entry]) -> Scope {
        if !counted[0].event.is_core_type {
            return Scope::System;
        }
        if self.scope != Scope::Unknown {
            return self.scope;
        }
        let enabled: Vec<(f64, f64)> = counted.iter().filter_map(|entry| entry.enabled_ns()).collect();
        let has_runtimes = enabled.len() == counted.len();
        let clock_ns = self.task_clock.and_then(|entry| entry.value.ok()).map(|ms| ms.to_f64() * 1e6);
        if let Some(clock_ns) = clock_ns.filter(|_| has_runtimes) {
            // A process's counters are each enabled for most of its time; the system's divide theirs up.
            if enabled.iter().map(|(least, _)| least).sum::<f64>() > 1.03 * clock_ns {
                return Scope::Process;
            } else if enabled.iter().map(|(_, most)| most).sum::<f64>() <= 1.15 * clock_ns {
                return Scope::System;
            }
        }
        if counted.iter().all(|entry| share(entry) == ALWAYS) {
            return Scope::System;
        }
        // Unless counters were shared, only a process misses time: what it spent on the other core type.
        if !self.is_multiplexed && total_share(counted) + CUT_SHARES >= ALWAYS.into() {
            let ran_ns: f64 = counted.iter().filter_map(|entry| entry.runtime_ns).map(|ns| ns as f64).sum();
            let outlasts_process = enabled.iter().any(|(least, _)| *least > 1.1 * ran_ns);
            return if outlasts_process { Scope::System } else { Scope::Process };
        }
        // The system's counters and its clock run on a whole number of CPUs from start to end.
        let are_whole_cpus = |(least, most): (f64, f64)| {
            self.elapsed_ns.map(|ns| (0.995 * least / ns).ceil().max(2.0) <= 1.005 * most / ns)
        };
        let is_system = match clock_ns {
            _ if has_runtimes => enabled.iter().try_fold(true, |all, &own| Some(all && are_whole_cpus(own)?)),
            Some(clock_ns) => are_whole_cpus((clock_ns, clock_ns)),
            None => None,
        };
        let were_enabled_alike =
            counted.iter().all(|entry| entry.was_enabled_like(counted[0]) != Some(false));
        match is_system {
            Some(false) => Scope::Process,
            _ if were_enabled_alike && total_share(counted).abs_diff(ALWAYS.into()) <= 100 => Scope::Process,
            Some(true) => Scope::System,
            None if counted.iter().any(|entry| share(entry) == ALWAYS) => Scope::System,
            None => Scope::Unknown,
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
fn is_multiplexed(entries: &[Entry]) -> bool {
    let mut firsts = HashMap::default();
    entries.iter().filter(|entry| entry.event.is_core_type && entry.value.is_ok()).any(|entry| {
        let first: &Entry = firsts.entry((entry.place, entry.cgroup, entry.event.pmu)).or_insert(entry);
        let runtimes = first.runtime_ns.zip(entry.runtime_ns);
        share(first).abs_diff(share(entry)) > SAME_SHARE
            || runtimes.is_some_and(|(a, b)| a.abs_diff(b) > a / u64::from(ALWAYS / SAME_SHARE))
    })
}
