//! Gathering a row for each workload from its run folder and the logs.

use std::path::PathBuf;

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::base::parallel;
use shared::base::text::{counted, list};

use crate::model::catalog::{Choice, Workload};
use crate::model::command::Row;
use crate::model::query::Query;
use crate::model::status::{Exit, LoggedState, Outcome, Status};
use crate::read::logs::Logs;
use crate::read::run_folder::{self, COMMAND_FILE, OUTCOME_FILE, RunFolder};
use crate::read::select::{self, Selection};
use crate::read::tree::Tree;

/// What a row has only if it is asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub classes: bool,
    pub status: bool,
    pub instructions: bool,
}

pub fn rows(
    tree: &Tree,
    query: &Query,
    choice: &Choice,
    extras: Extras,
    warnings: &mut Warnings,
) -> Result<Vec<Row>> {
    if tree.workloads.is_empty() {
        return Err(select::nothing_matches(tree));
    }
    let workloads = choice.among(&tree.workloads)?;
    let selection = select::find(tree, &workloads, query, warnings)?;
    let Selection { experiment, expid, runs, .. } = &selection;
    let mut logs = Logs::find(tree, runs.iter().flatten(), expid.as_deref(), experiment);

    let (mut rows, mut without_run) = (Vec::new(), Vec::new());
    for (workload, run) in workloads.iter().zip(runs) {
        let row = match run {
            Some(run) => row_of_run(workload, run, &mut logs, extras, warnings),
            None if extras.status => row_of_failure(workload, &mut logs),
            None => None,
        };
        without_run.extend((run.is_none() && row.is_none()).then_some(workload));
        rows.extend(row);
    }
    if extras.status {
        warnings.append(logs.warnings);
    }

    if without_run.len() == workloads.len() {
        return Err(select::nothing_matches(tree));
    }
    if rows.is_empty() {
        bail!("{}: no run with {experiment} has a usable {COMMAND_FILE}", tree.root.display());
    }
    if choice.names.is_empty() {
        // A suite that was never run at all is no gap.
        without_run.retain(|missing| rows.iter().any(|row| row.workload.suite == missing.suite));
    }
    warn_of_missing_runs(&without_run, &selection, warnings);
    if extras.instructions {
        count_instructions(&mut rows, warnings);
    }
    Ok(rows)
}

/// `None`, with a warning, if the command file is unusable.
fn row_of_run(
    workload: &Workload,
    run: &RunFolder,
    logs: &mut Logs,
    extras: Extras,
    warnings: &mut Warnings,
) -> Option<Row> {
    let name = &workload.name;
    let file = run
        .commands(warnings)
        .inspect_err(|error| {
            warnings.add("workloads left out", format_args!("{error:#}; {name} is left out"))
        })
        .ok()?;
    if file.copies > 1 {
        let message = format_args!("{name}: the run had {} copies; only the first is listed", file.copies);
        warnings.add("runs with several copies", message);
    }
    let outcome = run.outcome(file.commands_due()).unwrap_or_else(|error| {
        warnings.add("unreadable outcomes", format_args!("{error:#}; cannot tell whether the run crashed"));
        Default::default()
    });
    let logged = logs.state(name, Some(run.name.number), outcome);
    let has_output = extras.status && run.has_output(&file.commands);
    let status = Status::new(logged.as_ref().map(|(state, _)| *state), outcome.exit, has_output);
    warn_of_failure(name, run, outcome.exit, status, logged.as_ref(), warnings);
    if extras.status && status.is_none() {
        warn_of_unknown_status(name, run, logged.as_ref(), warnings);
    }
    Some(Row {
        workload: workload.clone(),
        dir: Some(run.path.clone()),
        is_partial: file.is_cut || status == Some(Status::RunError),
        commands: file.commands,
        status: status.filter(|_| extras.status),
        instructions: None,
    })
}

/// For a workload that has no run folder because it could not be built or set up.
fn row_of_failure(workload: &Workload, logs: &mut Logs) -> Option<Row> {
    let (state, _) = logs.state(&workload.name, None, Outcome::default())?;
    let status = Status::new(Some(state), None, false);
    matches!(status, Some(Status::BuildError | Status::SetupError)).then(|| Row {
        workload: workload.clone(),
        dir: None,
        is_partial: false,
        commands: Vec::new(),
        status,
        instructions: None,
    })
}

fn warn_of_failure(
    name: &str,
    run: &RunFolder,
    exit: Option<Exit>,
    status: Option<Status>,
    logged: Option<&(LoggedState, PathBuf)>,
    warnings: &mut Warnings,
) {
    let logged_fault = status.filter(|status| matches!(status, Status::RunError | Status::Invalid));
    let message = match (exit, logged_fault.and_then(Status::fault), logged) {
        (Some(exit), ..) if exit != Exit::Clean => {
            format!(
                "{}: {exit}, so do not trust the results of {name}",
                run.path.join(OUTCOME_FILE).display()
            )
        }
        (_, Some(fault), Some((_, log))) => {
            format!("{}: {name} {fault}, so do not trust its results", log.display())
        }
        _ => return,
    };
    warnings.add("failed runs", message);
}

fn warn_of_unknown_status(
    name: &str,
    run: &RunFolder,
    logged: Option<&(LoggedState, PathBuf)>,
    warnings: &mut Warnings,
) {
    let reason = match logged {
        Some((LoggedState::Selected | LoggedState::Due | LoggedState::Running, log)) => {
            format!("{}: the log breaks off before its verdict", log.display())
        }
        _ => format!(
            "{}: a run has left files, but no log or {OUTCOME_FILE} says how it ended",
            run.path.display()
        ),
    };
    warnings.add("runs of unknown status", format_args!("{reason}; no status for {name}"));
}

fn warn_of_missing_runs(missing: &[&Workload], selection: &Selection, warnings: &mut Warnings) {
    if !missing.is_empty() {
        let (experiment, count) = (&selection.experiment, counted(missing.len(), "workload"));
        let number =
            selection.number.exact().map(|number| format!(", number {number:04}")).unwrap_or_default();
        let names = list(missing.iter().map(|workload| &workload.name));
        warnings.add("missing runs", format_args!("no run with {experiment}{number} for {count}: {names}"));
    }
}

/// A workload that never ran has no count, and draws no warning for that.
pub fn count_instructions(rows: &mut [Row], warnings: &mut Warnings) {
    let count = |row: &Row| match row.is_partial {
        true => bail!("the run failed, or its {COMMAND_FILE} breaks off"),
        false => run_folder::instructions(&row.commands),
    };
    let totals = parallel::map(rows, |row| row.dir.as_ref().map(|_| count(row)));
    for (row, total) in rows.iter_mut().zip(totals) {
        match total.transpose() {
            Ok(total) => row.instructions = total,
            Err(error) => {
                let message = format_args!("{error:#}; no instruction count for {}", row.workload.name);
                warnings.add("workloads without an instruction count", message);
            }
        }
    }
}
