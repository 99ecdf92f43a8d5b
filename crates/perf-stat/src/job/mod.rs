//! The steps of a whole run, in order.

mod commands;
mod folder;
mod held;
mod measured;
pub mod saved;
mod setup;
mod unfinished;
mod watched;

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use shared::base::{Outcome, Warnings};
use shared::experiment::{Kind, Run, Verdict, find};
use shared::report::{Destination, Report};
use shared::runner::Plan;

use crate::compute::analysis::Criteria;
use crate::compute::tally::Rules;
use crate::live::capture::Capture;
use crate::live::events::{Counted, Events};
use crate::live::session::Subject;
use crate::live::{Perf, Target, Timing};
use crate::render::{Layout, Results, View};

pub enum Source {
    /// Files and patterns.
    Saved(Vec<PathBuf>),
    /// The system or a process.
    Running(Target, Timing),
    Commands(Box<Plan>, Timing, Vec<Capture>),
}

pub struct Request {
    pub(crate) source: Source,
    pub(crate) baseline: Vec<PathBuf>,
    pub(crate) rules: Rules,
    pub(crate) criteria: Criteria,
    pub(crate) view: View,
    pub(crate) destination: Destination<Layout>,
}

type Unread = Vec<Run<()>>;

pub fn run(mut request: Request, warnings: &mut Warnings) -> Result<Outcome> {
    let (runs, baseline) = request.find_runs()?;
    let (request, output) = (&request, &request.destination.output);
    // A parameter of a sweep that a metric names is no event to ask perf for.
    let rules = request.rules.with_params(&runs.first().map(|run| run.params.clone()).unwrap_or_default());
    let perf = |counted, timing| {
        unfinished::refuse_to_replace_a_run(request)?;
        let events = Events::new(&rules.fields, counted)?;
        anyhow::Ok(Perf { events, timing, is_by_cpu: request.rules.split.place })
    };
    match &request.source {
        Source::Saved(_) => saved::run(request, &runs, &baseline, warnings),
        Source::Running(target, timing) => {
            output.check_writable()?;
            let (perf, baseline) =
                (perf(Counted::Running, *timing)?, saved::hold_baseline(request, &baseline, warnings)?);
            watched::run(request, &perf, &Subject::Running(*target), baseline, warnings)
        }
        Source::Commands(plan, timing, captures) => {
            plan.check(output)?;
            let (is_whole_run, is_repeated) = (timing.interval_ms.is_none(), !plan.is_single_run());
            let perf = perf(Counted::Command { is_whole_run, is_repeated, captures }, *timing)?;
            let baseline = saved::hold_baseline(request, &baseline, warnings)?;
            match timing.count {
                Some(_) => watched::run(request, &perf, &Subject::Command(plan), baseline, warnings),
                None => commands::Job { request, plan, perf: &perf, captures }.run(baseline, warnings),
            }
        }
    }
}

impl Request {
    /// Returns the files, or the configurations to measure, and the baseline's files: all that `--where` keeps.
    fn find_runs(&mut self) -> Result<(Unread, Unread)> {
        let files = |names: &[PathBuf]| {
            names.iter().try_for_each(|name| folder::refuse(name))?;
            let files = find(names, Kind::Files)?;
            self.destination.output.refuse_inputs(files.iter().map(|run| &run.path))?;
            anyhow::Ok(files)
        };
        let mut baseline = files(&self.baseline)?;
        let mut runs = match &self.source {
            Source::Saved(names) => files(names)?,
            Source::Running(..) => Vec::new(),
            Source::Commands(plan, ..) => {
                plan.configurations.iter().map(|one| Run::saved(PathBuf::new(), one.params.clone())).collect()
            }
        };
        let filter = &mut self.criteria.filter;
        *filter = filter.keep_runs(&mut runs, &mut baseline)?;
        if let Source::Commands(plan, ..) = &mut self.source {
            plan.configurations.retain(|one| filter.keeps(&one.params));
        }
        Ok((runs, baseline))
    }
}

/// Only a table has room for the gate's verdict in words; beside other formats it goes to standard error.
fn write(
    destination: &Destination<Layout>,
    results: Results<'_>,
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let is_on_screen = destination.format.is_table() && destination.output.replaced_file().is_none();
    if let Some(gate) = results.gate().filter(|gate| gate.verdict() == Verdict::Regression && !is_on_screen) {
        warnings.add("regressions", gate.sentence());
    }
    // The program ends here, and freeing the rows of 2,000 files one by one would take a sixth of its time.
    destination.write(&mut *ManuallyDrop::new(results), warnings)
}
