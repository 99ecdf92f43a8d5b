//! One `perf record`, attached to our own process so that every command inherits it from its first instruction.
//!
//! The recording goes to a file without a name, which nothing can leave behind.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use rustix::process::{Pid, Signal, kill_process};
use shared::io::input::Input;

use crate::read::quoted;

/// The size at which perf stops recording.
const MOST_BYTES: u64 = 1 << 30;
/// An old perf does not know our orders, and never answers.
const PATIENCE: Duration = Duration::from_secs(30);
const WITHOUT_PERF: &str = "perf-stat compares commands without perf, but names no function";

/// A clock works in virtual machines too. perf leaves the kernel out by itself where it must.
const CLOCK: &str = "--event cpu-clock";
/// Newer kernels refuse an ordinary user any stack unless its kernel part is left out by name.
const USER_CLOCK: &str = "--event cpu-clock:u --user-callchains";
/// Build ids would fill perf's cache, and BPF events delay its exit.
const RECORD: &str = "record --no-buildid --no-buildid-cache --no-bpf-event --output -";
/// DWARF unwinds code without frame pointers, such as most C libraries. If perf knew our own mappings, it would
/// mistake our C library for the command's, and stop unwinding there.
const STACKS: &str = "--call-graph dwarf,16384 --synth no";
const SCRIPT: &str = "script --input - --show-task-events --show-lost-events --no-inline \
                      --fields comm,pid,period,event,ip,sym,dso";

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub frequency: u32,
    pub has_stacks: bool,
}

pub struct Recorder {
    perf: Child,
    /// perf reads its orders from standard input, and answers on the same socket.
    control: UnixStream,
    data: File,
    complaints: File,
}

impl Recorder {
    /// Returns once perf is recording.
    pub fn start(settings: Settings) -> Result<Self> {
        match Self::of_event(CLOCK, settings) {
            Err(_) if settings.has_stacks => Self::of_event(USER_CLOCK, settings),
            started => started,
        }
    }

    fn of_event(event: &str, Settings { frequency, has_stacks }: Settings) -> Result<Self> {
        let (data, complaints) = (scratch_file()?, scratch_file()?);
        let (control, theirs) = UnixStream::pair()?;
        control.set_read_timeout(Some(PATIENCE))?;
        let perf = perf(RECORD)
            .args(event.split(' '))
            .args(STACKS.split(' ').filter(|_| has_stacks))
            .args(["--control=fd:0,0", &format!("--freq={frequency}"), &format!("--max-size={MOST_BYTES}B")])
            .arg(format!("--pid={}", std::process::id()))
            .stdin(OwnedFd::from(theirs))
            .stdout(data.try_clone()?)
            .stderr(complaints.try_clone()?)
            .spawn()
            .map_err(|error| match error.kind() {
                ErrorKind::NotFound => anyhow!("profiling needs perf (Debian: linux-perf); {WITHOUT_PERF}"),
                _ => anyhow!("perf cannot be started: {error}; {WITHOUT_PERF}"),
            })?;
        let mut recorder = Self { perf, control, data, complaints };
        if !recorder.obeys(b"ping\n") {
            bail!(
                "perf cannot record here; it needs kernel.perf_event_paranoid at 2 or less and, in a container, \
                 the right to call perf_event_open; {WITHOUT_PERF}. perf said: {}",
                quoted(&recorder.complaints)?
            );
        }
        Ok(recorder)
    }

    pub fn bytes(&self) -> Result<u64> {
        Ok(self.data.metadata()?.len())
    }

    /// Stops recording, and hands `read` the text of `perf script`.
    pub fn finish(mut self, read: impl FnOnce(&mut Input<'_>) -> Result<()>) -> Result<()> {
        let has_stopped = self.obeys(b"stop\n") && self.perf.wait()?.success();
        if self.bytes()? >= MOST_BYTES {
            bail!("the recording of one round passed the limit of 1 GiB; use a lower --frequency");
        }
        if !has_stopped {
            bail!("perf record ended early: {}", quoted(&self.complaints)?);
        }
        self.data.rewind()?;
        let complaints = scratch_file()?;
        let mut script = perf(SCRIPT)
            .stdin(self.data.try_clone()?)
            .stdout(Stdio::piped())
            .stderr(complaints.try_clone()?)
            .spawn()
            .context("perf script")?;
        let mut output = script.stdout.take().context("perf's output")?;
        let result = read(&mut Input::new("perf script", &mut output));
        if result.is_err() {
            // On this signal perf removes its own temporary files, which it does not on a closed pipe.
            kill_process(Pid::from_child(&script), Signal::INT)?;
            io::copy(&mut output, &mut io::sink())?;
        }
        let status = script.wait()?;
        result?;
        if !status.success() {
            bail!("perf script failed ({status}): {}", quoted(&complaints)?);
        }
        Ok(())
    }

    fn obeys(&mut self, order: &[u8]) -> bool {
        let mut answer = *b"ack\n\0";
        self.control.write_all(order).and_then(|()| self.control.read_exact(&mut answer)).is_ok()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // Both fail only if perf is gone already.
        let _ = self.perf.kill();
        let _ = self.perf.wait();
    }
}

fn perf(arguments: &str) -> Command {
    let mut command = Command::new("perf");
    // A user's settings can add stacks or change the layout, and Ctrl-C is ours to handle.
    command.args(arguments.split(' ')).env("LC_ALL", "C").env("PERF_CONFIG", "/dev/null").process_group(0);
    command
}

fn scratch_file() -> Result<File> {
    tempfile::tempfile().context("a temporary file for perf")
}
