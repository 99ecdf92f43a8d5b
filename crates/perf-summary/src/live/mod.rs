//! Profiles commands as the shared runner runs them. One `perf record` serves many rounds.

mod notes;
mod owners;
mod perf;
mod quality;
mod save;

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use shared::base::Warnings;
use shared::experiment::{self, Gating};
use shared::io::input::Input;
use shared::runner::{Goal, Meter, Plan, Printed, Run, reset_own_peak, signals};

use self::owners::Owners;
use self::perf::{Recorder, Settings};
use self::quality::Quality;
use self::save::SavedProfile;
use crate::compare::fields;
use crate::model::{Company, Recording, Round, TimingLog};
use crate::read::{self, Detail, Reading, ScriptReader};
use crate::study::{Method, Study};

/// In samples a second. A sample with a stack takes 16 KiB, and one without 40 bytes. Neither rate keeps step
/// with a timer of the program's.
const FLAT_FREQUENCY: u32 = 3989;
const STACK_FREQUENCY: u32 = 499;
/// The recording is read and begun anew once it holds this much, or this many runs.
const BATCH_BYTES: u64 = 64 << 20;
const BATCH_RUNS: usize = 200;
/// Reading a recording takes tenths of a second, so the functions are not looked at after every round.
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Measurement {
    pub plan: Plan,
    pub frequency: Option<u32>,
    pub save: Option<PathBuf>,
}

type Runs = Vec<experiment::Run<Recording>>;

struct Profiler<'a> {
    measurement: &'a Measurement,
    method: &'a Method,
    goal: &'a Goal,
    /// Of the new runs and of the baseline's, like `sides`.
    readings: [&'a Reading; 2],
    sides: [Runs; 2],
    first_round_id: u32,
    recorder: Option<Recorder>,
    /// The runs in the recorder, each with the text of its timing file.
    pending: Vec<Run<String>>,
    last_look: Option<Instant>,
    quality: Quality,
    warnings: &'a mut Warnings,
}

impl Measurement {
    /// The runs of the command, and those of `--against`.
    pub fn run(
        &self,
        readings: [&Reading; 2],
        method: &Method,
        warnings: &mut Warnings,
    ) -> Result<[Runs; 2]> {
        self.save.iter().try_for_each(|folder| save::prepare(folder, &self.plan))?;
        let goal = self.goal(method);
        let mut profiler = Profiler {
            measurement: self,
            method,
            goal: &goal,
            readings,
            sides: Default::default(),
            first_round_id: RandomState::new().hash_one(0) as u32 / 2,
            recorder: None,
            pending: Vec::new(),
            last_look: None,
            quality: Quality::default(),
            warnings,
        };
        let failure = self.plan.measure(&mut profiler, &goal).map_or_else(Some, |measured| measured.failure);
        // The finished rounds are saved whatever ended the measurement.
        let read = if failure.is_none() || self.save.is_some() { profiler.read_recording() } else { Ok(()) };
        drop(profiler.recorder);
        signals::release();
        failure.map_or(read, Err).and(signals::check())?;
        profiler.quality.check(profiler.warnings)?;
        Ok(profiler.sides)
    }

    fn goal(&self, Method { rules, .. }: &Method) -> Goal {
        let fields = fields::all("s").into_iter().map(|field| {
            let gating = rules.gating(&field.name, self.plan.together);
            (field, gating)
        });
        Goal {
            fields: fields.filter(|(_, gating)| *gating != Gating::Off).collect(),
            threshold_percent: self.plan.given.against.as_ref().map(|_| rules.threshold_percent),
        }
    }
}

impl Meter for Profiler<'_> {
    type Data = String;

    fn before_round(&mut self) -> Result<()> {
        if self.recorder.is_none() {
            let Measurement { frequency, save, .. } = self.measurement;
            let has_stacks = save.is_some() || self.readings[0].detail >= Detail::Children;
            let frequency = frequency.unwrap_or(if has_stacks { STACK_FREQUENCY } else { FLAT_FREQUENCY });
            self.recorder = Some(Recorder::start(Settings { frequency, has_stacks })?);
            reset_own_peak();
        }
        Ok(())
    }

    fn after_round(&mut self, runs: &[Run<String>]) -> Result<()> {
        self.pending.extend_from_slice(runs);
        let bytes = self.recorder.as_ref().map_or(Ok(0), Recorder::bytes)?;
        if self.pending.len() >= BATCH_RUNS || bytes >= BATCH_BYTES { self.read_recording() } else { Ok(()) }
    }

    /// Output that is read is shown only after the run, and a person who watches a single run should not wait.
    fn reads_output(&self) -> bool {
        let plan = &self.measurement.plan;
        !(plan.is_single_run() && io::stderr().is_terminal())
            || plan.given.command.to_string().contains("db_bench")
    }

    fn read(&mut self, run: &Run<()>, printed: &Printed) -> Result<String> {
        let company = match (run.is_together, self.measurement.plan.together) {
            (true, _) => Company::Together,
            (false, true) => Company::Alone,
            (false, false) => Company::InTurns,
        };
        notes::of_run(Round { id: self.first_round_id + run.round, company }, run.usage, printed)
    }

    fn values(&mut self, run: &Run<String>) -> Result<Vec<Option<f64>>> {
        let log = timing(run, &mut Warnings::default())?;
        let stated = self.method.operations.map(|stated| [stated.runs, stated.baseline][run.side as usize]);
        let operations = stated.or(log.total(|result| result.operations).map(|count| count as f64));
        let cost = run.usage.cpu().as_secs_f64() / operations.unwrap_or(1.0);
        let value = |name: &str| fields::values_in(&log, Some(cost), name).first().copied();
        Ok(self.goal.fields.iter().map(|(field, _)| value(&field.name)).collect())
    }

    fn has_enough(&mut self, _: &[Run<String>]) -> Result<bool> {
        if self.measurement.plan.given.against.is_none() {
            return Ok(true);
        }
        if self.last_look.is_some_and(|last| last.elapsed() < BETWEEN_LOOKS) {
            return Ok(false);
        }
        self.read_recording()?;
        let study = Study::new(&self.sides[0], &self.sides[1], self.method, &mut Warnings::default());
        self.last_look = Some(Instant::now());
        // More rounds would not mend what cannot be compared.
        Ok(study.map_or(true, |study| study.is_settled()))
    }
}

impl Profiler<'_> {
    /// Stops perf, and gives each pending run its samples.
    fn read_recording(&mut self) -> Result<()> {
        let (Measurement { plan, save, .. }, pending) = (self.measurement, std::mem::take(&mut self.pending));
        let Some(recorder) = self.recorder.take().filter(|_| !pending.is_empty()) else { return Ok(()) };
        let mut owners = Owners::new(pending.iter().map(|run| run.pid.unsigned_abs()));
        let mut readers: Vec<ScriptReader> = pending.iter().map(|_| ScriptReader::default()).collect();
        let saved = save.iter().flat_map(|root| pending.iter().map(|run| SavedProfile::new(root, plan, run)));
        let mut saved = saved.collect::<Result<Vec<_>>>()?;
        recorder.finish(|input| {
            while let Some(line) = input.next_line()? {
                if save.is_none() {
                    signals::check()?;
                }
                let Some(run) = owners.of(line.text) else { continue };
                saved.get_mut(run).map_or(Ok(()), |profile| profile.line(line.text))?;
                readers[run].line(line, self.warnings)?;
            }
            saved.iter_mut().try_for_each(SavedProfile::flush)
        })?;
        for (run, reader) in pending.iter().zip(readers) {
            let (name, reading) = (plan.name_of(run), self.readings[run.side as usize]);
            let measured = reader.finish_or_empty(&name, reading.request(None), self.warnings)?;
            self.quality.add(&measured);
            let timing = timing(run, self.warnings)?;
            let recording =
                read::assemble(name, measured, timing, reading.request(None), &reading.view, self.warnings)?;
            self.sides[run.side as usize].push(plan.named(run, recording));
        }
        Ok(())
    }
}

fn timing(run: &Run<String>, warnings: &mut Warnings) -> Result<TimingLog> {
    read::timing::read(Input::new("the command's output", run.data.as_bytes()), warnings)
}
