use std::process::ExitCode;

use llcstack::cli::Cli;

fn main() -> ExitCode {
    shared::app::run(include_str!("../README.md"), |cli: Cli, warnings| {
        llcstack::run(&cli.options()?, warnings)
    })
}
