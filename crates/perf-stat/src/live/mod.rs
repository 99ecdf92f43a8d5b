//! Measuring with the real `perf stat`.

mod events;
mod failure;
pub mod interrupt;
pub mod launch;

use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Error, Result, anyhow, bail};
use rustix::process::Pid;
use shared::base::Warnings;
use shared::io::input::Input;

use self::events::{LAST_EVENT, Plan};
use self::interrupt::Watch;
use self::launch::{Ended, Running, Times, Waiting};
use crate::compute::fields::Fields;
use crate::model::count::{ELAPSED, SYS, USER};
use crate::model::event::Names;
use crate::model::interval::{Entry, Interval, Scope};
use crate::read::Reader;

#[derive(Clone, Debug)]
pub enum Target {
    System,
    Process(i32),
    Command(Vec<OsString>),
}

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// `None` for a command's whole run.
    pub interval_ms: Option<u32>,
    pub count: Option<u32>,
}

/// Parses the length of an interval, given in seconds.
pub fn interval_ms(seconds: &str) -> Result<u32, &'static str> {
    let seconds = seconds.parse::<f64>().ok().filter(|seconds| (0.01..=1e6).contains(seconds));
    seconds.map(|seconds| (seconds * 1000.0).round() as u32).ok_or("expected seconds from 0.01 to 1000000")
}

impl Target {
    pub fn name(&self) -> String {
        match self {
            Self::System => "system".to_owned(),
            Self::Process(pid) => format!("process {pid}"),
            Self::Command(words) => words[0].display().to_string(),
        }
    }

    /// With a command's arguments, which may be all that tells it from its baseline.
    pub fn full_name(&self) -> String {
        match self {
            Self::Command(words) => words.join(" ".as_ref()).display().to_string(),
            Self::System | Self::Process(_) => self.name(),
        }
    }
}

/// How perf is started, once or many times.
pub struct Perf {
    plan: Plan,
    timing: Timing,
    is_by_cpu: bool,
    passes_signals_on: bool,
}

impl Perf {
    pub fn new(fields: &Fields, timing: Timing, is_by_cpu: bool) -> Result<Self> {
        // perf's events are never in capitals alone, so this is a mistyped metric.
        let is_like_metric = |name: &str| name.chars().all(|c| c.is_ascii_uppercase() || c == '-');
        if let Some((name, _)) = fields.unfixed().find(|(name, _)| is_like_metric(name)) {
            return Err(fields.unknown(name, &[]));
        }
        Ok(Self { plan: events::plan(fields), timing, is_by_cpu, passes_signals_on: interrupt::listen()? })
    }

    pub fn start<'a>(&'a self, target: &'a Target) -> Result<Session<'a>> {
        let mut perf = Command::new("perf");
        perf.arg("stat").env("LC_ALL", "C").stdin(Stdio::null());
        let command = match target {
            Target::Command(words) => Some(Waiting::new(words)?),
            Target::System | Target::Process(_) => None,
        };
        match (target, &command) {
            (Target::Process(pid), _) => perf.args(["-p", &pid.to_string()]),
            (_, Some(command)) => perf.args(["-p", &command.pid().as_raw_nonzero().to_string()]),
            (_, None) => perf.arg("-a"),
        };
        perf.args(["-e", &self.plan.events.join(","), "-x;"]);
        if let Some(interval) = self.timing.interval_ms {
            perf.args(["--interval-print", &interval.to_string()]);
        }
        if let Some(count) = self.timing.count.or(command.is_none().then_some(1)) {
            perf.args(["--interval-count", &count.to_string()]);
        }
        if self.is_by_cpu {
            perf.arg("--no-aggr");
        }
        if self.passes_signals_on {
            perf.process_group(0);
        }

        let (mut process, output) = Process::spawn(perf, command.is_some())?;
        let watch = Watch::new(Pid::from_child(&process.0), command.as_ref().map(Waiting::pid));
        let running =
            command.map(|command| command.start_when_counting(&mut process.0)).transpose()?.flatten();
        let scope = if matches!(target, Target::System) { Scope::System } else { Scope::Process };
        let reader =
            Reader::live(Input::new("perf's output", output), &self.plan.vocabulary, scope, LAST_EVENT);
        Ok(Session {
            perf: self,
            target,
            _watch: watch,
            process,
            running,
            ended: None,
            reader,
            last_time_ns: None,
            intervals: 0,
        })
    }
}

/// A running perf.
pub struct Session<'a> {
    perf: &'a Perf,
    target: &'a Target,
    _watch: Watch,
    process: Process,
    running: Option<Running>,
    ended: Option<Ended>,
    reader: Reader<'a>,
    last_time_ns: Option<u64>,
    intervals: u32,
}

impl<'a> Session<'a> {
    pub fn names(&self) -> &Names<'a> {
        self.reader.names()
    }

    /// Waits for the end of the next interval.
    pub fn next_interval(&mut self, warnings: &mut Warnings) -> Result<Option<Interval>> {
        let mut interval = match self.reader.next_interval(warnings) {
            Ok(Some(interval)) => interval,
            Err(error) if self.intervals > 0 => return Err(error),
            // If there are no rows, perf's exit status says why.
            Ok(None) | Err(_) => return Ok(None),
        };
        (self.intervals, self.last_time_ns) = (self.intervals + 1, interval.time_ns);
        if interval.time_ns.is_none() {
            self.wait_for_command()?;
        }
        if let Some(Ended { times: Times { elapsed, user, sys }, .. }) = self.ended {
            let times = [(ELAPSED, elapsed), (USER, user), (SYS, sys)];
            interval.times = times.map(|(name, time)| Entry::time(name, Ok(time.into()))).into();
        }
        Ok(Some(interval))
    }

    fn wait_for_command(&mut self) -> Result<()> {
        if let Some(running) = self.running.take() {
            self.ended = Some(running.wait()?);
        }
        Ok(())
    }

    /// Why the measurement did not end well, if it did not. An error means that nothing was counted.
    pub fn finish(&mut self, warnings: &mut Warnings) -> Result<Option<Error>> {
        let status = self.process.0.wait().context("waiting for perf")?;
        self.wait_for_command()?;
        let failure = if interrupt::has_happened() {
            Some(anyhow!("interrupted"))
        } else if status.success() && self.intervals > 0 {
            self.ended.take().and_then(|ended| ended.failure)
        } else {
            Some(failure::explain(status, self.reader.other_output(), &self.perf.plan.unfixed))
        };
        if let Target::Process(pid) = *self.target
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
        match failure {
            Some(error) if self.intervals == 0 => Err(error),
            failure => Ok(failure),
        }
    }
}

/// Also if its parent has not yet waited for it.
fn has_ended(pid: i32) -> bool {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).unwrap_or_default();
    let state = stat.iter().rposition(|&byte| byte == b')').and_then(|name_end| stat.get(name_end + 2));
    matches!(state, None | Some(b'Z' | b'X'))
}

/// Ends perf on every way out.
struct Process(Child);

impl Process {
    fn spawn(mut command: Command, needs_helper: bool) -> Result<(Self, PipeReader)> {
        let (output, writer) = io::pipe()?;
        if needs_helper {
            Waiting::add_helper(&mut command);
        } else {
            command.stdout(writer.try_clone()?);
        }
        let child = command.stderr(writer).spawn().map_err(failure::cannot_start)?;
        Ok((Self(child), output))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}
