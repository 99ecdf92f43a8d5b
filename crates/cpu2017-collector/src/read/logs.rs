//! What a tree's logs say of its run folders.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use shared::base::Warnings;
use shared::io::input::Input;

use super::result_file::{self, Kind};
use super::result_log::{self, Mention};
use super::run_folder::RunFolder;
use super::tree::Tree;
use crate::model::local_time::LocalTime;
use crate::model::query::Query;
use crate::model::run_name::Experiment;
use crate::model::status::{LoggedState, Outcome};

/// The logs of one experiment, newest first. Each is read only when a question reaches it.
pub struct Logs {
    experiment: Experiment,
    paths: Vec<PathBuf>,
    /// What each log that has been read says of the workloads, and when it ended.
    read: Vec<(BTreeMap<String, Mention>, Option<LocalTime>)>,
    /// These name the logs that could not be read.
    pub warnings: Warnings,
}

impl Logs {
    pub fn find<'a>(
        tree: &Tree,
        runs: impl Iterator<Item = &'a RunFolder>,
        expid: Option<&OsStr>,
        experiment: &Experiment,
    ) -> Self {
        let mut warnings = Warnings::default();
        let paths = paths(tree, runs, expid).unwrap_or_else(|error| {
            warnings.add("unreadable folders", format_args!("{error:#}; its logs are ignored"));
            Vec::new()
        });
        Self { experiment: experiment.family(), paths, read: Vec::new(), warnings }
    }

    /// Returns the state that counts, and its log. `folder` is the number of the workload's run folder,
    /// if it has one, and `outcome` is of the last run in it.
    pub fn state(
        &mut self,
        workload: &str,
        folder: Option<u64>,
        outcome: Outcome,
    ) -> Option<(LoggedState, PathBuf)> {
        let (mut built_since, mut without_run) = (false, None);
        for index in 0..self.paths.len() {
            let (mentions, ended) = self.read(index);
            let Some(Mention { state, folders, .. }) = mentions.get(workload) else { continue };
            let is_elsewhere = folder.is_some_and(|number| !folders.is_empty() && !folders.contains(&number));
            match *state {
                LoggedState::Built => built_since = true,
                _ if is_elsewhere => built_since = true,
                // The log is of an earlier run. Wrong output still counts: nothing has checked it since.
                state
                    if LocalTime::follows(outcome.began, *ended)
                        && !matches!(state, LoggedState::Invalid | LoggedState::Error) =>
                {
                    break;
                }
                LoggedState::BuildError | LoggedState::SetupError
                    if without_run.is_some_and(|(state, _)| state == LoggedState::SetUp) => {}
                LoggedState::BuildError if built_since => {}
                // These ran nothing, so what ran in the folder may be the subject of an older log.
                state
                    if state == LoggedState::Selected
                        || (state == LoggedState::SetUp && outcome.exit.is_some()) =>
                {
                    (built_since, without_run) = (true, without_run.or(Some((state, index))));
                }
                state => return Some((state, self.paths[index].clone())),
            }
        }
        without_run.map(|(state, index)| (state, self.paths[index].clone()))
    }

    fn read(&mut self, index: usize) -> &(BTreeMap<String, Mention>, Option<LocalTime>) {
        if index == self.read.len() {
            let label = Some(&*self.experiment.label);
            let log = Input::open(&self.paths[index]).and_then(|input| result_log::read(input, label));
            let log = log.inspect_err(|error| {
                self.warnings.add("unreadable logs", format_args!("{error:#}; the log is ignored"));
            });
            let mut log = log.unwrap_or_default();
            self.read.push((log.mentions.remove(&self.experiment).unwrap_or_default(), log.ended));
        }
        &self.read[index]
    }
}

/// The experiments that the query admits in which a workload could not be built or set up.
pub fn failed_before_running(tree: &Tree, query: &Query) -> Vec<Experiment> {
    let paths = paths(tree, std::iter::empty(), query.expid.as_deref()).unwrap_or_default();
    let read = |path: &PathBuf| result_log::read(Input::open(path).ok()?, None).ok();
    let query = Query { size: query.size.map(|size| size.family()), ..query.clone() };
    let experiments = paths.iter().filter_map(read).flat_map(|log| log.mentions);
    experiments
        .filter(|(_, mentions)| mentions.values().any(|mention| mention.state >= LoggedState::SetupError))
        .map(|(experiment, _)| experiment)
        .filter(|experiment| query.admits_experiment(experiment))
        .collect()
}

fn paths<'a>(
    tree: &Tree,
    runs: impl Iterator<Item = &'a RunFolder>,
    expid: Option<&OsStr>,
) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for mut folder in tree.result_folders(runs) {
        folder.extend(expid);
        let files = result_file::newest_first(&folder)?.into_iter();
        paths.extend(
            files.filter(|file| file.kind == Kind::Log && file.is_surely_specs()).map(|file| file.path),
        );
    }
    Ok(paths)
}
