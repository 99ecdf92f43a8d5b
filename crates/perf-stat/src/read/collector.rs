//! Gathers rows into intervals, and intervals into runs.
//!
//! An interval ends where the time changes. A run ends at perf's heading or footer,
//! where the time starts over, or where [`appended`] finds that the rows do.

use std::collections::{BTreeSet, VecDeque};
use std::mem;

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::base::text::excerpt;

use super::last_run::Evidence;
use super::reading::{Place, place_kind};
use super::timeline::{self, Opening, Timeline, Untimed};
use super::{appended, repeated, times};
use crate::model::count::{CPU_CLOCK, ELAPSED, TASK_CLOCK};
use crate::model::event::{Names, Vocabulary};
use crate::model::ids::{CgroupId, CommandId, EventId};
use crate::model::interval::{Death, Derived, Entry, Interval, Run, Scope, Uncounted};

/// 1,024 CPUs with 256 events each.
const MAX_ROWS_OF_AN_INTERVAL: usize = 1 << 18;

/// What perf's heading says.
#[derive(Clone, Copy)]
pub struct Block {
    pub scope: Scope,
    pub command: CommandId,
    pub repeats: u32,
    pub evidence: Evidence,
}

/// A line that is no row, and spoils the rows around it.
pub enum Mishap {
    Death(Death),
    DamagedRow(EventId),
}

pub struct Collector<'a> {
    pub names: Names<'a>,
    pub finished: VecDeque<Interval>,
    /// The rows of the open interval.
    pub entries: Vec<Entry>,
    /// Those of an interval that is done with.
    pub spare: Vec<Entry>,
    derived: Vec<Derived>,
    times: Vec<Entry>,
    /// Each has the number of its line.
    mishaps: VecDeque<(u64, Mishap)>,
    time_ns: Option<u64>,
    pub block: Option<Block>,
    /// For runs without a heading: what a prefix of their lines calls them.
    pub tag: CommandId,
    /// What the caller knows of all runs.
    scope: Scope,
    opening: Opening,
    /// Whether the header of the intervals has come since the last row.
    is_after_header: bool,
    timeline: Option<Timeline>,
    run_number: usize,
    guesses: Guesses,
}

/// What had to be guessed, to be said once.
#[derive(Default)]
struct Guesses {
    counted_twice: Option<EventId>,
    has_copied_rows: bool,
    line_of_new_run: Option<u64>,
    has_odd_summary: bool,
}

impl<'a> Collector<'a> {
    pub fn new(vocabulary: &'a Vocabulary, scope: Scope) -> Self {
        Self {
            names: Names::new(vocabulary),
            finished: VecDeque::new(),
            entries: Vec::with_capacity(16),
            spare: Vec::new(),
            derived: Vec::new(),
            times: Vec::new(),
            mishaps: VecDeque::new(),
            time_ns: None,
            block: None,
            tag: CommandId::NONE,
            scope,
            opening: Opening::Nothing,
            is_after_header: false,
            timeline: None,
            run_number: 0,
            guesses: Guesses::default(),
        }
    }

    /// Adds a row to the interval that [`Collector::move_to`] has opened.
    #[inline(always)]
    pub fn push(&mut self, entry: &Entry) -> Result<&mut Entry> {
        if self.entries.len() >= MAX_ROWS_OF_AN_INTERVAL {
            self.make_room()?;
        }
        let position = self.entries.len();
        self.entries.push(*entry);
        Ok(&mut self.entries[position])
    }

    pub fn push_derived(&mut self, derived: Derived) {
        if self.derived.len() < MAX_ROWS_OF_AN_INTERVAL {
            self.derived.push(derived);
        }
    }

    pub fn push_mishap(&mut self, line: u64, mishap: Mishap) {
        if self.mishaps.len() < MAX_ROWS_OF_AN_INTERVAL {
            self.mishaps.push_back((line, mishap));
        }
    }

    /// Whether the open interval is one of `-I`.
    pub fn is_timed(&self) -> bool {
        self.time_ns.is_some()
    }

    /// Adds one of the times in the footer. After them, the run is over.
    pub fn push_time(&mut self, time: Entry) {
        if self.time_ns.is_none() && !self.times.iter().any(|known| known.event == time.event) {
            self.times.push(time);
        }
    }

    /// Closes the open interval, unless a row at this time belongs to it.
    #[inline(always)]
    pub fn move_to(&mut self, time_ns: Option<u64>, runtime_ns: Option<u64>) {
        if time_ns != self.time_ns || self.is_after_header || !self.times.is_empty() {
            self.close_before(time_ns, runtime_ns);
        }
    }

    fn close_before(&mut self, next_ns: Option<u64>, runtime_ns: Option<u64>) {
        let has_header = mem::take(&mut self.is_after_header);
        let is_new_run = match self.time_ns.zip(next_ns) {
            Some((time, next)) if next <= time => true,
            Some((time, next)) if self.timeline.is_none() => {
                let first_runtime = self.entries.first().and_then(|entry| entry.runtime_ns);
                timeline::restarts(time, next, first_runtime.zip(runtime_ns), has_header)
            }
            Some(_) => false,
            None => self.time_ns.is_none() && !self.is_empty(),
        };
        if is_new_run {
            self.end_run();
        } else {
            self.end_interval(next_ns);
        }
        self.opening = self.opening.max(if has_header { Opening::Header } else { Opening::Nothing });
        self.time_ns = next_ns;
    }

    pub fn note_header(&mut self) {
        self.is_after_header = true;
    }

    /// `# started on`
    pub fn start_run(&mut self) {
        self.end_run();
        self.opening = Opening::Start;
    }

    pub fn begin_block(&mut self, block: Block) {
        match self.time_ns {
            // The block may be their summary, so the run goes on.
            Some(_) => self.end_interval(None),
            None => self.end_run(),
        }
        (self.block, self.time_ns) = (Some(block), None);
    }

    pub fn end_run(&mut self) {
        self.end_interval(None);
        self.run_number += usize::from(self.timeline.take().is_some());
        (self.block, self.time_ns, self.opening) = (None, None, Opening::Nothing);
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.derived.is_empty() && self.times.is_empty()
    }

    /// `next_ns` is the time of the run's next interval.
    pub fn end_interval(&mut self, next_ns: Option<u64>) {
        if self.is_empty() {
            return;
        }
        let Some(time_ns) = self.time_ns else {
            self.split_off_appended_runs();
            let entries = mem::take(&mut self.entries);
            let (derived, times) = (mem::take(&mut self.derived), mem::take(&mut self.times));
            return self.finish_untimed(entries, derived, times);
        };
        let mut room = mem::take(&mut self.spare);
        room.clear();
        let (entries, derived) = (mem::replace(&mut self.entries, room), mem::take(&mut self.derived));
        let timeline = self.timeline.get_or_insert_with(|| Timeline::new(&entries));
        let length = timeline.add(&entries, time_ns, next_ns, self.opening);
        self.finish(entries, derived, vec![Entry::time(ELAPSED, length)]);
    }

    fn make_room(&mut self) -> Result<()> {
        if self.time_ns.is_none() {
            self.split_off_appended_runs();
        }
        if self.entries.len() >= MAX_ROWS_OF_AN_INTERVAL {
            bail!("more than the limit of {MAX_ROWS_OF_AN_INTERVAL} rows in one interval");
        }
        Ok(())
    }

    /// Among rows with neither time nor heading, finishes every run but the last.
    fn split_off_appended_runs(&mut self) {
        if self.block.is_some() {
            return;
        }
        let (entries, mut start) = (mem::take(&mut self.entries), 0);
        let mut derived = mem::take(&mut self.derived).into_iter().peekable();
        for beginning in appended::beginnings(&entries) {
            let line = entries[beginning.position].line;
            self.guesses.line_of_new_run =
                self.guesses.line_of_new_run.or(beginning.is_guess.then_some(line));
            let own = std::iter::from_fn(|| derived.next_if(|value| value.line < line)).collect();
            self.finish_untimed(entries[start..beginning.position].to_vec(), own, Vec::new());
            start = beginning.position;
        }
        (self.entries, self.derived) = (entries[start..].to_vec(), derived.collect());
    }

    fn finish_untimed(&mut self, entries: Vec<Entry>, derived: Vec<Derived>, times: Vec<Entry>) {
        let kind = self.timeline.take().map(|timeline| timeline.judge(&entries));
        self.run_number += usize::from(kind.is_some());
        match kind {
            Some(kind @ (Untimed::Summary | Untimed::OddSummary)) => {
                self.guesses.has_odd_summary |= matches!(kind, Untimed::OddSummary);
                self.mishaps.clear();
            }
            Some(Untimed::OtherRun) | None => {
                self.guesses.has_copied_rows |= self.block.is_none() && appended::is_doubled(&entries);
                self.finish(entries, derived, times);
                self.run_number += 1;
            }
        }
    }

    fn finish(&mut self, mut entries: Vec<Entry>, derived: Vec<Derived>, mut times: Vec<Entry>) {
        let scope = self.scope(&entries);
        for &(event, count) in self.names.copies() {
            let sources = entries.iter().filter(|entry| entry.event == event);
            let copies: Vec<Entry> =
                sources.map(|&entry| Entry { event: event.renamed(count), ..entry }).collect();
            entries.extend(copies);
        }
        self.merge_repeats(&mut entries);
        times::take_from_events(&self.names, &mut entries, &mut times);
        if self.time_ns.is_none() {
            times::drop_impossible(&mut entries, &mut times);
        }
        let death = self.take_mishaps(&mut entries);
        let (number, time_ns) = (self.run_number, self.time_ns);
        let run = match self.block {
            Some(Block { command, repeats, evidence, .. }) => {
                Run { number, command, repeats, has_last_counts: evidence.shows_last_counts(&entries) }
            }
            None => Run { number, command: self.tag, repeats: 1, has_last_counts: false },
        };
        self.finished.push_back(Interval { run, time_ns, scope, entries, times, derived, death });
    }

    /// Marks the events whose rows among `entries` were damaged, and returns the death that came before them.
    fn take_mishaps(&mut self, entries: &mut Vec<Entry>) -> Option<Death> {
        self.mishaps.front()?;
        // Only appended runs are finished after later lines have been read.
        let is_appended = self.block.is_none() && self.time_ns.is_none();
        let last_row = entries.iter().map(|entry| entry.line).max().filter(|_| is_appended);
        let (mut end, mut death, mut damaged) = (last_row.unwrap_or(u64::MAX), None, BTreeSet::new());
        while let Some((line, mishap)) = self.mishaps.front()
            && (*line <= end || (*line == end + 1 && matches!(mishap, Mishap::DamagedRow(_))))
            && let Some((line, mishap)) = self.mishaps.pop_front()
        {
            end = end.max(line);
            match mishap {
                Mishap::Death(own) => death = Some(own),
                Mishap::DamagedRow(name) => _ = damaged.insert(name),
            }
        }
        for name in damaged {
            let lost = Entry::time(name, Err(Uncounted::Unreadable));
            if entries.iter().all(|entry| entry.key() != lost.key()) {
                entries.push(lost);
            }
        }
        death
    }

    fn merge_repeats(&mut self, entries: &mut Vec<Entry>) {
        if entries.is_sorted_by(|a, b| a.key() < b.key()) {
            return;
        }
        let mut keys: Vec<_> = entries.iter().map(Entry::key).collect();
        keys.sort_unstable();
        if keys.windows(2).any(|pair| pair[0] == pair[1]) {
            self.guesses.counted_twice = self.guesses.counted_twice.or(repeated::merge(entries));
        }
    }

    fn scope(&self, entries: &[Entry]) -> Scope {
        let known = self.block.map_or(self.scope, |block| block.scope);
        let Some(first) = entries.first() else { return known };
        let has = |name| self.names.has(name) && entries.iter().any(|entry| entry.event.name == name);
        match (self.names.places.get(first.place).and_then(|place| place_kind(place.as_bytes())), known) {
            (Some(Place::Thread), _) => Scope::Process,
            (Some(Place::Cpu | Place::Cpus), _) => Scope::System,
            // By default perf counts cpu-clock for the system, and task-clock for a process.
            (None, Scope::Unknown)
                if first.cgroup != CgroupId::NONE || (has(CPU_CLOCK) && !has(TASK_CLOCK)) =>
            {
                Scope::System
            }
            (None, known) => known,
        }
    }

    pub fn warn_of_guesses(&self, source: &str, warnings: &mut Warnings) {
        let Guesses { counted_twice, has_copied_rows, line_of_new_run, has_odd_summary } = self.guesses;
        let remedy = "record each run with perf stat --append -o FILE";
        if let Some(name) = counted_twice.map(|name| excerpt(&**self.names.name(name))) {
            let message = format_args!(
                "{source}: {name} was counted twice in one run; using the count that ran longer. \
                 If those are two runs, {remedy}"
            );
            warnings.add("repeated events", message);
        }
        if has_copied_rows {
            let message = format_args!(
                "{source}: the same rows come twice, with the same run times; they count once. \
                 If those are two runs, {remedy}"
            );
            warnings.add("repeated events", message);
        }
        if let Some(line) = line_of_new_run {
            let message = format_args!(
                "{source}:{line}: an event comes again with another count, so another run is taken to \
                 begin here; {remedy}"
            );
            warnings.add("guesses", message);
        }
        if has_odd_summary {
            let message = format_args!(
                "{source}: the rows after the intervals are left out as their summary, but differ from \
                 their sum; if they are another run, {remedy}"
            );
            warnings.add("doubtful summaries", message);
        }
    }
}
