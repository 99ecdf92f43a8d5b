//! `--times --instructions`: SDE's counts, from the folders that a run used.

use std::collections::BTreeMap;

use shared::base::Warnings;

use crate::collect;
use crate::model::catalog::Choice;
use crate::model::query::{Number, Query, RunId};
use crate::model::timing::{TimedRun, Timing};
use crate::read::results::Results;

/// Where no log names a workload's folder, it is the latest of the run's label, tune and size.
pub fn add(run: &mut TimedRun, results: &Results, warnings: &mut Warnings) {
    let mut by_folder: BTreeMap<Option<u64>, Vec<String>> = BTreeMap::new();
    for timing in run.timings.iter().filter(|timing| !is_overwritten(&run.id, timing, results)) {
        by_folder.entry(timing.folder).or_default().push(timing.workload.name.clone());
    }
    let mut rows = Vec::new();
    for (folder, names) in by_folder {
        let Some(tree) = &results.tree else { break };
        let experiment = &run.id.experiment;
        let query = Query {
            label: Some(experiment.label.clone()),
            tune: Some(experiment.tune),
            size: Some(experiment.size),
            number: Some(folder.map_or(Number::Latest, Number::Exactly)),
            expid: run.id.expid.clone(),
        };
        let choice = Choice { names, filter: None };
        // How the runs ended is for the timings to say.
        let found = collect::rows(tree, &query, &choice, Default::default(), &mut Warnings::default());
        rows.extend(found.unwrap_or_default());
    }
    collect::count_instructions(&mut rows, warnings);
    for timing in run.timings.iter_mut().filter(|timing| !timing.has_failed()) {
        if let Some(row) = rows.iter().find(|row| row.workload == timing.workload) {
            timing.instructions = row.instructions;
            continue;
        }
        let reason = match is_overwritten(&run.id, timing, results) {
            true => "a later run may have used the same folder",
            false => "no usable run folder",
        };
        let (path, name) = (results.path.display(), &timing.workload.name);
        let message = format_args!("{path}: {reason}, so no instruction count for {name}");
        warnings.add("workloads without an instruction count", message);
    }
}

/// runcpu uses a run folder again unless it is told not to.
fn is_overwritten(id: &RunId, timing: &Timing, results: &Results) -> bool {
    let newer = results.runs.iter().take_while(|run| run.id != *id);
    let later = newer.filter(|run| (&run.id.experiment, &run.id.expid) == (&id.experiment, &id.expid));
    later
        .filter_map(|other| other.timing(&timing.workload))
        .any(|other| other.folder.zip(timing.folder).is_none_or(|(theirs, ours)| theirs == ours))
}
