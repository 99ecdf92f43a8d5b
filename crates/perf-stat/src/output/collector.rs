//! Gathers rows into intervals and runs, and leaves out the summary that repeats them.

use anyhow::{Result, bail};
use foldhash::HashSet;

use super::reading::{Place, Reading, place_kind};
use crate::amount::Amount;
use crate::event::Event;
use crate::field::{COUNTS, CPU_CLOCK, TASK_CLOCK};
use crate::interval::{ALWAYS, Entry, Scope};
use crate::tally::Tally;

/// 1,024 CPUs with 256 events each.
const MAX_ROWS_OF_AN_INTERVAL: usize = 1 << 18;

pub struct Collector {
    pub tally: Tally,
    pub has_fixed_event: bool,
    entries: Vec<Entry>,
    time_ns: Option<u64>,
    /// What the caller knows; a block's heading says it for that block.
    scope: Scope,
    block_scope: Option<Scope>,
    /// Whether a row differs from the first, among rows with neither time nor heading.
    has_variety: bool,
    /// The first event of the timed rows since the last run ended, with its sum.
    timed: Option<(Event, Amount)>,
    timed_names: HashSet<usize>,
}

impl Collector {
    pub fn new(tally: Tally, scope: Scope) -> Self {
        Self {
            tally,
            has_fixed_event: false,
            entries: Vec::new(),
            time_ns: None,
            scope,
            block_scope: None,
            has_variety: false,
            timed: None,
            timed_names: HashSet::default(),
        }
    }

    /// Adds a row, and returns the name of its event.
    #[inline]
    pub fn push(&mut self, reading: &Reading<&[u8]>) -> Result<usize> {
        let event = self.tally.events.get(reading.event, reading.unit)?;
        // A clock is in milliseconds with decimals, or lately in whole nanoseconds.
        let value = reading.value.map(|number| match reading.unit {
            b"" | b"ns" if event.is_clock() && !number.has_decimals() => {
                number.amount().nanoseconds_to_milliseconds()
            }
            _ => number.amount(),
        });
        let (place, cgroup) = (self.tally.places.id(reading.place)?, self.tally.cgroups.id(reading.cgroup)?);
        let entry = Entry { event, place, cgroup, value, running: reading.running };

        if reading.time_ns != self.time_ns || (self.is_unframed() && self.starts_over(&entry)) {
            self.end_interval();
            self.time_ns = reading.time_ns;
        }
        if self.entries.len() >= MAX_ROWS_OF_AN_INTERVAL {
            bail!("more than the limit of {MAX_ROWS_OF_AN_INTERVAL} rows in one interval");
        }
        self.has_fixed_event |= event.name < COUNTS.len();
        self.entries.push(entry);
        Ok(event.name)
    }

    fn is_unframed(&self) -> bool {
        self.time_ns.is_none() && self.block_scope.is_none()
    }

    /// CSV and JSON do not mark where an appended run begins, so one begins where the first row comes again.
    fn starts_over(&mut self, entry: &Entry) -> bool {
        let Some(first) = self.entries.first() else { return false };
        let is_first = (first.event, first.place, first.cgroup) == (entry.event, entry.place, entry.cgroup);
        // Two in a row may be `-e cycles,cycles,...`; a third shows runs of one event.
        if is_first && !self.has_variety && self.entries.len() > 1 {
            self.end_interval();
        }
        self.has_variety |= !is_first;
        is_first && self.has_variety
    }

    pub fn amend_running(&mut self, running: u16) {
        if let Some(last) = self.entries.last_mut() {
            last.running = Some(running);
        }
    }

    pub fn begin_block(&mut self, scope: Scope) {
        self.end_interval();
        self.block_scope = Some(scope);
    }

    pub fn end_run(&mut self) {
        self.end_interval();
        (self.block_scope, self.timed) = (None, None);
    }

    pub fn end_interval(&mut self) {
        let is_runs_of_one_event =
            self.is_unframed() && !std::mem::take(&mut self.has_variety) && self.entries.len() > 1;
        if is_runs_of_one_event {
            for entry in std::mem::take(&mut self.entries) {
                self.entries.push(entry);
                self.end_interval();
            }
        }
        if self.entries.is_empty() || self.is_summary() {
            return self.entries.clear();
        }
        for at in 0..self.entries.len() {
            let entry = self.entries[at];
            if let Some(name) = entry.event.stands_for {
                self.entries.push(Entry { event: Event { name, own_name: name, ..entry.event }, ..entry });
            }
        }
        let scope = self.scope();
        self.tally.add_interval(&mut self.entries, self.time_ns, scope);
    }

    /// Whether the rows are those without a time that `--summary` prints after the intervals.
    fn is_summary(&mut self) -> bool {
        let sum_of = |event: Event| {
            let amounts =
                self.entries.iter().filter(|entry| entry.event == event).filter_map(|entry| entry.value.ok());
            amounts.fold(Amount::default(), |sum, amount| sum + amount)
        };
        if self.time_ns.is_some() {
            if self.timed.is_none() {
                self.timed_names = self.entries.iter().map(|entry| entry.event.name).collect();
            }
            let (event, sum) = self.timed.unwrap_or((self.entries[0].event, Amount::default()));
            self.timed = Some((event, sum + sum_of(event)));
            return false;
        }
        let Some((event, sum)) = self.timed.take() else { return false };
        let is_summary = self.entries.iter().all(|entry| self.timed_names.contains(&entry.event.name));
        let (intervals, summary) = (sum.to_f64(), sum_of(event).to_f64());
        // Multiplexed counts are scaled anew for the summary, and clocks are rounded in each interval.
        let is_scaled = self.entries.iter().any(|entry| entry.running.is_some_and(|share| share < ALWAYS));
        let rounding = 0.005 * (self.tally.intervals * self.entries.len()) as f64;
        let tolerance = rounding + intervals.max(summary) * if is_scaled { 0.1 } else { 0.001 };
        self.tally.has_odd_summary |= is_summary && (intervals - summary).abs() > tolerance;
        is_summary
    }

    fn scope(&self) -> Scope {
        let first = &self.entries[0];
        let has = |name| self.entries.iter().any(|entry| entry.event.name == name);
        match (
            self.tally.places.get(first.place).and_then(place_kind),
            self.block_scope.unwrap_or(self.scope),
        ) {
            (Some(Place::Thread), _) => Scope::Process,
            (Some(Place::Cpu | Place::Cpus), _) => Scope::System,
            // By default perf counts cpu-clock for the system, and task-clock for a process.
            (None, Scope::Unknown) if first.cgroup != 0 || (has(CPU_CLOCK) && !has(TASK_CLOCK)) => {
                Scope::System
            }
            (None, known) => known,
        }
    }
}
