//! A perf whose intervals are read as it prints them.

use std::io::{self, PipeWriter};
use std::process::ExitStatus;
use std::thread;

use anyhow::{Context, Error, Result, anyhow, bail};
use rustix::process::{Signal, kill_process_group};
use shared::base::Warnings;
use shared::io::input::Input;
use shared::runner::signals::{self, Listener};
use shared::runner::{Goal, Meter, Plan, Printed, Run, Side};

use super::events::LAST_EVENT;
use super::{Perf, Process, Target, failure};
use crate::model::event::Names;
use crate::model::interval::{Interval, Scope};
use crate::read::Reader;

/// Takes each interval as it ends.
pub type Take<'a> = &'a mut dyn FnMut(Interval, &Names<'_>, &mut Warnings) -> Result<()>;

pub enum Subject<'a> {
    /// The system or a process.
    Running(Target),
    /// A single run.
    Command(&'a Plan),
}

pub struct Session<'a> {
    perf: &'a Perf,
    reader: Reader<'a>,
    last_time_ns: Option<u64>,
    has_intervals: bool,
}

impl Subject<'_> {
    pub fn name(&self) -> String {
        match self {
            Self::Running(target) => target.name(),
            Self::Command(plan) => plan.given.command.program().display().to_string(),
        }
    }
}

impl<'a> Session<'a> {
    /// Also returns why the measurement did not end well, if it did not. An error means that nothing was counted.
    pub fn run(
        perf: &'a Perf,
        subject: &Subject<'_>,
        take: Take<'_>,
        warnings: &mut Warnings,
    ) -> Result<(Self, Option<Error>)> {
        let (output, writer) = io::pipe()?;
        let scope =
            if matches!(subject, Subject::Running(Target::System)) { Scope::System } else { Scope::Process };
        let reader =
            Reader::live(Input::new("perf's output", output), &perf.events.vocabulary, scope, LAST_EVENT);
        let mut session = Self { perf, reader, last_time_ns: None, has_intervals: false };
        let failure = match *subject {
            Subject::Running(target) => session.watch(target, writer, take, warnings)?,
            Subject::Command(plan) => session.accompany(plan, writer, take, warnings)?,
        };
        signals::release();
        match signals::check().err().or(failure) {
            Some(failure) if !session.has_intervals => Err(failure),
            failure => Ok((session, failure)),
        }
    }

    pub fn names(&self) -> &Names<'a> {
        self.reader.names()
    }

    fn watch(
        &mut self,
        target: Target,
        output: PipeWriter,
        take: Take<'_>,
        warnings: &mut Warnings,
    ) -> Result<Option<Error>> {
        let listener = Listener::new()?;
        let mut process = self.perf.start(target, output.into())?;
        let perf = process.pid();
        let pass_signals_on = move || {
            while signals::check().is_ok() && listener.wait(&[], None).is_ok() {}
            // On INT, perf prints what it has and ends.
            kill_process_group(perf, Signal::INT)
        };
        thread::Builder::new().spawn(pass_signals_on).context("cannot start a thread")?;
        self.read(take, warnings)?;
        let status = process.wait()?;
        if let Target::Process(pid) = target
            && status.success()
            && has_ended(pid)
        {
            let Some(seconds) = self.last_time_ns.map(|ns| ns as f64 / 1e9) else {
                bail!("process {pid} ended before perf printed a count; choose a shorter --interval");
            };
            let message =
                format_args!("process {pid} ended while it was measured, before {seconds:.3} s were up");
            warnings.add("processes that ended early", message);
        }
        Ok(self.failure(status))
    }

    fn accompany(
        &mut self,
        plan: &Plan,
        output: PipeWriter,
        take: Take<'_>,
        warnings: &mut Warnings,
    ) -> Result<Option<Error>> {
        let mut meter = Companion { perf: self.perf, output: Some(output), process: None, status: None };
        let measure = move || (plan.measure(&mut meter, &Goal::default()), meter.status.take());
        let (measured, status) = thread::scope(|scope| {
            let runner =
                thread::Builder::new().spawn_scoped(scope, measure).context("cannot start a thread")?;
            self.read(take, warnings).inspect_err(|_| signals::abandon())?;
            runner.join().map_err(|_| anyhow!("a thread has panicked"))
        })?;
        let of_command = measured.map_or_else(Some, |measured| measured.failure);
        Ok(status.and_then(|status| self.failure(status)).or(of_command))
    }

    fn read(&mut self, take: Take<'_>, warnings: &mut Warnings) -> Result<()> {
        loop {
            let interval = match self.reader.next_interval(warnings) {
                Ok(Some(interval)) => interval,
                Err(error) if self.has_intervals => return Err(error),
                // If there are no rows, perf's exit status says why.
                Ok(None) | Err(_) => return Ok(()),
            };
            (self.has_intervals, self.last_time_ns) = (true, interval.time_ns);
            take(interval, self.reader.names(), warnings)?;
        }
    }

    fn failure(&self, status: ExitStatus) -> Option<Error> {
        let has_failed = !(status.success() && self.has_intervals);
        has_failed.then(|| failure::explain(status, self.reader.other_output(), &self.perf.events.unfixed))
    }
}

/// Starts perf for the one run of a command, and leaves its output to the session.
struct Companion<'a> {
    perf: &'a Perf,
    output: Option<PipeWriter>,
    process: Option<Process>,
    status: Option<ExitStatus>,
}

impl Meter for Companion<'_> {
    type Data = ();

    fn attaches(&self) -> bool {
        true
    }

    fn attach(&mut self, _: Side, thread: i32) -> Result<()> {
        let output = self.output.take().context("--count is for a single run")?;
        let process = self.process.insert(self.perf.start(Target::Thread(thread), output.into())?);
        if !process.is_counting() {
            self.status = Some(process.wait()?);
            bail!("perf ended before the command began");
        }
        Ok(())
    }

    fn read(&mut self, _: &Run<()>, _: &Printed) -> Result<()> {
        self.status = self.process.as_mut().map(Process::wait).transpose()?;
        Ok(())
    }

    fn values(&mut self, _: &Run<()>) -> Result<Vec<Option<f64>>> {
        Ok(Vec::new())
    }
}

/// Also if its parent has not yet waited for it.
fn has_ended(pid: i32) -> bool {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
    let state = stat.iter().rposition(|&byte| byte == b')').and_then(|name_end| stat.get(name_end + 2));
    matches!(state, None | Some(b'Z' | b'X'))
}
