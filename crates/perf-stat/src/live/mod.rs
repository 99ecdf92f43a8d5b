//! Measuring with the real `perf stat`.

mod events;
mod failure;
pub mod gate;
pub mod interrupt;

use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};
use rustix::process::Pid;
use shared::input::Input;
use shared::warning::Warnings;

use self::failure::Complaints;
use self::gate::{Gate, Running};
use crate::cli::Options;
use crate::field::MIGRATIONS;
use crate::interval::Scope;
use crate::output::Reader;
use crate::tally::{Rules, Tally};

pub enum Target {
    System,
    Process(i32),
    Command(Vec<OsString>),
}

pub struct Measurement {
    pub target: Target,
    /// `None` for a command's whole run.
    pub interval_ms: Option<u32>,
    pub count: Option<u32>,
}

impl Measurement {
    pub fn has_command(&self) -> bool {
        matches!(self.target, Target::Command(_))
    }

    fn subject(&self) -> String {
        match &self.target {
            Target::System => "system".to_owned(),
            Target::Process(pid) => format!("process {pid}"),
            Target::Command(words) => words[0].display().to_string(),
        }
    }
}

/// A running perf, and what it has printed.
pub struct Session {
    perf: Perf,
    command: Option<Running>,
    output: Input<'static>,
    reader: Reader,
    complaints: Complaints,
    /// How many rows of the last event this interval has had; it has one for each place.
    last_event_rows: usize,
}

impl Session {
    pub fn start(measurement: &Measurement, options: &Options) -> Result<Self> {
        let plan = events::plan(options.fields.as_deref(), &options.rules);
        let mut perf = Command::new("perf");
        perf.arg("stat").env("LC_ALL", "C").stdin(Stdio::null());
        let gate = match &measurement.target {
            Target::Command(words) => Some(Gate::close(words)?),
            _ => None,
        };
        match (&measurement.target, &gate) {
            (Target::Process(pid), _) => perf.args(["-p", &pid.to_string()]),
            (_, Some(gate)) => perf.args(["-p", &gate.pid().as_raw_nonzero().to_string()]),
            (_, None) => perf.arg("-a"),
        };
        perf.args(["-e", &plan.events.join(","), "-x;"]);
        if let Some(interval) = measurement.interval_ms {
            perf.args(["--interval-print", &interval.to_string()]);
        }
        if let Some(count) = measurement.count.or(gate.is_none().then_some(1)) {
            perf.args(["--interval-count", &count.to_string()]);
        }
        let is_system = matches!(measurement.target, Target::System);
        if options.rules.split.place {
            perf.arg("--no-aggr");
        }

        let (mut perf, output) = Perf::spawn(perf, gate.is_some())?;
        interrupt::stop_on_signal(Pid::from_child(&perf.0), gate.as_ref().map(Gate::pid))?;
        let command = gate.map(|gate| gate.open_when_counting(&mut perf.0)).transpose()?.flatten();
        let rules = Rules { overrides: plan.overrides, ..options.rules.clone() };
        let mut reader = Reader::new(
            &measurement.subject(),
            &rules,
            if is_system { Scope::System } else { Scope::Process },
        );
        reader.tally().is_live = true;
        Ok(Self {
            perf,
            command,
            output: Input::new("perf's output", output),
            reader,
            complaints: Complaints::default(),
            last_event_rows: 0,
        })
    }

    /// Waits for the end of the next interval; false if perf has no more.
    pub fn next_interval(&mut self, warnings: &mut Warnings) -> Result<bool> {
        let before = self.reader.tally().intervals;
        while self.reader.tally().intervals == before {
            // Silence is an error to `Input`; here perf's exit status says what went wrong.
            let Ok(Some(line)) = self.output.next_line() else {
                self.reader.end_interval();
                break;
            };
            match self.reader.line(line, warnings)? {
                Some(MIGRATIONS) => {
                    self.last_event_rows += 1;
                    if self.last_event_rows >= self.reader.tally().places.count() {
                        self.last_event_rows = 0;
                        self.reader.end_interval();
                    }
                }
                Some(_) => {}
                None => self.complaints.note(line.text),
            }
        }
        Ok(self.reader.tally().intervals > before)
    }

    pub fn tally(&mut self) -> &mut Tally {
        self.reader.tally()
    }

    /// What was counted, and whether the command and the measurement ended well.
    pub fn finish(mut self) -> Result<(Tally, Result<()>)> {
        let status = self.perf.0.wait().context("waiting for perf")?;
        let command = self.command.take().map(Running::wait).transpose()?;
        let tally = self.reader.finish();
        let ending = if interrupt::has_happened() {
            Err(anyhow::anyhow!("interrupted"))
        } else if status.success() && tally.intervals > 0 {
            command.unwrap_or(Ok(()))
        } else {
            Err(self.complaints.explain(status))
        };
        match ending {
            Err(error) if tally.intervals == 0 => bail!(error),
            ending => Ok((tally, ending)),
        }
    }
}

/// Ends perf on every way out.
struct Perf(Child);

impl Perf {
    fn spawn(mut command: Command, has_gate: bool) -> Result<(Self, PipeReader)> {
        let (output, writer) = io::pipe()?;
        if has_gate {
            Gate::add_helper(&mut command);
        } else {
            command.stdout(writer.try_clone()?);
        }
        let child = command.stderr(writer).spawn().map_err(failure::cannot_start)?;
        Ok((Self(child), output))
    }
}

impl Drop for Perf {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}
