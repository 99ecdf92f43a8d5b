//! The steps of a whole run, in order.

mod held;
mod measured;
pub mod saved;

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::Result;
use shared::base::{Outcome, Warnings};
use shared::experiment::Verdict;
use shared::experiment::{Kind, find};
use shared::report::Destination;

pub use self::measured::Measurement;
use crate::compute::analysis::{Analysis, Criteria};
use crate::compute::tally::Rules;
use crate::render::{Layout, Results, View};

pub enum Source {
    /// Files and patterns.
    Saved(Vec<PathBuf>),
    Live(Measurement),
}

pub struct Request {
    pub(crate) source: Source,
    pub(crate) baseline: Vec<PathBuf>,
    pub(crate) rules: Rules,
    pub(crate) criteria: Criteria,
    pub(crate) view: View,
    pub(crate) destination: Destination<Layout>,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Outcome> {
    let baseline = find(&request.baseline, Kind::Files)?;
    request.destination.output.refuse_inputs(baseline.iter().map(|run| &run.path))?;
    match &request.source {
        Source::Saved(names) => saved::run(request, &find(names, Kind::Files)?, &baseline, warnings),
        Source::Live(measurement) => measured::run(request, measurement, &baseline, warnings),
    }
}

/// Only a table has room for the gate's verdict in words; beside other formats it goes to standard error.
fn write(
    view: &View,
    destination: &Destination<Layout>,
    analysis: Analysis,
    warnings: &mut Warnings,
) -> Result<Outcome> {
    let is_on_screen = destination.format.is_table() && destination.output.replaced_file().is_none();
    if let Some(gate) =
        analysis.gate.as_ref().filter(|gate| gate.verdict() == Verdict::Regression && !is_on_screen)
    {
        warnings.add("regressions", gate.sentence());
    }
    // The program ends here, and freeing the rows of 2,000 files one by one would take a sixth of its time.
    let mut results = ManuallyDrop::new(Results::held(view, analysis));
    destination.write(&mut *results, warnings)
}
