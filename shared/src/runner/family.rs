//! The processes of one run or pair, with those that outlive their parents: waiting for them, and ending them.
//!
//! This process adopts orphans, so whatever a command starts is in the end a child of ours.

use std::process::ExitStatus;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sys::resource::{UsageWho, getrusage};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpgid, getpid, kill_process, waitid};

use super::signals::{self, Listener};
use super::{Usage, kernel};
use crate::base::text::list;

/// How long work may go on after the command has ended. What lasts longer is taken for a server.
const LINGERING: Duration = Duration::from_secs(5);
/// Ctrl-C reaches the command from the terminal too, and a second one would cut its clean-up short.
const AFTER_CTRL_C: Duration = Duration::from_secs(1);
const BEFORE_KILL: Duration = Duration::from_secs(2);

pub struct Member {
    pub pid: Pid,
    started: Instant,
    /// `None` while the command itself runs.
    pub status: Option<ExitStatus>,
    pub usage: Usage,
}

/// Dropping it ends whatever still runs.
pub struct Family<'a> {
    listener: &'a Listener,
    /// Children from before, such as a meter's, or those of the shell that became this program.
    strangers: Vec<Pid>,
    /// In a pair, each leads a process group, which tells whose an orphan is.
    pub members: Vec<Member>,
    orphans: Vec<Pid>,
    commands_ended: Option<Instant>,
}

impl<'a> Family<'a> {
    pub fn new(listener: &'a Listener) -> Result<Self> {
        let strangers = own_children()?;
        Ok(Self { listener, strangers, members: Vec::new(), orphans: Vec::new(), commands_ended: None })
    }

    pub fn add(&mut self, pid: Pid, started: Instant) {
        self.members.push(Member { pid, started, status: None, usage: Usage::default() });
    }

    pub fn has_ended(&self) -> bool {
        self.commands_ended.is_some() && self.orphans.is_empty()
    }

    /// How much longer orphans are waited for. `None` while a command runs.
    pub fn patience(&self) -> Result<Option<Duration>> {
        let Some(ended) = self.commands_ended else { return Ok(None) };
        LINGERING.checked_sub(ended.elapsed()).map(Some).with_context(|| {
            format!(
                "it left {} running for over {} s; let it wait for its work, or start a server beforehand",
                list(self.orphans.iter().map(|&orphan| kernel::name(orphan))),
                LINGERING.as_secs()
            )
        })
    }

    /// Takes the accounts of the processes that have ended.
    pub fn collect(&mut self) -> Result<()> {
        for member in self.members.iter_mut().filter(|member| member.status.is_none()) {
            member.status = member.collect(member.pid)?;
        }
        if self.members.iter().all(|member| member.status.is_some()) {
            self.commands_ended.get_or_insert_with(Instant::now);
        }
        let mut without_owner = None;
        // An orphan that has ended may have left orphans of its own.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            let is_command = |child: &Pid| self.commands().any(|command| command == *child);
            let mut orphans = own_children()?;
            orphans.retain(|child| !self.strangers.contains(child) && !is_command(child));
            for &orphan in &orphans {
                let owner = self.members.iter().position(|member| getpgid(Some(orphan)) == Ok(member.pid));
                if owner.is_none() && self.members.len() > 1 {
                    without_owner = Some(kernel::name(orphan));
                }
                has_changed |= self.members[owner.unwrap_or(0)].collect(orphan)?.is_some();
            }
            self.orphans = orphans;
        }
        if let Some(name) = without_owner {
            bail!(
                "{name} has detached itself, so its work belongs to neither side; measure without --together"
            );
        }
        Ok(())
    }

    /// Passes our own signal on, or else TERM, and kills what outlasts that.
    pub fn end(&mut self) {
        let signal = signals::received().and_then(Signal::from_named_raw);
        let signal = signal.filter(|signal| [Signal::INT, Signal::HUP, Signal::QUIT].contains(signal));
        if signal == Some(Signal::INT) && self.members.len() == 1 {
            self.wait_for_end(AFTER_CTRL_C, None);
        }
        self.signal_all(signal.unwrap_or(Signal::TERM));
        self.wait_for_end(BEFORE_KILL, None);
        self.wait_for_end(BEFORE_KILL, Some(Signal::KILL));
    }

    fn wait_for_end(&mut self, limit: Duration, signal: Option<Signal>) {
        let started = Instant::now();
        loop {
            let _ = self.collect();
            let Some(left) = limit.checked_sub(started.elapsed()).filter(|_| !self.has_ended()) else {
                return;
            };
            signal.into_iter().for_each(|signal| self.signal_all(signal));
            let _ = self.listener.wait(&[], Some(left));
        }
    }

    fn signal_all(&mut self, signal: Signal) {
        let _ = self.collect();
        for process in kernel::with_descendants(self.commands().chain(self.orphans.clone()).collect()) {
            let _ = kill_process(process, signal);
        }
    }

    /// Those that still run.
    fn commands(&self) -> impl Iterator<Item = Pid> {
        self.members.iter().filter(|member| member.status.is_none()).map(|member| member.pid)
    }
}

impl Drop for Family<'_> {
    fn drop(&mut self) {
        if !self.members.is_empty() && !self.has_ended() {
            self.end();
        }
    }
}

impl Member {
    /// Adds the account of `process`, if it has ended.
    fn collect(&mut self, process: Pid) -> Result<Option<ExitStatus>> {
        // The wait4 crate leaves out faults and switches, so those are what the sum over all children gains.
        let before = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        let Some(ended) = wait4::try_wait4_pid(process.as_raw_pid().unsigned_abs())? else { return Ok(None) };
        let usage = &mut self.usage;
        usage.elapsed = self.started.elapsed();
        let [before, after] = [before, getrusage(UsageWho::RUSAGE_CHILDREN)?].map(|all| {
            let switches = all.voluntary_context_switches() + all.involuntary_context_switches();
            ((all.minor_page_faults() + all.major_page_faults()) as u64, switches as u64)
        });
        usage.user += ended.rusage.utime;
        usage.sys += ended.rusage.stime;
        usage.max_rss_kib = usage.max_rss_kib.max(ended.rusage.maxrss / 1024);
        usage.page_faults += after.0 - before.0;
        usage.context_switches += after.1 - before.1;
        Ok(Some(ended.status))
    }
}

fn own_children() -> Result<Vec<Pid>> {
    // As a rule there are none, and this says so at a tenth of the cost.
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    if matches!(waitid(WaitId::All, peek), Err(Errno::CHILD)) {
        return Ok(Vec::new());
    }
    let us = getpid();
    kernel::children(us, us).context("measuring needs Linux's /proc/PID/task/TID/children")
}
