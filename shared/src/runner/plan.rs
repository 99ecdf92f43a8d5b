//! What is to be run, checked before anything is.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::{Command, Repeat, Run, RunnerFlags, Side};
use crate::base::UsageError;
use crate::experiment::{self, Params};
use crate::io::output::Output;

const DEFAULT_BUDGET: Duration = Duration::from_secs(60);
const MAX_CONFIGURATIONS: usize = 2000;
/// All runs are kept in memory.
pub(super) const MAX_RUNS: usize = 50_000;

#[derive(Clone, Debug)]
pub struct Plan {
    /// The commands as they were given, with `{NAME}` still in them.
    pub given: Configuration,
    /// One for each combination of the swept values; without a sweep, one.
    pub configurations: Vec<Configuration>,
    pub repeat: Repeat,
    pub together: bool,
    /// Set this if a program will read our standard output. What a command prints there then goes to
    /// standard error.
    pub reserves_stdout: bool,
    pub(super) budget: Duration,
    pub(super) warmup: u32,
    pub(super) shows_output: bool,
    pub(super) ignores_failure: bool,
}

#[derive(Clone, Debug)]
pub struct Configuration {
    pub params: Params,
    pub command: Command,
    pub against: Option<Command>,
    pub(super) prepare: Option<Command>,
}

impl RunnerFlags {
    /// `None` if there is no command.
    pub fn plan(&self) -> Result<Option<Plan>> {
        if self.command.is_empty() {
            return Ok(None);
        }
        ensure!(
            self.against.len() < 2,
            usage("--against takes one command; to compare several, use --sweep")
        );
        ensure!(self.prepare.len() < 2, usage("--prepare takes one command; join several with sh -c '...'"));
        let is_auto = !self.against.is_empty() || self.budget.is_some();
        let repeat = self.repeat.unwrap_or(if is_auto { Repeat::Auto } else { Repeat::Rounds(1) });
        ensure!(self.budget.is_none() || repeat == Repeat::Auto, usage("--budget is for -r auto"));
        let given = Configuration {
            params: Params::default(),
            command: Command(self.command.clone()),
            against: self.against.first().cloned(),
            prepare: self.prepare.first().cloned(),
        };
        let configurations: Vec<_> =
            self.combinations(&given)?.into_iter().map(|params| given.with(params)).collect();
        let runs = configurations.len() * (1 + self.against.len());
        if matches!(repeat, Repeat::Rounds(rounds) if rounds as usize * runs > MAX_RUNS) {
            bail!(usage(format!("that is more than the limit of {MAX_RUNS} runs")));
        }
        Ok(Some(Plan {
            configurations,
            given,
            repeat,
            together: self.together,
            reserves_stdout: false,
            budget: self.budget.unwrap_or(DEFAULT_BUDGET),
            warmup: self.warmup.unwrap_or((repeat == Repeat::Auto).into()),
            shows_output: self.show_output,
            ignores_failure: self.ignore_failure,
        }))
    }

    fn combinations(&self, given: &Configuration) -> Result<Vec<Params>> {
        let mut all = vec![Params::default()];
        for sweep in &self.sweep {
            let name = sweep.name.as_str();
            if all[0].get(name).is_some() {
                bail!(usage(format!("--sweep {name} comes twice; give all its values in one")));
            } else if !given.commands().any(|command| command.uses(name)) {
                bail!(usage(format!(
                    "--sweep {name}: no command holds {{{name}}}, so all runs would be alike"
                )));
            } else if all.len() * sweep.values.len() > MAX_CONFIGURATIONS {
                bail!(usage(format!(
                    "the sweep has more than the limit of {MAX_CONFIGURATIONS} combinations"
                )));
            }
            let extended = all.iter().flat_map(|params| {
                sweep.values.iter().map(move |value| params.iter().chain([(name, &**value)]).collect())
            });
            all = extended.collect();
        }
        Ok(all)
    }
}

impl Plan {
    /// Whether the command runs just once. It then keeps its own input and output.
    pub fn is_single_run(&self) -> bool {
        self.has_one_command() && self.repeat == Repeat::Rounds(1) && self.warmup == 0
    }

    /// Fails if a program is missing, or if `output` cannot be written or would replace a file that a run uses.
    pub fn check(&self, output: &Output) -> Result<()> {
        let commands = || self.configurations.iter().flat_map(Configuration::commands);
        if output.replaced_file().is_some() {
            let words = commands().flat_map(|command| &command.words()[1..]).map(PathBuf::from);
            let programs = commands().filter_map(Command::program_file);
            output.refuse_inputs(programs.chain(words).chain([Path::new("-").to_owned()]))?;
        }
        output.check_writable()?;
        // The preparation may be what builds the others.
        let mut first = self.configurations.iter().flat_map(|configuration| {
            configuration.commands().take(if configuration.prepare.is_some() { 1 } else { usize::MAX })
        });
        first
            .find(|command| command.program_file().is_none())
            .map_or(Ok(()), |missing| Err(missing.not_found()))
    }

    pub fn command_of<Data>(&self, run: &Run<Data>) -> &Command {
        self.configurations[run.configuration].command(run.side)
    }

    /// For messages: the program, with its arguments if those may be all that tells it from another.
    pub fn name_of<Data>(&self, run: &Run<Data>) -> String {
        let command = self.command_of(run);
        let name = if self.has_one_command() {
            command.program().display().to_string()
        } else {
            command.to_string()
        };
        match run.round {
            0 => format!("{name} (warm-up)"),
            _ if self.repeat == Repeat::Rounds(1) && !self.together => name,
            round => format!("{name} (run {round})"),
        }
    }

    /// A run as a summary takes it, with its name and parameters.
    pub fn named<Data, T>(&self, run: &Run<Data>, data: T) -> experiment::Run<T> {
        let mut named = experiment::Run::measured(&self.name_of(run), data);
        named.params = self.configurations[run.configuration].params.clone();
        named
    }

    fn has_one_command(&self) -> bool {
        self.configurations.len() == 1 && self.given.against.is_none()
    }
}

impl Configuration {
    pub(super) fn command(&self, side: Side) -> &Command {
        self.against.as_ref().filter(|_| side == Side::Baseline).unwrap_or(&self.command)
    }

    /// The preparation comes first.
    fn commands(&self) -> impl Iterator<Item = &Command> {
        self.prepare.iter().chain([&self.command]).chain(&self.against)
    }

    fn with(&self, params: Params) -> Self {
        let fill = |command: &Command| command.with(&params);
        let (against, prepare) = (self.against.as_ref().map(fill), self.prepare.as_ref().map(fill));
        Self { command: fill(&self.command), against, prepare, params }
    }
}

fn usage(message: impl Into<String>) -> UsageError {
    UsageError(message.into())
}
