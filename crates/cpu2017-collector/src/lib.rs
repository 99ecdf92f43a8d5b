//! The inside of the `cpu2017-collector` program, public only for its tests and fuzz targets.
#![doc(hidden)]

pub mod cli;
mod collect;
pub mod jobs;
mod losses;
pub mod model;
pub mod read;
mod render;
pub mod times;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::progress;
use shared::base::{Outcome, Warnings};
use shared::experiment::Filter;
use shared::io::output::Output;
use shared::report::Format;

use crate::cli::{Options, Task};
use crate::model::command::{Command, Row};
use crate::model::query::ListedRun;
use crate::read::result_file::ResultFile;
use crate::read::results::Results;
use crate::read::run_folder::{self, COMMAND_FILE, OUTCOME_FILE};
use crate::read::tree::Tree;
use crate::read::{invocation, select};
use crate::render::{Commands, Runs, StudyReport, TimesReport};
use crate::times::Study;

pub fn run(options: &Options, warnings: &mut Warnings) -> Result<Outcome> {
    let Options { extras, destination, .. } = options;
    let output = &destination.output;
    output.refuse_inputs(files_of_spec_near(output))?;
    match &options.task {
        Task::Commands => {
            let rows = rows(options, warnings)?;
            losses::warn_of_odd_commands(&rows, warnings);
            if destination.format == Format::Csv {
                losses::warn_of_commas(&rows, warnings);
            } else if destination.format == Format::Json {
                losses::warn_of_nulls(&rows, warnings);
            }
            destination.write(&mut Commands { rows: &rows, extras: *extras }, warnings)
        }
        Task::Jobs(template) => {
            let lines = jobs::lines(&rows(options, warnings)?, template, warnings)?;
            output.write(warnings, |out| Ok(out.write_all(&lines)?))?;
            Ok(Outcome::Done)
        }
        Task::Times { baseline } => {
            let study = study(options, baseline.as_ref(), &mut Filter::default(), warnings)?;
            destination.write(&mut TimesReport { times: &study.runs[0], extras: *extras }, warnings)
        }
        Task::Study { baseline, measures, view } => {
            let mut filter = view.filter();
            let mut study = study(options, baseline.as_ref(), &mut filter, warnings)?;
            study.name_runs(options.queries.len() > 1)?;
            let usual = study.usual_measures(extras.instructions);
            let summary =
                study.summary(if measures.is_empty() { &usual } else { measures }, extras.classes, warnings);
            let summary = filter.keep(summary, warnings)?;
            study.runs.retain(|times| filter.keeps(&times.params));
            destination.write(&mut StudyReport { runs: &study.runs, summary: &summary, view }, warnings)
        }
        Task::ListFolders => {
            let runs = progress::during("searching", || list_folders(options, warnings))?;
            destination.write(&mut Runs::new(runs), warnings)
        }
        Task::ListResults => {
            let runs = progress::during("reading", || list_results(options, warnings))?;
            destination.write(&mut Runs::new(runs), warnings)
        }
    }
}

fn study(
    options: &Options,
    baseline: Option<&OsString>,
    filter: &mut Filter,
    warnings: &mut Warnings,
) -> Result<Study> {
    let Options { path, queries, choice, extras, destination, .. } = options;
    let request = times::Request { path, queries, choice, baseline, instructions: extras.instructions };
    let study = progress::during("reading", || times::gather(&request, filter, warnings))?;
    destination.output.refuse_inputs(&study.inputs)?;
    Ok(study)
}

fn rows(options: &Options, warnings: &mut Warnings) -> Result<Vec<Row>> {
    if options.path.is_file() {
        bail!("{}: not a folder; for a result file, add --times", options.path.display());
    }
    let rows = progress::during("reading", || {
        let tree = Tree::open(&options.path, warnings)?;
        collect::rows(&tree, &options.queries[0], &options.choice, options.extras, warnings)
    })?;
    let dirs = rows.iter().filter_map(|row| row.dir.as_deref());
    let control_files = dirs.flat_map(|dir| [dir.join(COMMAND_FILE), dir.join(OUTCOME_FILE)]);
    let named = rows.iter().flat_map(|row| &row.commands).flat_map(Command::paths).cloned();
    options.destination.output.refuse_inputs(control_files.chain(named))?;
    Ok(rows)
}

/// Where only results were kept, those are the runs that there are.
fn list_folders(options: &Options, warnings: &mut Warnings) -> Result<Vec<ListedRun>> {
    if options.path.is_file() {
        return list_results(options, warnings);
    }
    let tree = Tree::open(&options.path, warnings)?;
    if !tree.has_runs() {
        return list_results(options, warnings);
    }
    let runs = select::list(&tree, &options.choice.among(&tree.workloads)?, &options.queries[0], warnings);
    if runs.is_empty() { Err(select::nothing_matches(&tree)) } else { Ok(runs) }
}

fn list_results(options: &Options, warnings: &mut Warnings) -> Result<Vec<ListedRun>> {
    let results = Results::open(&options.path, options.queries[0].number, warnings)?;
    options.destination.output.refuse_inputs(&results.files)?;
    results.warn_of_unreadable_since(None, warnings);
    times::list(&results, &options.queries[0], &options.choice)
}

/// The files of SPEC's that the output could be, whether or not they belong to the run that is read.
fn files_of_spec_near(output: &Output) -> Vec<PathBuf> {
    let named =
        output.path.as_deref().filter(|path| *path != Path::new("-")).unwrap_or(Path::new("/dev/stdout"));
    let Ok(file) = named.canonicalize() else { return Vec::new() };
    let mut files = file.parent().map(run_folder::files_of_the_run).unwrap_or_default();
    files.extend(ResultFile::named(&file).filter(invocation::is_result).map(|result| result.path));
    files
}
