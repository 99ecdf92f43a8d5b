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
use crate::model::local_time::LocalTime;
use crate::model::query::{Number, RunId};
use crate::model::status::Status;
use crate::model::timing::{Iteration, Mode, Source, SourceKind, TimedRun, Timing};

/// Adds the runs that no result file records to `runs`, which stay newest first. Each workload has
/// its latest run folder, or the one of `number`, and so only its last iteration.
pub fn add(
    tree: &Tree,
    runs: &mut Vec<TimedRun>,
    number: Option<Number>,
    warnings: &mut Warnings,
) -> Result<()> {
    let number = number.unwrap_or(Number::Latest);
    let mut folders: BTreeMap<RunId, BTreeMap<usize, Vec<RunFolder>>> = BTreeMap::new();
    for (workload, found) in select::search(tree, &tree.workloads, warnings).into_iter().enumerate() {
        for folder in found {
            let id = RunId {
                expid: folder.expid.clone(),
                experiment: folder.name.experiment(),
                number: number.exact(),
            };
            let alike =
                runs.iter().filter(|run| run.id.experiment == id.experiment && run.id.expid == id.expid);
            let is_unrecorded = match alike.clone().find_map(|run| run.timing(&tree.workloads[workload])) {
                // Beside result files, a number is theirs.
                _ if number != Number::Latest => alike.count() == 0,
                Some(newest) => LocalTime::follows(folder.began(), newest.ended),
                None => alike.count() == 0 || folder.has_output(&[]),
            };
            if is_unrecorded {
                folders.entry(id).or_default().entry(workload).or_default().push(folder);
            }
        }
    }

    let source = Rc::new(Source::new(&tree.root, SourceKind::RunFolders));
    let mut unrecorded = Vec::new();
    for (id, workloads) in folders {
        let (mut timings, mut started, mut began) = (Vec::new(), None, None);
        for (workload, candidates) in workloads {
            // A later folder that was only set up must not hide the one that ran.
            let (ran, others): (Vec<_>, Vec<_>) =
                candidates.into_iter().partition(|folder| number == Number::Latest && folder.has_output(&[]));
            let candidates = if ran.is_empty() { others } else { ran };
            if let Some(folder) = select::pick(candidates, number)? {
                (started, began) = (started.max(folder.started()), began.max(folder.began()));
                timings.push(timing(&tree.workloads[workload], &folder, source.clone()));
            }
        }
        if timings.iter().any(|timing| timing.status != Some(Status::NotRun)) {
            unrecorded.push((started, began, TimedRun { id, timings }));
        }
    }
    unrecorded.sort_by_key(|(started, ..)| Reverse(*started));
    for (_, began, run) in unrecorded {
        let is_older =
            |known: &TimedRun| known.timings.iter().any(|timing| LocalTime::follows(began, timing.ended));
        runs.insert(runs.iter().position(is_older).unwrap_or(runs.len()), run);
    }
    Ok(())
}

/// A file that cannot be read leaves the status unknown, which draws a warning if this run is taken.
fn timing(workload: &Workload, folder: &RunFolder, source: Rc<Source>) -> Timing {
    let file = folder.commands(&mut Warnings::default()).ok();
    let outcome = folder.outcome(file.as_ref().map_or(0, |file| file.commands_due())).unwrap_or_default();
    let has_output = folder.has_output(file.as_ref().map_or(&[], |file| &file.commands));
    let status = Status::new(None, outcome.exit, has_output);
    let iteration = outcome.exit.and(status).map(|status| Iteration::new(status, outcome.seconds, None));
    let copies = file.map(|file| file.copies as u64);
    let timing = Timing {
        status,
        copies,
        mode: (copies > Some(1)).then_some(Mode::Rate),
        iterations: Vec::from_iter(iteration),
        folder: Some(folder.name.number),
        ..Timing::new(workload.clone(), source)
    };
    timing.with_median_selected()
}
