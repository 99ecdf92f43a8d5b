//! Sums a file's intervals into runs and rows, split as `--by` asks.

use std::borrow::Cow;

use anyhow::{Result, bail};
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use shared::base::Warnings;
use shared::experiment::Params;

use super::evaluate::Evaluator;
use super::fields::Fields;
use super::recording::Recording;
pub use super::row::Split;
use super::row::{Gap, Kind, Part, Row, Value};
use super::samples::Samples;
use super::totals::Totals;
use super::warnings::Findings;
use super::{core_types, overlap};
use crate::model::count::ELAPSED;
use crate::model::event::Names;
use crate::model::ids::{CgroupId, CommandId, PlaceId, PmuId};
use crate::model::interval::{Death, Derived, Entry, Interval, Run, Scope};

#[derive(Clone, Debug)]
pub struct Rules {
    pub fields: Fields,
    pub split: Split,
    /// Whether whole runs are summed up even where the rows are those of intervals.
    pub needs_samples: bool,
    /// Whether the output has the row of each file even where the summary says more.
    pub shows_rows: bool,
}

/// Takes each row as soon as it is known.
pub type Emit<'a> = &'a mut dyn FnMut(&Row) -> Result<()>;

/// A [`Part`] of one command by ids, which are `NONE` for what is not split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key {
    place: PlaceId,
    pmu: PmuId,
    cgroup: CgroupId,
}

#[derive(Default)]
struct Parts(IndexMap<Key, Totals, RandomState>);

/// The runs of one command. Those of another are no repeats of them.
#[derive(Default)]
struct Repeats {
    parts: Parts,
    samples: Samples,
    runs: usize,
    /// What ended each run, as long as a signal has ended all.
    stops: Vec<String>,
}

pub struct Tally<'a> {
    rules: &'a Rules,
    is_live: bool,
    evaluator: Evaluator<'a>,
    findings: Findings,
    intervals: u64,
    scope: Scope,
    run: Option<Run>,
    /// What ended the current run, and the first of all runs that a signal ended.
    death: Option<Death>,
    first_death: Option<String>,
    of_interval: Parts,
    of_run: Parts,
    of_command: IndexMap<CommandId, Repeats, RandomState>,
    /// The row is kept to save allocations.
    row: Row,
}

impl Rules {
    /// Returns the rules for runs that have these parameters, which a metric may name.
    pub fn with_params(&self, params: &Params) -> Cow<'_, Self> {
        self.fields
            .with_params(params)
            .map_or(Cow::Borrowed(self), |fields| Cow::Owned(Self { fields, ..*self }))
    }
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
    #[inline(always)]
    fn new(split: Split, place: PlaceId, pmu: PmuId, cgroup: CgroupId) -> Self {
        Self {
            place: if split.place { place } else { PlaceId::NONE },
            pmu: if split.pmu { pmu } else { PmuId::NONE },
            cgroup: if split.cgroup { cgroup } else { CgroupId::NONE },
        }
    }

    fn part(self, command: CommandId, names: &Names<'_>) -> Part {
        Part {
            place: names.places.get(self.place).cloned(),
            pmu: names.pmus.get(self.pmu).cloned(),
            cgroup: names.cgroups.get(self.cgroup).cloned(),
            command: names.commands.get(command).cloned(),
        }
    }
}

impl<'a> Tally<'a> {
    pub fn new(rules: &'a Rules, is_live: bool) -> Self {
        Self {
            rules,
            is_live,
            evaluator: Evaluator::new(&rules.fields, is_live && !rules.split.pmu),
            findings: Findings::new(is_live),
            intervals: 0,
            scope: Scope::Unknown,
            run: None,
            death: None,
            first_death: None,
            of_interval: Parts::default(),
            of_run: Parts::default(),
            of_command: IndexMap::default(),
            row: Row::default(),
        }
    }

    /// Of a command, nobody expects the original's metrics unless their events were counted.
    pub fn of_command(rules: &'a Rules) -> Self {
        Self { evaluator: Evaluator::new(&rules.fields, false), ..Self::new(rules, true) }
    }

    pub fn add(&mut self, interval: &mut Interval, names: &Names<'_>, emit: Emit<'_>) -> Result<()> {
        if self.run != Some(interval.run) {
            self.end_run(names);
            self.run = Some(interval.run);
        }
        (self.intervals, self.scope) = (self.intervals + 1, interval.scope);
        if let Some(death) = interval.death.take() {
            self.first_death.get_or_insert_with(|| death.message.clone());
            // The intervals before a crash are true measurements, as those before an interruption are.
            let is_crash = death.is_crash && interval.time_ns.is_none();
            self.death = Some(Death { is_crash, ..death });
            if is_crash {
                return Ok(());
            }
        }
        self.distribute(interval, names);
        let Rules { fields, split, needs_samples, .. } = self.rules;
        let command = if split.command { interval.run.command } else { CommandId::NONE };
        for (key, totals) in self.of_interval.filled() {
            if split.interval {
                totals.has_last_counts = interval.run.has_last_counts;
                self.row.interval = Some(self.intervals);
                self.row.time_s = interval.time_ns.map(|ns| ns as f64 / 1e9);
                self.row.part = key.part(command, names);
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
        let (split, scope) = (self.rules.split, interval.scope);
        overlap::remove(&mut interval.entries, names, split);
        let parts = &mut self.of_interval;
        let known_parts = parts.0.len();
        let key = |entry: &Entry| Key::new(split, entry.place, entry.event.pmu, entry.cgroup);
        let is_whole = !(split.place || split.pmu || split.cgroup);
        let whole = Key::default();
        if is_whole && names.pmus.count() == 0 {
            let totals = parts.get(whole);
            for entry in &interval.entries {
                // Any one count makes the row exist.
                if self.rules.fields.uses(entry.event.name) || totals.is_empty() {
                    totals.add_entry(entry, 1, scope);
                }
            }
        } else if split.pmu || names.pmus.count() == 0 {
            interval.entries.iter().for_each(|entry| parts.get(key(entry)).add_entry(entry, 1, scope));
        } else {
            for merged in core_types::merge(interval) {
                parts.get(key(&merged.entry)).add_entry(&merged.entry, merged.core_types, scope);
            }
        }
        let is_summed = !interval.derived.is_empty() && sums_up_places(interval, split);
        for &Derived { name, place, cgroup, pmu, value, .. } in &interval.derived {
            parts.get(Key::new(split, place, pmu, cgroup)).add_derived(name, (!is_summed).then_some(value));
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

    /// A run that a signal ended is no repeat of a whole one. It is kept only if it was stopped, as all were.
    fn end_run(&mut self, names: &Names<'_>) {
        let Some(run) = self.run.take() else { return };
        let known = self.of_command.get(&run.command);
        let has_whole_run = known.is_some_and(|known| known.stops.is_empty());
        if let Some(death) = self.death.take_if(|death| death.is_crash || has_whole_run) {
            self.findings.left_out.push(death.message);
            return self.of_run.0.clear();
        }
        let repeats = self.of_command.entry(run.command).or_default();
        match self.death.take() {
            Some(death) => repeats.stops.push(death.message),
            None if repeats.stops.is_empty() => {}
            None => self.findings.left_out.extend(std::mem::take(repeats).stops),
        }
        repeats.runs += 1;
        for (key, totals) in self.of_run.filled() {
            totals.end_run(run.has_last_counts);
            if self.rules.needs_samples {
                self.evaluator.values(totals, names, &mut self.row.values);
                repeats.samples.add(key.part(CommandId::NONE, names), &self.row.values, run.repeats);
            }
            repeats.parts.get(key).take(totals, &self.rules.fields.formulas);
        }
    }

    /// Says what is missing or doubtful in the rows so far.
    pub fn warn(&self, source: &str, warnings: &mut Warnings) {
        self.findings.warn(source, warnings);
    }

    /// Emits the rows that sum up all intervals, unless each had its own. The recording has no rows.
    pub fn finish(
        mut self,
        source: &str,
        names: &Names<'_>,
        emit: Emit<'_>,
        warnings: &mut Warnings,
    ) -> Result<Recording> {
        self.end_run(names);
        if let Some(death) = self.first_death.as_ref().filter(|_| self.of_command.is_empty()) {
            bail!("{source}: the command crashed ({death}), so its counts are no measurement");
        }
        let Rules { fields, split, needs_samples, .. } = self.rules;
        let is_summed = self.of_command.len() > 1 && !split.command;
        let mut recording = Recording {
            fault: self.first_death.take().map(|death| format!("a signal ended the command ({death})")),
            is_stopped: !self.of_command.is_empty()
                && self.of_command.values().all(|repeats| !repeats.stops.is_empty()),
            scope: self.scope,
            commands: Vec::with_capacity(self.of_command.len()),
            ..Recording::default()
        };
        let (mut row, mut of_file) =
            (Row { values: std::mem::take(&mut self.row.values), ..Row::default() }, Parts::default());
        for (&command, repeats) in &mut self.of_command {
            for (key, totals) in repeats.parts.filled() {
                self.evaluator.values(totals, names, &mut row.values);
                if *needs_samples && repeats.runs > 1 {
                    repeats.samples.complete(key.part(CommandId::NONE, names), &row.values, 1);
                }
                if *needs_samples && !self.is_live && row.values.iter().any(is_metric_without_event) {
                    recording.passes.push((key.part(command, names), totals.operands(&fields.formulas)));
                }
                if is_summed {
                    of_file.get(key).take(totals, &fields.formulas);
                } else if !split.interval {
                    row.part = key.part(if split.command { command } else { CommandId::NONE }, names);
                    self.findings.note(&row.values);
                    emit(&row)?;
                }
            }
            let name = names.commands.get(command);
            if is_summed || split.command {
                repeats.samples.set_commands(|_| name.cloned());
            }
            recording.samples.extend(std::mem::take(&mut repeats.samples));
            recording.commands.push((name.cloned(), repeats.runs));
        }
        for (key, totals) in of_file.filled().filter(|_| !split.interval) {
            totals.has_several_commands = true;
            self.evaluator.values(totals, names, &mut row.values);
            row.part = key.part(CommandId::NONE, names);
            self.findings.note(&row.values);
            emit(&row)?;
        }
        if !self.is_live {
            recording.absence = self.findings.take_absence(source);
        }
        self.warn(source, warnings);
        recording
            .lacking
            .extend(fields.unfixed().filter(|(_, id)| !names.has(*id)).map(|(name, _)| name.clone()));
        if !recording.lacking.is_empty() {
            recording.other_fields.extend(names.unfixed().cloned());
        }
        Ok(recording)
    }
}

fn is_metric_without_event(value: &Value) -> bool {
    value.field.kind == Kind::Metric && matches!(value.number, Err((Gap::Absent, _)))
}

/// Whether a row stands for several of the CPUs, threads or cgroups that perf printed one by one.
fn sums_up_places(interval: &Interval, split: Split) -> bool {
    let places = interval.entries.iter().map(|entry| (entry.place, entry.cgroup));
    let mut unsplit = places
        .chain(interval.derived.iter().map(|value| (value.place, value.cgroup)))
        .map(|(place, cgroup)| ((!split.place).then_some(place), (!split.cgroup).then_some(cgroup)));
    unsplit.next().is_some_and(|first| unsplit.any(|other| other != first))
}
