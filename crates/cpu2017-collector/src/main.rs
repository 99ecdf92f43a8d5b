use std::process::ExitCode;

use cpu2017_collector::cli::Cli;

fn main() -> ExitCode {
    shared::app::run(include_str!("../README.md"), |cli: Cli, warnings| {
        cpu2017_collector::run(&cli.options()?, warnings)
    })
}
