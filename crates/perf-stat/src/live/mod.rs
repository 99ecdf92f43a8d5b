//! Measuring with the real `perf stat`.
//!
//! perf never starts a command: it would hide the command's status. The runner does, from a thread that perf
//! is counting by then. perf counts for as long as its own workload runs. That is `cat`: its echo shows that
//! the counters are on, and closing its input, or our death, ends the count.

pub mod capture;
pub mod events;
pub mod failure;
pub mod meter;
pub mod session;

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result};
use rustix::process::Pid;

use self::events::Events;

/// What perf counts.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    System,
    Process(i32),
    /// One of ours, with all that it starts.
    Thread(i32),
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
    pub fn name(self) -> String {
        match self {
            Self::System => "system".to_owned(),
            Self::Process(id) | Self::Thread(id) => format!("process {id}"),
        }
    }
}

/// How perf is started, once or many times.
pub struct Perf {
    pub events: Events,
    pub timing: Timing,
    pub is_by_cpu: bool,
}

impl Perf {
    /// All that perf prints goes to `output`.
    fn start(&self, target: Target, output: OwnedFd) -> Result<Process> {
        let mut perf = Command::new("perf");
        // perf prints its counts on INT alone, and `timeout` sends TERM to the whole process group.
        perf.arg("stat").env("LC_ALL", "C").process_group(0);
        match target {
            Target::System => perf.arg("-a"),
            Target::Process(pid) => perf.args(["-p", &pid.to_string()]),
            Target::Thread(id) => perf.args(["-t", &id.to_string()]),
        };
        perf.args(["-e", &self.events.argument(), "-x;"]);
        if let Some(interval) = self.timing.interval_ms {
            perf.args(["--interval-print", &interval.to_string()]);
        }
        let is_command = matches!(target, Target::Thread(_));
        if let Some(count) = self.timing.count.or((!is_command).then_some(1)) {
            perf.args(["--interval-count", &count.to_string()]);
        }
        if self.is_by_cpu {
            perf.arg("--no-aggr");
        }
        match is_command {
            true => perf.args(["--", "cat"]).stdin(Stdio::piped()).stdout(Stdio::piped()),
            false => perf.stdin(Stdio::null()).stdout(output.try_clone()?),
        };
        let child = perf.stderr(output).spawn();
        child.map(Process).map_err(|error| failure::cannot_start(&error, is_command.then_some(&self.events)))
    }
}

/// Ends perf on every way out.
struct Process(Child);

impl Process {
    fn pid(&self) -> Pid {
        Pid::from_child(&self.0)
    }

    /// For a thread: waits until the counters are on. False if perf ends instead; its output says why.
    fn is_counting(&mut self) -> bool {
        let Some((to_cat, from_cat)) = self.0.stdin.as_mut().zip(self.0.stdout.as_mut()) else {
            return false;
        };
        to_cat.write_all(b"\n").and_then(|()| from_cat.read_exact(&mut [0])).is_ok()
    }

    /// Closes `cat`'s input first.
    fn wait(&mut self) -> Result<ExitStatus> {
        self.0.wait().context("waiting for perf")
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
