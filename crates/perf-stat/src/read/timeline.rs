//! ```text
//! 1.000412064,2281114,,cycles,1000412064,100.00,,
//! 2.001383658,2547880,,cycles,1000971594,100.00,,
//!     summary,4828994,,cycles,2001383658,100.00,,
//! ```
//!
//! The intervals of one run with `-I`: how long each was, whether a row still belongs to the run,
//! and whether rows without a time only sum it up.

use std::time::Duration;

use foldhash::HashSet;

use crate::model::amount::Amount;
use crate::model::event::{Event, Nature};
use crate::model::ids::EventId;
use crate::model::interval::{Entry, Uncounted};

/// perf prints its header again after this many intervals.
const INTERVALS_BETWEEN_HEADERS: u64 = 25;
/// A lone interval that ends later than this was most likely taken from a long recording.
const LONGEST_USUAL_INTERVAL_NS: u64 = 60_000_000_000;

/// What stands before a run's first interval, to show that nothing was trimmed there.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opening {
    #[default]
    Nothing,
    Header,
    /// `# started on`, or perf was started by this program.
    Start,
}

pub struct Timeline {
    intervals: u64,
    end_ns: u64,
    events: HashSet<EventId>,
    /// The first event that adds up, with its sum, by which a summary is checked.
    checksum: Option<(Event, Amount)>,
}

pub enum Untimed {
    OtherRun,
    Summary,
    /// It has the events of the intervals, but not their sum.
    OddSummary,
}

impl Timeline {
    pub fn new(first: &[Entry]) -> Self {
        let checksum = first.iter().map(|entry| entry.event).find(|event| event.nature == Nature::Count);
        let events = first.iter().map(|entry| entry.event.name).collect();
        Self { intervals: 0, end_ns: 0, events, checksum: checksum.map(|event| (event, Amount::default())) }
    }

    /// Adds the interval that ends at `time_ns`, and returns its length in seconds.
    /// The first is as long as its time says, unless the next shows that the file begins in mid-run.
    pub fn add(
        &mut self,
        entries: &[Entry],
        time_ns: u64,
        next_ns: Option<u64>,
        opening: Opening,
    ) -> Result<Amount, Uncounted> {
        let is_start_known = match (opening, next_ns.map(|next| next.saturating_sub(time_ns))) {
            _ if self.intervals > 0 => true,
            (Opening::Start, _) | (Opening::Header, None) => true,
            (Opening::Header, Some(step)) => time_ns / INTERVALS_BETWEEN_HEADERS < step,
            (Opening::Nothing, Some(step)) => time_ns / 3 < step / 2,
            (Opening::Nothing, None) => {
                time_ns <= LONGEST_USUAL_INTERVAL_NS + LONGEST_USUAL_INTERVAL_NS / 100
            }
        };
        let length = Duration::from_nanos(time_ns.saturating_sub(self.end_ns));
        (self.intervals, self.end_ns) = (self.intervals + 1, time_ns);
        if let Some((event, sum)) = &mut self.checksum {
            *sum = *sum + sum_of(*event, entries);
        }
        if is_start_known { Ok(length.into()) } else { Err(Uncounted::UnknownStart) }
    }

    /// What rows without a time are, that follow these intervals.
    pub fn judge(&self, entries: &[Entry]) -> Untimed {
        if !entries.iter().all(|entry| self.events.contains(&entry.event.name)) {
            return Untimed::OtherRun;
        }
        let Some((event, sum)) = self.checksum else { return Untimed::Summary };
        let (intervals, summary) = (sum.to_f64(), sum_of(event, entries).to_f64());
        // Multiplexed counts are scaled anew for the summary, and clocks are rounded in each interval.
        let share = if entries.iter().any(Entry::is_multiplexed) { 0.1 } else { 0.001 };
        let rounding = 0.005 * self.intervals as f64 * entries.len() as f64;
        match (intervals - summary).abs() > rounding + intervals.max(summary) * share {
            true => Untimed::OddSummary,
            false => Untimed::Summary,
        }
    }
}

/// Whether a row at `next_ns` begins another run, after a run's only interval. Two runs of
/// `-I 5000 --interval-count 1` end at, say, 5.001 and 5.002, which looks like a very short second interval.
/// `runtimes` are those of the first row of each.
pub fn restarts(only_ns: u64, next_ns: u64, runtimes: Option<(u64, u64)>, has_header: bool) -> bool {
    let step = next_ns.saturating_sub(only_ns);
    let ran_as_long = runtimes.is_some_and(|(before, now)| now > before / 2 && now / 100 > step);
    (has_header && step < only_ns / 2) || (ran_as_long && step < only_ns / 10)
}

fn sum_of(event: Event, entries: &[Entry]) -> Amount {
    let amounts = entries.iter().filter(|entry| entry.event == event).filter_map(|entry| entry.value.ok());
    amounts.fold(Amount::default(), |sum, amount| sum + amount)
}
