//! What perf-stat adds to the runner's accounting of a run: perf's counts, and numbers from the output.

use std::fs::File;
use std::io::{Read, Seek};

use anyhow::{Context, Result};
use shared::runner::{self, Plan, Printed, Run, Side};

use super::capture::{self, Capture};
use super::{Perf, Process, Target, failure};
use crate::model::measurement::{self, MeasuredRun, Usage};

/// Works out the values of the goal's fields.
type Evaluate<'a> = &'a dyn Fn(&MeasuredRun) -> Result<Vec<Option<f64>>>;

pub struct Meter<'a> {
    plan: &'a Plan,
    perf: &'a Perf,
    captures: &'a [Capture],
    evaluate: Evaluate<'a>,
    /// For each side, a perf with its output.
    counting: [Option<(Process, File)>; 2],
}

pub struct Extras {
    pub perf: Option<String>,
    pub captured: Vec<Option<f64>>,
}

impl<'a> Meter<'a> {
    pub fn new(plan: &'a Plan, perf: &'a Perf, captures: &'a [Capture], evaluate: Evaluate<'a>) -> Self {
        Self { plan, perf, captures, evaluate, counting: [None, None] }
    }

    fn finish(&self, (mut process, mut output): (Process, File)) -> Result<String> {
        let (status, mut said) = (process.wait()?, Vec::new());
        output.rewind().and_then(|()| output.read_to_end(&mut said)).context("perf's output")?;
        let said = String::from_utf8_lossy(&said).into_owned();
        match status.success() && said.contains(';') {
            true => Ok(said),
            false => Err(failure::explain(status, &said, &self.perf.events.unfixed)),
        }
    }
}

impl runner::Meter for Meter<'_> {
    type Data = Extras;

    fn attaches(&self) -> bool {
        !self.perf.events.names.is_empty()
    }

    fn attach(&mut self, side: Side, thread: i32) -> Result<()> {
        let output = tempfile::tempfile().context("cannot create a file in $TMPDIR, for perf's output")?;
        let mut process = self.perf.start(Target::Thread(thread), output.try_clone()?.into())?;
        if !process.is_counting() {
            self.finish((process, output))?;
            anyhow::bail!("perf ended before the command began");
        }
        self.counting[side as usize] = Some((process, output));
        Ok(())
    }

    fn reads_output(&self) -> bool {
        !self.captures.is_empty()
    }

    fn read(&mut self, run: &Run<()>, printed: &Printed) -> Result<Extras> {
        let perf = self.counting[run.side as usize].take().map(|counting| self.finish(counting));
        Ok(Extras { perf: perf.transpose()?, captured: capture::values(self.captures, printed)? })
    }

    fn values(&mut self, run: &Run<Extras>) -> Result<Vec<Option<f64>>> {
        (self.evaluate)(&describe(self.plan, self.captures, run))
    }
}

pub fn describe(plan: &Plan, captures: &[Capture], run: &Run<Extras>) -> MeasuredRun {
    let runner::Usage { elapsed, user, sys, max_rss_kib, page_faults, context_switches } = run.usage;
    let [elapsed_ns, user_ns, sys_ns] = [elapsed, user, sys].map(|time| time.as_nanos() as u64);
    let params = plan.configurations[run.configuration].params.iter();
    MeasuredRun {
        source: plan.name_of(run),
        side: if run.side == Side::New { measurement::Side::New } else { measurement::Side::Baseline },
        command: plan.command_of(run).to_string(),
        params: params.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        round: run.round,
        together: run.is_together,
        values: Default::default(),
        usage: Usage { elapsed_ns, user_ns, sys_ns, max_rss_kib, page_faults, context_switches },
        captured: captures
            .iter()
            .map(|capture| capture.name.clone())
            .zip(run.data.captured.clone())
            .collect(),
        perf: run.data.perf.clone(),
    }
}
