//! The flags of every tool that runs commands.

use std::collections::HashSet;
use std::ffi::OsString;
use std::time::Duration;

use super::Command;

const MEASURING: &str = "Measuring";

// A doc comment here would become the tool's description. `--against` is in the group `compared`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct RunnerFlags {
    /// A command to compare with; quoted as in a shell, but not run by one
    #[arg(long, value_name = "COMMAND", value_parser = Command::parse, group = "compared")]
    #[arg(requires = "command", help_heading = MEASURING)]
    pub against: Vec<Command>,

    /// Start both commands at one instant on one CPU, which cancels most of a busy machine's noise
    #[arg(long, requires = "against", help_heading = MEASURING)]
    pub together: bool,

    /// Run N rounds, or with auto until the result is sure [default: auto with --against, else 1]
    #[arg(short, long, value_name = "N|auto", value_parser = repeat)]
    #[arg(requires = "command", help_heading = MEASURING)]
    pub repeat: Option<Repeat>,

    /// When -r auto gives up [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "command", help_heading = MEASURING)]
    pub budget: Option<Duration>,

    /// Rounds that do not count [default: 1 under -r auto, else 0]
    #[arg(long, value_name = "N", requires = "command", help_heading = MEASURING)]
    pub warmup: Option<u32>,

    /// Run this before each run or pair, unmeasured
    #[arg(long, value_name = "COMMAND", value_parser = Command::parse)]
    #[arg(requires = "command", help_heading = MEASURING)]
    pub prepare: Vec<Command>,

    /// Measure with each value in place of {NAME}; repeatable, for every combination
    #[arg(long, value_name = "NAME=A,B,C", value_parser = sweep, requires = "command", help_heading = MEASURING)]
    pub sweep: Vec<Sweep>,

    /// Let the output of repeated runs through
    #[arg(long, requires = "command", help_heading = MEASURING)]
    pub show_output: bool,

    /// Accept an exit status other than 0, but no death by a signal
    #[arg(long, requires = "command", help_heading = MEASURING)]
    pub ignore_failure: bool,

    /// The command to measure, with everything that it starts
    #[arg(last = true)]
    pub command: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Auto,
    Rounds(u32),
}

#[derive(Clone, Debug)]
pub struct Sweep {
    pub(super) name: String,
    pub(super) values: Vec<String>,
}

fn repeat(text: &str) -> Result<Repeat, &'static str> {
    match text.parse() {
        Ok(rounds @ 1..) => Ok(Repeat::Rounds(rounds)),
        _ if text == "auto" => Ok(Repeat::Auto),
        _ => Err("expected a number from 1, or auto"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 1e7);
    seconds.map(Duration::from_secs_f64).ok_or("expected seconds, such as 30")
}

fn sweep(text: &str) -> Result<Sweep, &'static str> {
    let (name, values) = text.split_once('=').ok_or("expected NAME=A,B,C")?;
    let values: Vec<String> = values.split(',').map(str::to_owned).collect();
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-') {
        Err("a name is made of letters, digits, _ and -")
    } else if values.iter().any(String::is_empty) {
        Err("a value is empty")
    } else if values.iter().collect::<HashSet<_>>().len() < values.len() {
        Err("a value comes twice; -r repeats the runs")
    } else {
        Ok(Sweep { name: name.to_owned(), values })
    }
}
