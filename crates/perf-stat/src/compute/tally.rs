//! Sums a file's intervals into runs and rows, split as `--by` asks.

use anyhow::Result;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use shared::base::Warnings;

use super::core_types;
use super::evaluate::Evaluator;
use super::fields::Fields;
use super::row::{Part, Row};
use super::samples::Samples;
use super::totals::Totals;
use super::warnings::Findings;
use crate::model::count::ELAPSED;
use crate::model::event::Names;
use crate::model::ids::{CgroupId, CommandId, PlaceId, PmuId};
use crate::model::interval::{Derived, Entry, Interval, Run, Scope};

/// Which rows stay apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Split {
    pub interval: bool,
    pub place: bool,
    pub pmu: bool,
    pub cgroup: bool,
    pub command: bool,
}

#[derive(Debug)]
pub struct Rules {
    pub fields: Fields,
    pub split: Split,
    /// Whether whole runs are summed up even where the rows are those of intervals.
    pub needs_samples: bool,
}

/// Takes each row as soon as it is known.
pub type Emit<'a> = &'a mut dyn FnMut(&Row) -> Result<()>;

/// A [`Part`] by ids, which are `NONE` for what is not split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key {
    command: CommandId,
    place: PlaceId,
    pmu: PmuId,
    cgroup: CgroupId,
}

#[derive(Default)]
struct Parts(IndexMap<Key, Totals, RandomState>);

pub struct Tally<'a> {
    rules: &'a Rules,
    evaluator: Evaluator<'a>,
    findings: Findings,
    samples: Samples,
    intervals: u64,
    run: Option<Run>,
    runs: usize,
    commands: IndexSet<CommandId, RandomState>,
    of_interval: Parts,
    of_run: Parts,
    of_file: Parts,
    /// Kept to save allocations.
    row: Row,
}

impl Parts {
    fn get(&mut self, key: Key) -> &mut Totals {
        self.0.entry(key).or_default()
    }

    fn filled(&mut self) -> impl Iterator<Item = (Key, &mut Totals)> {
        self.0.iter_mut().filter(|(_, totals)| !totals.is_empty()).map(|(key, totals)| (*key, totals))
    }
}

impl Key {
    fn part(self, names: &Names<'_>) -> Part {
        Part {
            place: names.places.get(self.place).cloned(),
            pmu: names.pmus.get(self.pmu).cloned(),
            cgroup: names.cgroups.get(self.cgroup).cloned(),
            command: names.commands.get(self.command).cloned(),
        }
    }
}

impl Split {
    #[inline(always)]
    fn key(self, command: CommandId, place: PlaceId, pmu: PmuId, cgroup: CgroupId) -> Key {
        Key {
            command: if self.command { command } else { CommandId::NONE },
            place: if self.place { place } else { PlaceId::NONE },
            pmu: if self.pmu { pmu } else { PmuId::NONE },
            cgroup: if self.cgroup { cgroup } else { CgroupId::NONE },
        }
    }
}

impl<'a> Tally<'a> {
    pub fn new(rules: &'a Rules, is_live: bool) -> Self {
        Self {
            rules,
            evaluator: Evaluator::new(&rules.fields, is_live && !rules.split.pmu),
            findings: Findings::new(is_live),
            samples: Samples::default(),
            intervals: 0,
            run: None,
            runs: 0,
            commands: IndexSet::default(),
            of_interval: Parts::default(),
            of_run: Parts::default(),
            of_file: Parts::default(),
            row: Row::default(),
        }
    }

    pub fn add(&mut self, interval: &mut Interval, names: &Names<'_>, emit: Emit<'_>) -> Result<()> {
        if self.run != Some(interval.run) {
            self.end_run(names);
            self.run = Some(interval.run);
        }
        self.intervals += 1;
        self.distribute(interval, names);
        let Rules { fields, split, needs_samples } = self.rules;
        for (key, totals) in self.of_interval.filled() {
            if split.interval {
                self.row.interval = Some(self.intervals);
                self.row.time_s = interval.time_ns.map(|ns| ns as f64 / 1e9);
                self.row.part = key.part(names);
                self.evaluator.values(totals, names, &mut self.row.values);
                self.findings.note(&self.row.values);
                emit(&self.row)?;
            }
            if *needs_samples || !split.interval {
                self.of_run.get(key).take(totals, &fields.formulas);
            }
            totals.clear();
        }
        Ok(())
    }

    /// Adds what an interval holds to the totals of its parts.
    fn distribute(&mut self, interval: &mut Interval, names: &Names<'_>) {
        let (split, command, scope) = (self.rules.split, interval.run.command, interval.scope);
        let parts = &mut self.of_interval;
        let known_parts = parts.0.len();
        let key = |entry: &Entry| split.key(command, entry.place, entry.event.pmu, entry.cgroup);
        let is_whole = !(split.place || split.pmu || split.cgroup);
        let whole = split.key(command, PlaceId::NONE, PmuId::NONE, CgroupId::NONE);
        if is_whole && names.pmus.count() == 0 {
            let totals = parts.get(whole);
            interval.entries.iter().for_each(|entry| totals.add_entry(entry, 1, scope));
        } else if split.pmu || names.pmus.count() == 0 {
            interval.entries.iter().for_each(|entry| parts.get(key(entry)).add_entry(entry, 1, scope));
        } else {
            for merged in core_types::merge(&mut interval.entries, scope) {
                self.findings.has_guessed_scope |= merged.is_guess;
                parts.get(key(&merged.entry)).add_entry(&merged.entry, merged.core_types, scope);
            }
        }
        let is_summed = !interval.derived.is_empty() && sums_up_places(interval, split);
        for &Derived { name, place, cgroup, pmu, value, .. } in &interval.derived {
            parts
                .get(split.key(command, place, pmu, cgroup))
                .add_derived(name, (!is_summed).then_some(value));
        }

        if interval.entries.is_empty() && interval.derived.is_empty() {
            return interval
                .times
                .iter()
                .for_each(|time| parts.get(whole).add_entry(time, 1, Scope::Unknown));
        }
        for (_, totals) in parts.filled() {
            // The same time passes on every CPU, but `user` and `sys` are those of all together.
            for time in interval.times.iter().filter(|time| is_whole || time.event.name == ELAPSED) {
                totals.add_entry(time, 1, Scope::Unknown);
            }
        }
        if parts.0.len() > known_parts {
            parts.0.sort_keys();
        }
    }

    fn end_run(&mut self, names: &Names<'_>) {
        let Some(run) = self.run.take() else { return };
        self.runs += 1;
        self.commands.extend(Some(run.command).filter(|&command| command != CommandId::NONE));
        for (key, totals) in self.of_run.filled() {
            if self.rules.needs_samples {
                self.evaluator.values(totals, names, &mut self.row.values);
                self.samples.add(key.part(names), &self.row.values, run.repeats);
            }
            self.of_file.get(key).take(totals, &self.rules.fields.formulas);
        }
    }

    /// Says what is missing or doubtful in the rows so far.
    pub fn warn(&self, source: &str, warnings: &mut Warnings) {
        self.findings.warn(source, warnings);
    }

    /// Emits the rows that sum up all intervals, unless each had its own.
    pub fn finish(
        mut self,
        source: &str,
        names: &Names<'_>,
        emit: Emit<'_>,
        warnings: &mut Warnings,
    ) -> Result<Samples> {
        self.end_run(names);
        let split = self.rules.split;
        // Runs of different commands are no repeats of each other.
        let is_mixed = self.commands.len() > 1 && !split.command;
        if is_mixed {
            self.samples = Samples::for_sum_of(self.runs);
        }
        for (key, totals) in self.of_file.filled() {
            let mut row = Row { part: key.part(names), ..Row::default() };
            self.evaluator.values(totals, names, &mut row.values);
            if self.rules.needs_samples && self.runs > 1 {
                self.samples.complete(row.part.clone(), &row.values);
            }
            if !split.interval {
                self.findings.note(&row.values);
                emit(&row)?;
            }
        }
        if is_mixed && !split.interval {
            self.findings.summed_commands =
                self.commands.iter().filter_map(|&id| names.commands.get(id)).cloned().collect();
        }
        self.findings.nested_cgroup = names.cgroups.nested().filter(|_| !split.cgroup).map(Into::into);
        self.warn(source, warnings);
        Ok(self.samples)
    }
}

/// Whether a row stands for several of the CPUs, threads or cgroups that perf printed one by one.
fn sums_up_places(interval: &Interval, split: Split) -> bool {
    let places = interval.entries.iter().map(|entry| (entry.place, entry.cgroup));
    let mut unsplit = places
        .chain(interval.derived.iter().map(|value| (value.place, value.cgroup)))
        .map(|(place, cgroup)| ((!split.place).then_some(place), (!split.cgroup).then_some(cgroup)));
    unsplit.next().is_some_and(|first| unsplit.any(|other| other != first))
}
