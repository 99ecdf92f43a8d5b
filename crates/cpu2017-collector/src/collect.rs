//! Gathering a row for each workload.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use shared::input::Input;
use shared::text::{counted, list};
use shared::warning::Warnings;

use crate::catalog::Workload;
use crate::cli::Options;
use crate::result_log::{self, Mention};
use crate::sde;
use crate::select::{self, Experiment, Number};
use crate::speccmds::{Command, CommandFile};
use crate::specinvoke::Outcome;
use crate::status::Status;
use crate::tree::{COMMAND_FILE, OUTCOME_FILE, RunFolder, Tree};

pub struct Row {
    pub workload: Workload,
    /// `None`, with no commands, for a workload that failed before it could run.
    pub dir: Option<PathBuf>,
    pub commands: Vec<Command>,
    pub status: Option<Status>,
    pub instructions: Option<u64>,
}

impl Row {
    pub fn exe(&self) -> Option<&Path> {
        self.commands.first().map(|command| &*command.exe)
    }

    /// The standard error files, in command order.
    pub fn sim_files(&self) -> impl Iterator<Item = &Path> {
        self.commands.iter().filter_map(|command| command.stderr.as_deref())
    }

    /// Each file that SDE wrote to, with the number of commands that share it.
    fn mix_files(&self) -> Option<BTreeMap<&Path, usize>> {
        let mut files = BTreeMap::new();
        for command in &self.commands {
            *files.entry(command.mix_file.as_deref().or(command.stderr.as_deref())?).or_default() += 1;
        }
        Some(files)
    }
}

pub struct Collection {
    pub rows: Vec<Row>,
    expid: Option<OsString>,
}

impl Collection {
    /// The files that the rows come from or point to.
    pub fn inputs(&self, tree: &Tree) -> impl Iterator<Item = PathBuf> {
        let dirs = self.rows.iter().filter_map(|row| row.dir.as_ref());
        let control_files = dirs.flat_map(|dir| [dir.join(COMMAND_FILE), dir.join(OUTCOME_FILE)]);
        let named = self.rows.iter().flat_map(|row| &row.commands).flat_map(Command::paths).cloned();
        // Listed only if someone looks this far.
        let logs = std::iter::once_with(|| tree.result_logs(self.expid.as_deref()).unwrap_or_default());
        control_files.chain(named).chain(logs.flatten())
    }
}

pub fn all(
    tree: &Tree,
    workloads: &[Workload],
    options: &Options,
    warnings: &mut Warnings,
) -> Result<Collection> {
    let (experiment, runs) = select::find(tree, workloads, &options.query, warnings)?;
    let logs = if options.status { tree.result_logs(experiment.expid.as_deref())? } else { Vec::new() };
    let mentions = read_logs(&logs, &experiment, warnings);

    let (mut rows, mut without_run) = (Vec::new(), Vec::new());
    for (workload, run) in workloads.iter().zip(&runs) {
        let commands = run.as_ref().map(|run| read_commands(workload, run, warnings));
        let expected = commands.as_ref().and_then(|commands| commands.as_ref().ok()).map_or(0, Vec::len);
        let outcome = run.as_ref().and_then(|run| read_outcome(workload, run, expected, warnings));
        let said = mentions.iter().filter_map(|log| log.get(workload.name.as_bytes()));
        let status = options
            .status
            .then(|| Status::new(said, run.as_ref().map(|run| run.name.number), outcome.as_ref()));
        let commands = match commands {
            Some(Ok(commands)) => commands,
            Some(Err(error)) => {
                warnings.add("workloads left out", format_args!("{error:#}; {} is left out", workload.name));
                continue;
            }
            None if matches!(status, Some(Status::BuildError | Status::SetupError)) => Vec::new(),
            None => {
                without_run.push(&workload.name);
                continue;
            }
        };
        let dir = run.as_ref().map(|run| run.path.clone());
        rows.push(Row { workload: workload.clone(), dir, commands, status, instructions: None });
    }

    if without_run.len() == workloads.len() {
        return Err(select::nothing_matches(tree));
    }
    if rows.is_empty() {
        bail!("{}: no run with {experiment} has a usable {COMMAND_FILE}", tree.root.display());
    }
    if !without_run.is_empty() {
        let count = counted(without_run.len(), "workload");
        let number = match options.query.number.unwrap_or_default() {
            Number::Exactly(number) => format!(", number {number:04}"),
            Number::Latest => String::new(),
        };
        let message = format_args!("no run with {experiment}{number} for {count}: {}", list(without_run));
        warnings.add("missing runs", message);
    }
    if options.instructions {
        count_instructions(&mut rows, warnings);
    }
    Ok(Collection { rows, expid: experiment.expid })
}

fn read_commands(workload: &Workload, run: &RunFolder, warnings: &mut Warnings) -> Result<Vec<Command>> {
    let input = Input::open(&run.path.join(COMMAND_FILE))?;
    let CommandFile { commands, copies } = CommandFile::read(input, &run.path, warnings)?;
    let name = &workload.name;
    if copies > 1 {
        warnings.add(
            "runs with several copies",
            format_args!("{name}: the run had {copies} copies; only the first is listed"),
        );
    }
    if commands.iter().any(|command| command.exe != commands[0].exe) {
        let message = format_args!(
            "{name}: the run has several programs; exe is the first, and --format json shows all"
        );
        warnings.add("runs with several programs", message);
    }
    if commands.iter().any(|command| command.stderr.is_none()) {
        let message = format_args!("{name}: a command has no error file, so sim_files has no entry for it");
        warnings.add("runs without error files", message);
    }
    Ok(commands)
}

fn read_outcome(
    workload: &Workload,
    run: &RunFolder,
    commands: usize,
    warnings: &mut Warnings,
) -> Option<Outcome> {
    let path = run.path.join(OUTCOME_FILE);
    match Input::open_if_exists(&path)
        .and_then(|input| input.map(|input| Outcome::read(input, commands)).transpose())
    {
        Ok(outcome) => {
            if let Some(failure) = outcome.as_ref().and_then(Outcome::failure) {
                let message = format_args!(
                    "{}: {failure}, so do not trust the results of {}",
                    path.display(),
                    workload.name
                );
                warnings.add("failed runs", message);
            }
            outcome
        }
        Err(error) => {
            warnings
                .add("unreadable outcomes", format_args!("{error:#}; cannot tell whether the run crashed"));
            None
        }
    }
}

fn read_logs(
    logs: &[PathBuf],
    experiment: &Experiment,
    warnings: &mut Warnings,
) -> Vec<HashMap<Vec<u8>, Mention>> {
    let read = |path: &PathBuf| {
        let mentions = Input::open(path).and_then(|input| result_log::read(input, experiment));
        mentions
            .inspect_err(|error| {
                warnings.add("unreadable logs", format_args!("{error:#}; the log is ignored"))
            })
            .ok()
    };
    logs.iter().filter_map(read).collect()
}

fn count_instructions(rows: &mut [Row], warnings: &mut Warnings) {
    let total = |row: &Row| -> Result<u64> {
        let files = row.mix_files().context("a command has no file for SDE to write to")?;
        let counts: Vec<_> = files
            .into_par_iter()
            .map(|(path, commands)| sde::instructions(Input::open(path)?, commands))
            .collect();
        counts
            .into_iter()
            .try_fold(0u64, |sum, count| sum.checked_add(count?).context("the total exceeds 64 bits"))
    };
    let totals: Vec<_> = rows.par_iter().map(|row| row.dir.as_ref().map(|_| total(row))).collect();
    for (row, total) in rows.iter_mut().zip(totals) {
        match total {
            Some(Err(error)) => {
                let message = format_args!("{error:#}; no instruction count for {}", row.workload.name);
                warnings.add("workloads without an instruction count", message);
            }
            total => row.instructions = total.and_then(Result::ok),
        }
    }
}
