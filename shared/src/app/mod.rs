//! The frame of every tool: flags in, messages and an exit status out.

mod flags;
mod man_page;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Arg, Command, Parser, ValueEnum};
use clap_complete::Shell;

pub use self::flags::{BaselineFlags, FieldFlags, GateFlags};
use crate::base::text::printable;
use crate::base::{Outcome, UsageError, Warnings};
use crate::io::output::Output;

#[derive(Clone, Copy, ValueEnum)]
enum Generated {
    Man,
    Bash,
    Zsh,
    Fish,
}

/// Parses the command line, calls `job`, and reports how it went.
/// `manual` is the tool's README, whose sections follow the options in `--generate man`.
pub fn run<Cli: Parser>(manual: &str, job: impl FnOnce(Cli, &mut Warnings) -> Result<Outcome>) -> ExitCode {
    let mut command = with_common_flags(Cli::command());
    let mut warnings = Warnings::default();
    let result = match command.try_get_matches_from_mut(std::env::args_os()) {
        Ok(matches) => match matches.get_one("generate") {
            Some(&what) => generate(what, &mut command, manual),
            None => {
                Cli::from_arg_matches(&matches).map_err(Into::into).and_then(|cli| job(cli, &mut warnings))
            }
        },
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => match help.print() {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context("standard output"),
            _ => Ok(Outcome::Done),
        },
    };

    let say = |level: &str, message: &str| {
        let line = format!("{}: {level}: {}\n", command.get_name(), printable(message));
        // With standard error gone there is nobody left to tell.
        let _ = io::stderr().write_all(line.as_bytes());
    };
    for warning in warnings.messages() {
        say("warning", &warning);
    }
    match result {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Regression) => ExitCode::from(3),
        Err(error) => {
            say("error", &format!("{error:#}"));
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

/// Every abbreviation of an original's option, as aliases, so that no newer option makes one ambiguous.
pub fn abbreviations(option: &'static str) -> impl Iterator<Item = &'static str> {
    (1..option.len()).map(|length| &option[..length])
}

fn with_common_flags(command: Command) -> Command {
    // Python's getopt and argparse take abbreviations, and let the last of a repeated flag win.
    command.infer_long_args(true).args_override_self(true).max_term_width(100).arg(
        Arg::new("generate")
            .long("generate")
            .value_name("WHAT")
            .value_parser(clap::value_parser!(Generated))
            .exclusive(true)
            .help("Print the manual page or shell completions"),
    )
}

fn generate(what: Generated, command: &mut Command, manual: &str) -> Result<Outcome> {
    // clap_complete panics on a write error, so it writes to memory.
    let mut text = Vec::new();
    let name = command.get_name().to_owned();
    match what {
        Generated::Man => man_page::write(&mut text, command, manual)?,
        Generated::Bash => clap_complete::generate(Shell::Bash, command, name, &mut text),
        Generated::Zsh => clap_complete::generate(Shell::Zsh, command, name, &mut text),
        Generated::Fish => clap_complete::generate(Shell::Fish, command, name, &mut text),
    }
    Output::default().write(&Warnings::default(), |out| Ok(out.write_all(&text)?))?;
    Ok(Outcome::Done)
}
