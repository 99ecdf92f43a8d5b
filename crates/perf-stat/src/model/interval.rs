//! What perf printed for one interval of one run. A run without `-I` is a single interval.

use super::amount::Amount;
use super::event::Event;
use super::ids::{CgroupId, CommandId, EventId, PlaceId, PmuId};

/// The share of the time for which a counter ran, in hundredths of a percent.
pub type Share = u16;
pub const ALWAYS: Share = 10_000;

/// One start of perf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// From 0, within its file.
    pub number: usize,
    pub command: CommandId,
    /// With `perf stat -r`, how many runs its counts are the mean of; else 1.
    pub repeats: u32,
    /// Whether only its times are means, and the counts are those of the last of the `repeats`.
    pub has_last_counts: bool,
}

/// A signal that ended the command of a run.
#[derive(Clone, Debug)]
pub struct Death {
    /// What perf said: `./bench: Segmentation fault`.
    pub message: String,
    /// INT and TERM are no crash: they are how the measurement of a server is meant to end.
    pub is_crash: bool,
}

#[derive(Debug)]
pub struct Interval {
    pub run: Run,
    /// When it ended, with `-I`.
    pub time_ns: Option<u64>,
    pub scope: Scope,
    /// At most one for each [`Entry::key`].
    pub entries: Vec<Entry>,
    /// `elapsed`, `user` and `sys`, which belong to no place.
    pub times: Vec<Entry>,
    pub derived: Vec<Derived>,
    pub death: Option<Death>,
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

/// Why there is no count. Of two reasons the greater is reported, and one past `NotCounted` spoils a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uncounted {
    NotSupported,
    NotCounted,
    /// An event of the kernel, under `:u`.
    UserModeOnly,
    /// The elapsed time of an interval before which the file may have been trimmed.
    UnknownStart,
    /// Some intervals, CPUs or runs missed the event, so its sum would be too low.
    Missed,
    /// Core types combine differently for a process and for the system, and the output could be either.
    UnknownScope,
    /// One run counted `cycles` and another `cycles:u`.
    UnlikeModes,
    /// A row of the event is damaged.
    Unreadable,
    /// The duration is shorter than any command can be.
    NoTime,
    /// `--capture` has found no number.
    Unmatched,
}

/// One count.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub event: Event,
    pub place: PlaceId,
    pub cgroup: CgroupId,
    pub value: Result<Amount, Uncounted>,
    pub running: Option<Share>,
    /// For how long the counter ran. Only `-x` and `-j` say.
    pub runtime_ns: Option<u64>,
    /// With `-r`, the standard error of the mean, in percent of it.
    pub spread_percent: Option<f64>,
    /// Of the file, to show counts in perf's order.
    pub line: u64,
}

/// A value that perf worked out itself, with `-M` or `--metric-only`.
#[derive(Clone, Copy, Debug)]
pub struct Derived {
    pub name: EventId,
    pub place: PlaceId,
    pub cgroup: CgroupId,
    pub pmu: PmuId,
    pub value: f64,
    pub line: u64,
}

impl Entry {
    /// One of [`Interval::times`].
    pub fn time(name: EventId, seconds: Result<Amount, Uncounted>) -> Self {
        Self {
            event: Event::plain(name),
            place: PlaceId::NONE,
            cgroup: CgroupId::NONE,
            value: seconds,
            running: None,
            runtime_ns: None,
            spread_percent: None,
            line: 0,
        }
    }

    pub fn key(&self) -> (EventId, PlaceId, CgroupId, PmuId) {
        (self.event.name, self.place, self.cgroup, self.event.pmu)
    }

    pub fn is_multiplexed(&self) -> bool {
        self.running.is_some_and(|share| share < ALWAYS)
    }

    /// Whether no counter was free for it. A task that slept is "not counted" too, but at a share of 100%.
    pub fn was_missed(&self) -> bool {
        self.value == Err(Uncounted::NotCounted) && self.is_multiplexed()
    }

    /// The least and the most nanoseconds for which the counter can have been enabled.
    /// perf cuts the share of `-x` and `-j` to a whole percent: 9 ms at `0.00` is 900 ms or more.
    pub fn enabled_ns(&self) -> Option<(f64, f64)> {
        let (runtime, share) = (self.runtime_ns.filter(|&ns| ns > 0)? as f64, self.running?);
        let over = |share: Share| runtime * f64::from(ALWAYS) / f64::from(share);
        Some((over((share + 100).min(ALWAYS)), over(share)))
    }

    /// Whether two counters can have been enabled for the same time. `None` if they do not say.
    pub fn was_enabled_like(&self, other: &Self) -> Option<bool> {
        /// perf starts and reads its counters one after another.
        const SLACK: f64 = 1.01;
        let ((least, most), (others_least, others_most)) = self.enabled_ns().zip(other.enabled_ns())?;
        Some(least <= others_most * SLACK && others_least <= most * SLACK)
    }
}

/// The lower of two shares, of those that are known.
#[inline]
pub fn lowest(a: Option<Share>, b: Option<Share>) -> Option<Share> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.min(b)),
        (known, None) | (None, known) => known,
    }
}
