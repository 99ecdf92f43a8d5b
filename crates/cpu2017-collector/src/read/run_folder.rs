//! What lies in one run folder.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use shared::base::Warnings;
use shared::io::input::Input;

use super::paths::resolved;
use super::speccmds::{self, CommandFile};
use super::{sde, specinvoke};
use crate::model::command::Command;
use crate::model::local_time::LocalTime;
use crate::model::query::RunId;
use crate::model::run_name::{Experiment, RunName};
use crate::model::status::Outcome;

pub const COMMAND_FILE: &str = "speccmds.cmd";
pub const OUTCOME_FILE: &str = "speccmds.out";
/// What specinvoke writes when it runs the commands or compares their output. Setting up writes none.
const SIGNS_OF_A_RUN: [&str; 6] =
    [OUTCOME_FILE, "speccmds.err", "speccmds.stdout", "compare.out", "compare.err", "compare.stdout"];

/// A run folder that holds a command file. Those of further copies hold none.
#[derive(Clone, Debug)]
pub struct RunFolder {
    pub name: RunName,
    pub expid: Option<OsString>,
    pub path: PathBuf,
    /// The folder that holds its workload's.
    pub parent: Rc<Path>,
}

impl RunFolder {
    pub fn id(&self) -> RunId {
        let RunName { label, tune, size, number } = self.name.clone();
        RunId {
            expid: self.expid.clone(),
            experiment: Experiment { label, tune, size },
            number: Some(number),
        }
    }

    pub fn commands(&self, warnings: &mut Warnings) -> Result<CommandFile> {
        read_commands(&self.path, Some(&self.name), warnings)
    }

    /// `due` is how many commands there were to run, over all copies.
    pub fn outcome(&self, due: usize) -> Result<Outcome> {
        let input = Input::open_if_exists(&self.path.join(OUTCOME_FILE))?;
        input.map_or(Ok(Outcome::default()), |input| specinvoke::read(input, due))
    }

    /// Whether a run has left any file, which shows that there was one even if `speccmds.out` was not kept.
    pub fn has_output(&self, commands: &[Command]) -> bool {
        let mut streams = commands.iter().flat_map(|command| [&command.stdout, &command.stderr]).flatten();
        SIGNS_OF_A_RUN.iter().any(|file| self.path.join(file).exists()) || streams.any(|file| file.is_file())
    }

    pub fn began(&self) -> Option<LocalTime> {
        self.outcome(0).ok()?.began
    }

    /// When the run started, which survives copying the tree; or, if it never did, when it was set up.
    pub fn started(&self) -> Option<Duration> {
        let set_up =
            || self.path.join(COMMAND_FILE).metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok();
        self.outcome(0).ok().and_then(|outcome| outcome.started).or_else(set_up)
    }
}

/// A workload's own folder may hold the files of a run. Then only they can tell its name.
pub fn recorded_name(dir: &Path) -> Option<RunName> {
    speccmds::recorded_name(Input::open(&dir.join(COMMAND_FILE)).ok()?)
}

fn read_commands(dir: &Path, name: Option<&RunName>, warnings: &mut Warnings) -> Result<CommandFile> {
    CommandFile::read(Input::open(&dir.join(COMMAND_FILE))?, dir, name, warnings)
}

/// The files of `dir` that a run needs or has made; none if it is no run folder.
pub fn files_of_the_run(dir: &Path) -> Vec<PathBuf> {
    if !dir.join(COMMAND_FILE).exists() {
        return Vec::new();
    }
    let control_files = [COMMAND_FILE, "compare.cmd", "inputgen.cmd"].into_iter().chain(SIGNS_OF_A_RUN);
    let mut files: Vec<PathBuf> = control_files.map(|name| dir.join(name)).collect();
    let name =
        dir.file_name().and_then(|name| RunName::parse(name.as_bytes())).or_else(|| recorded_name(dir));
    for command in
        read_commands(dir, name.as_ref(), &mut Warnings::default()).into_iter().flat_map(|file| file.commands)
    {
        files.extend(command.paths().cloned());
        files.extend(
            command.args.iter().flatten().map(|arg| resolved(dir, Path::new(OsStr::from_bytes(arg)))),
        );
    }
    files
}

/// The instructions that SDE counted over all of a workload's commands.
pub fn instructions(commands: &[Command]) -> Result<u64> {
    let mut commands_by_file: BTreeMap<&Path, usize> = BTreeMap::new();
    for command in commands {
        let file = command.mix_file.as_deref().or(command.stderr.as_deref());
        *commands_by_file.entry(file.context("a command has no file for SDE to write to")?).or_default() += 1;
    }
    commands_by_file.into_iter().try_fold(0u64, |sum, (file, commands)| {
        sum.checked_add(sde::instructions(Input::open(file)?, commands)?).context("the total exceeds 64 bits")
    })
}
