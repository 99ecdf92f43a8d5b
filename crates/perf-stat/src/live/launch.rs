//! Starting the user's command only once perf is counting it.
//!
//! If perf started the command, its failure would be lost: perf exits 0 when a command dies of a signal,
//! and with `--interval-print` whatever the command's status. So the command is our child. It begins as
//! a copy of this program that stops itself; perf attaches to it; then it wakes and becomes the command.
//!
//! perf counts for as long as its own workload runs. That is `cat`: its echo shows that the counters
//! are on, and closing its input, or our death, ends the measurement.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow, bail};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};
use shared::base::parallel::{self, Thread};

/// The first argument of the copy. It is no flag of the command line.
const BECOME: &str = "--become-command-when-woken";
/// As in a shell.
const CANNOT_RUN: u8 = 127;

/// In the copy, this returns only if the command cannot be run. Anywhere else it returns `None`.
pub fn become_command_if_asked() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    args.next().filter(|first| first == BECOME)?;
    let program = args.next()?;
    let mut command = Command::new(&program);
    command.args(args);
    let error = kill_process(getpid(), Signal::STOP).map_or_else(Into::into, |()| command.exec());
    let message = format!("cannot run {}: {error}", program.display());
    let _ = writeln!(io::stderr(), "perf-stat: error: {}", shared::base::text::printable(&message));
    Some(ExitCode::from(CANNOT_RUN))
}

/// A command that waits to start. If it is dropped, it never does.
pub struct Waiting {
    name: String,
    child: Option<Child>,
    pid: Pid,
}

impl Waiting {
    pub fn new(words: &[OsString]) -> Result<Self> {
        let ourselves = std::env::current_exe().context("cannot find this program, to start the command")?;
        let child =
            Command::new(ourselves).arg(BECOME).args(words).spawn().context("cannot start the command")?;
        let waiting =
            Self { name: words[0].display().to_string(), pid: Pid::from_child(&child), child: Some(child) };
        waitpid(Some(waiting.pid), WaitOptions::UNTRACED).context("cannot start the command")?;
        Ok(waiting)
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    pub fn add_helper(perf: &mut Command) {
        perf.args(["--", "cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    }

    /// `None` if perf ended before it counted; its output says why.
    pub fn start_when_counting(mut self, perf: &mut Child) -> Result<Option<Running>> {
        let (mut to_helper, mut from_helper) =
            perf.stdin.take().zip(perf.stdout.take()).context("perf's pipes")?;
        if to_helper.write_all(b"\n").and_then(|()| from_helper.read_exact(&mut [0])).is_err() {
            return Ok(None);
        }
        let before = Times::of_children(Duration::ZERO)?;
        let start_up = cpu_time(self.pid);
        let started = Instant::now();
        kill_process(self.pid, Signal::CONT).context("cannot start the command")?;
        let child = self.child.take().context("the command")?;
        let wait = move |(mut child, to_helper): (Child, ChildStdin)| {
            let status = child.wait()?;
            let times = Times::of_children(started.elapsed())?.since(before).without(start_up);
            drop(to_helper);
            Ok((status, times))
        };
        // Without a thread, perf's output waits in its pipe until the command has ended.
        let waiter = parallel::spawn((child, to_helper), wait)
            .map_or_else(|both| Waiter::Done(wait(both)), Waiter::Thread);
        Ok(Some(Running { name: std::mem::take(&mut self.name), waiter }))
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[derive(Clone, Copy)]
pub struct Times {
    pub elapsed: Duration,
    pub user: Duration,
    pub sys: Duration,
}

impl Times {
    /// Of all the children that have been waited for.
    fn of_children(elapsed: Duration) -> io::Result<Self> {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        let [user, sys] = [usage.user_time(), usage.system_time()]
            .map(|time| Duration::from_micros(time.num_microseconds().unsigned_abs()));
        Ok(Self { elapsed, user, sys })
    }

    fn since(self, before: Self) -> Self {
        Self { user: self.user.saturating_sub(before.user), sys: self.sys.saturating_sub(before.sys), ..self }
    }

    /// The kernel divides CPU time into user and sys by sampling, so each gives up its share.
    fn without(self, cpu_time: Duration) -> Self {
        let all = self.user + self.sys;
        let kept = if all.is_zero() { 0.0 } else { all.saturating_sub(cpu_time).div_duration_f64(all) };
        let [user, sys] =
            [self.user, self.sys].map(|time| Duration::from_micros(time.mul_f64(kept).as_micros() as u64));
        Self { user, sys, ..self }
    }
}

/// What the copy has used before it becomes the command. Zero if the kernel does not say.
fn cpu_time(pid: Pid) -> Duration {
    let figures = std::fs::read(format!("/proc/{}/schedstat", pid.as_raw_nonzero())).unwrap_or_default();
    Duration::from_nanos(
        shared::base::scan::leading_integer(&figures).map_or(0, |(nanoseconds, _)| nanoseconds),
    )
}

pub struct Running {
    name: String,
    waiter: Waiter,
}

enum Waiter {
    Thread(Thread<io::Result<(ExitStatus, Times)>>),
    Done(io::Result<(ExitStatus, Times)>),
}

pub struct Ended {
    pub times: Times,
    pub failure: Option<Error>,
}

impl Running {
    /// An error means that there is nothing to show.
    pub fn wait(self) -> Result<Ended> {
        let name = self.name;
        let (status, times) = match self.waiter {
            Waiter::Thread(thread) => thread.join(),
            Waiter::Done(result) => result,
        }
        .context("waiting for the command")?;
        let failure = match (status.code(), status.signal()) {
            (Some(0), _) => None,
            (Some(code), _) if code == i32::from(CANNOT_RUN) => {
                bail!("{name} could not be run (status {code}), so there are no counts")
            }
            (Some(code), _) => Some(anyhow!("{name} exited with status {code}")),
            (None, signal) => Some(anyhow!("{name} died of signal {}", signal.unwrap_or_default())),
        };
        Ok(Ended { times, failure })
    }
}
