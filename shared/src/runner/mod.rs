//! Running commands in rounds: alone, in turns with a baseline, or together with it on one CPU.
//!
//! [`RunnerFlags`] make a [`Plan`], and [`Plan::measure`] gives back every [`Run`]. The runner knows rounds,
//! processes and when to stop. What is measured beyond the kernel's own accounting is up to a tool's [`Meter`].

mod batch;
mod command;
mod family;
mod flags;
mod kernel;
mod output;
mod plan;
mod rounds;
pub mod signals;
mod stdin;
pub mod stopping;

use std::time::Duration;

use anyhow::{Error, Result};

pub use self::command::Command;
pub use self::flags::{Repeat, RunnerFlags};
pub use self::kernel::{own_peak_kib, reset_own_peak};
pub use self::output::Printed;
pub use self::plan::{Configuration, Plan};
pub use self::stopping::Goal;

/// What a tool measures of each run. Its methods are called outside the timing.
///
/// The processes that it starts are its own to end: the runner neither waits for them nor signals them.
pub trait Meter {
    /// Keep it small. The peak memory of this process is the least that a run can show.
    type Data;

    fn before_round(&mut self) -> Result<()> {
        Ok(())
    }

    /// `runs` are those of the round, or none if it does not count, as a warm-up does not.
    fn after_round(&mut self, _runs: &[Run<Self::Data>]) -> Result<()> {
        Ok(())
    }

    /// Whether each run should be started by a thread of its own, for [`Meter::attach`].
    fn attaches(&self) -> bool {
        false
    }

    /// `thread` will do nothing but start a run on this side, which inherits the counters that are on it.
    fn attach(&mut self, _side: Side, _thread: i32) -> Result<()> {
        Ok(())
    }

    /// Whether [`Meter::read`] looks at what the command printed.
    fn reads_output(&self) -> bool {
        false
    }

    /// Called when a run and all that it started have ended, also for a run that does not count.
    fn read(&mut self, run: &Run<()>, printed: &Printed) -> Result<Self::Data>;

    /// The run's value for each of the [`Goal`]'s fields. A field that this kind of run does not show has none.
    fn values(&mut self, run: &Run<Self::Data>) -> Result<Vec<Option<f64>>>;

    /// Asked under `-r auto` whenever the [`Goal`] is reached. If not, the rounds go on within the budget.
    fn has_enough(&mut self, _runs: &[Run<Self::Data>]) -> Result<bool> {
        Ok(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The command after `--`.
    New,
    /// That of `--against`.
    Baseline,
}

#[derive(Clone, Debug)]
pub struct Run<Data> {
    /// A position in [`Plan::configurations`].
    pub configuration: usize,
    pub side: Side,
    /// From 1. It is 0 in a warm-up.
    pub round: u32,
    /// Whether it shared one CPU with the other side. If so, its wall time means nothing.
    pub is_together: bool,
    pub pid: i32,
    pub usage: Usage,
    pub data: Data,
}

/// The kernel's accounting of a command and of everything that it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub elapsed: Duration,
    pub user: Duration,
    pub sys: Duration,
    /// That of its largest process.
    pub max_rss_kib: u64,
    pub page_faults: u64,
    pub context_switches: u64,
}

pub struct Measured<Data> {
    /// Those of the finished rounds. A single run is here even if it failed.
    pub runs: Vec<Run<Data>>,
    /// What ended the measurement early: a run that failed, or a signal.
    pub failure: Option<Error>,
    /// Whether `-r auto` used up its budget.
    pub has_given_up: bool,
    /// A child inherits the peak memory of this process, so a `max_rss_kib` up to this is only a bound.
    pub max_rss_floor_kib: u64,
}

impl<Data> Run<Data> {
    pub fn with<Other>(&self, data: Other) -> Run<Other> {
        let Self { configuration, side, round, is_together, pid, usage, .. } = *self;
        Run { configuration, side, round, is_together, pid, usage, data }
    }
}

impl Usage {
    /// The kernel knows this exactly, and divides it into `user` and `sys` by sampling.
    pub fn cpu(&self) -> Duration {
        self.user + self.sys
    }
}
