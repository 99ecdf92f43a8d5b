//! Times from `speccmds.out`, for runs of which no result file was kept.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use shared::base::Warnings;

use super::run_folder::RunFolder;
use super::select;
use super::tree::Tree;
use crate::model::catalog::Workload;
use crate::model::query::{Number, RunId};
use crate::model::status::Status;
use crate::model::timing::{Iteration, Source, SourceKind, TimedRun, Timing};

/// The runs that are not among those `recorded`, newest first. Each workload has its latest
/// run folder, or the one of `number`, and so only its last iteration.
pub fn read(
    tree: &Tree,
    recorded: &[TimedRun],
    number: Option<Number>,
    warnings: &mut Warnings,
) -> Result<Vec<TimedRun>> {
    let number = number.unwrap_or(Number::Latest);
    let mut folders: BTreeMap<RunId, BTreeMap<usize, Vec<RunFolder>>> = BTreeMap::new();
    for (workload, runs) in select::search(tree, &tree.workloads, warnings).into_iter().enumerate() {
        for run in runs {
            let id =
                RunId { expid: run.expid.clone(), experiment: run.name.experiment(), number: number.exact() };
            if !recorded
                .iter()
                .any(|known| known.id.experiment == id.experiment && known.id.expid == id.expid)
            {
                folders.entry(id).or_default().entry(workload).or_default().push(run);
            }
        }
    }

    let source = Rc::new(Source { path: tree.root.clone(), kind: SourceKind::RunFolders });
    let mut runs = Vec::new();
    for (id, workloads) in folders {
        let (mut timings, mut started) = (Vec::new(), None);
        for (workload, candidates) in workloads {
            // A later folder that was only set up must not hide the one that ran.
            let (ran, others): (Vec<_>, Vec<_>) =
                candidates.into_iter().partition(|folder| number == Number::Latest && folder.has_output(&[]));
            let candidates = if ran.is_empty() { others } else { ran };
            if let Some(folder) = select::pick(candidates, number)? {
                started = started.max(folder.started());
                timings.push(timing(&tree.workloads[workload], &folder, source.clone()));
            }
        }
        if timings.iter().any(|timing| timing.status != Some(Status::NotRun)) {
            runs.push((started, TimedRun { id, timings }));
        }
    }
    runs.sort_by_key(|(started, _)| Reverse(*started));
    Ok(runs.into_iter().map(|(_, run)| run).collect())
}

/// A file that cannot be read leaves the status unknown, which draws a warning if this run is taken.
fn timing(workload: &Workload, folder: &RunFolder, source: Rc<Source>) -> Timing {
    let file = folder.commands(&mut Warnings::default()).ok();
    let outcome = folder.outcome(file.as_ref().map_or(0, |file| file.commands_due())).unwrap_or_default();
    let has_output = folder.has_output(file.as_ref().map_or(&[], |file| &file.commands));
    let status = Status::new(None, outcome.exit, has_output);
    let iteration = outcome.exit.and(status).map(|status| Iteration::new(status, outcome.seconds, None));
    let timing = Timing {
        workload: workload.clone(),
        source,
        status,
        copies: file.map(|file| file.copies as u64),
        iterations: Vec::from_iter(iteration),
        folder: Some(folder.name.number),
        instructions: None,
    };
    timing.with_median_selected()
}
