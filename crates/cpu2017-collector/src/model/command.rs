//! What a run folder runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::catalog::Workload;
use super::status::Status;

/// One invocation of the benchmark's program, with paths in the tree where it is now.
#[derive(Debug, PartialEq, Eq)]
pub struct Command {
    pub exe: PathBuf,
    /// The program's own, without wrapper or redirections, or why they cannot be known.
    pub args: Result<Vec<Vec<u8>>, &'static str>,
    /// The recorded `OMP_*` variables.
    pub env: BTreeMap<String, Vec<u8>>,
    pub stdin: Option<PathBuf>,
    pub stdout: Option<PathBuf>,
    pub stderr: Option<PathBuf>,
    /// Where SDE was told to write its instruction mix, if not to standard error.
    pub mix_file: Option<PathBuf>,
}

impl Command {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.stdin, &self.stdout, &self.stderr, &self.mix_file].into_iter().flatten().chain([&self.exe])
    }
}

/// A workload with the commands of its run folder.
pub struct Row {
    pub workload: Workload,
    /// `None`, with no commands, for a workload that failed before it could run.
    pub dir: Option<PathBuf>,
    pub commands: Vec<Command>,
    /// Whether the commands, or their run, may stop short of the workload's end.
    pub is_partial: bool,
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
}
