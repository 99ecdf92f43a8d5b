//! Starting the user's command only once perf is counting it.
//!
//! If perf started the command, its failure would be lost: perf exits 0 when a command dies of a signal,
//! and with `--interval-print` whatever the command's status. So the command is our child. It begins as
//! a copy of this program that stops itself; perf attaches to it; then it wakes and becomes the command.
//!
//! perf counts for as long as its own workload runs. That is `cat`: its echo shows that the counters
//! are on, and closing its input, or our death, ends the measurement.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow, bail};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, waitpid};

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
    let _ = writeln!(std::io::stderr(), "perf-stat: error: {}", shared::text::printable(&message));
    Some(ExitCode::from(CANNOT_RUN))
}

/// A command that waits to start. If it is dropped, it never does.
pub struct Gate {
    name: String,
    child: Option<Child>,
    pid: Pid,
}

impl Gate {
    pub fn close(words: &[OsString]) -> Result<Self> {
        let ourselves = std::env::current_exe().context("cannot find this program, to start the command")?;
        let child =
            Command::new(ourselves).arg(BECOME).args(words).spawn().context("cannot start the command")?;
        let gate =
            Self { name: words[0].display().to_string(), pid: Pid::from_child(&child), child: Some(child) };
        waitpid(Some(gate.pid), WaitOptions::UNTRACED).context("cannot start the command")?;
        Ok(gate)
    }

    pub fn pid(&self) -> Pid {
        self.pid
    }

    pub fn add_helper(perf: &mut Command) {
        perf.args(["--", "cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    }

    /// `None` if perf ended before it counted; its output says why.
    pub fn open_when_counting(mut self, perf: &mut Child) -> Result<Option<Running>> {
        let (mut to_helper, mut from_helper) =
            perf.stdin.take().zip(perf.stdout.take()).context("perf's pipes")?;
        if to_helper.write_all(b"\n").and_then(|()| from_helper.read_exact(&mut [0])).is_err() {
            return Ok(None);
        }
        kill_process(self.pid, Signal::CONT).context("cannot start the command")?;
        let mut child = self.child.take().context("the command")?;
        let waiter = thread::spawn(move || {
            let status = child.wait();
            drop(to_helper);
            status
        });
        Ok(Some(Running { name: std::mem::take(&mut self.name), waiter }))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

pub struct Running {
    name: String,
    waiter: JoinHandle<std::io::Result<ExitStatus>>,
}

impl Running {
    /// The outer error means that there is nothing to show; the inner one, that the command failed.
    pub fn wait(self) -> Result<Result<()>> {
        let name = self.name;
        let status = self.waiter.join().ok().context("waiting for the command")??;
        Ok(match (status.code(), status.signal()) {
            (Some(0), _) => Ok(()),
            (Some(code), _) if code == i32::from(CANNOT_RUN) => {
                bail!("{name} could not be run (status {code}), so there are no counts")
            }
            (Some(code), _) => Err(anyhow!("{name} exited with status {code}")),
            (None, signal) => Err(anyhow!("{name} died of signal {}", signal.unwrap_or_default())),
        })
    }
}
