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
use crate::model::query::Query;
use crate::model::run_name::Experiment;
use crate::model::status::LoggedState;

/// The logs of one experiment, newest first. Each is read only when a question reaches it.
pub struct Logs {
    experiment: Experiment,
    paths: Vec<PathBuf>,
    mentions: Vec<BTreeMap<String, Mention>>,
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
        Self { experiment: experiment.family(), paths, mentions: Vec::new(), warnings }
    }

    /// Returns the state that counts, and its log. `folder` is the number of the workload's run folder, if it has one.
    pub fn state(&mut self, workload: &str, folder: Option<u64>) -> Option<(LoggedState, PathBuf)> {
        let (mut built_since, mut selected_in) = (false, None);
        for index in 0..self.paths.len() {
            let Some(Mention { state, folders, .. }) = self.mentions(index).get(workload) else { continue };
            let is_elsewhere = folder.is_some_and(|number| !folders.is_empty() && !folders.contains(&number));
            match *state {
                LoggedState::BuildError if built_since => {}
                // The run folder may be untouched since an older log, which then still holds.
                LoggedState::Selected => (built_since, selected_in) = (true, selected_in.or(Some(index))),
                state if state == LoggedState::Built || is_elsewhere => built_since = true,
                state => return Some((state, self.paths[index].clone())),
            }
        }
        selected_in.map(|index| (LoggedState::Selected, self.paths[index].clone()))
    }

    fn mentions(&mut self, index: usize) -> &BTreeMap<String, Mention> {
        if index == self.mentions.len() {
            let label = Some(&*self.experiment.label);
            let log = Input::open(&self.paths[index]).and_then(|input| result_log::read(input, label));
            let log = log.inspect_err(|error| {
                self.warnings.add("unreadable logs", format_args!("{error:#}; the log is ignored"));
            });
            self.mentions.push(log.unwrap_or_default().mentions.remove(&self.experiment).unwrap_or_default());
        }
        &self.mentions[index]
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
