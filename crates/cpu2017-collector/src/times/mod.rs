//! `--times`: one run's times and scores, and how they compare with a baseline's.

mod choose;
pub mod compare;
mod faults;
mod instructions;
pub mod score;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shared::base::Warnings;

pub use self::choose::list;
use self::compare::Comparison;
use self::score::Scored;
use crate::model::catalog::{Choice, Workload};
use crate::model::query::Query;
use crate::model::timing::{TimedRun, Timing};
use crate::read::results::Results;

pub struct Request<'a> {
    pub path: &'a Path,
    pub query: &'a Query,
    pub choice: &'a Choice,
    /// A path or, if there is no such path, a label.
    pub baseline: Option<&'a OsString>,
    pub instructions: bool,
}

pub struct Times {
    pub own: Scored,
    pub comparison: Option<Comparison>,
    /// The files that were read.
    pub inputs: Vec<PathBuf>,
}

pub fn gather(request: &Request<'_>, warnings: &mut Warnings) -> Result<Times> {
    let Request { query, choice, .. } = *request;
    let is_path = |name: &&OsString| *name == "-" || Path::new(name).exists();
    let baseline_path = request.baseline.filter(is_path);
    let baseline_label = request.baseline.filter(|_| baseline_path.is_none());

    let results = Results::open(request.path, query.number, warnings)?;
    let (run, wanted) = choose::newest(&results, query, choice, baseline_label)?;
    let own = scored(&results, run, &wanted, request, warnings);
    faults::warn_of_absent(&own, &wanted, choice, warnings);

    let others = baseline_path.map(|path| Results::open(path.as_ref(), None, warnings)).transpose()?;
    let baseline = match (&others, baseline_label) {
        (Some(others), _) => Some((others, choose::baseline_in(others, &own.run, query)?)),
        (None, Some(label)) => Some((&results, choose::baseline_labelled(&results, label, &own.run)?)),
        (None, None) => None,
    };
    let comparison = baseline.map(|(results, run)| {
        let baseline = scored(results, run, &wanted, request, warnings);
        let has_own_time = |timing: &Timing| {
            own.run.timing(&timing.workload).is_some_and(|own| own.seconds() == timing.seconds())
        };
        if run.id == own.run.id && baseline.run.timings.iter().all(has_own_time) {
            let message = "the baseline is this very run; choose with --label or --num, or name a file";
            warnings.add("runs compared with themselves", message);
        }
        Comparison::new(&own, baseline, warnings)
    });
    let inputs =
        results.files.iter().chain(others.iter().flat_map(|others| &others.files)).cloned().collect();
    Ok(Times { own, comparison, inputs })
}

/// The `wanted` part of a run, with its scores.
fn scored(
    results: &Results,
    run: &TimedRun,
    wanted: &[Workload],
    request: &Request<'_>,
    warnings: &mut Warnings,
) -> Scored {
    results.warn_of_unreadable_since(run.id.number, warnings);
    let timings = wanted.iter().filter_map(|workload| run.timing(workload)).cloned().collect();
    let mut run = TimedRun { id: run.id.clone(), timings };
    if request.instructions {
        instructions::add(&mut run, results, warnings);
    }
    let scored = Scored::new(run);
    faults::warn(&scored, wanted, warnings);
    scored
}
