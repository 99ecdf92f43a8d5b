use std::process::ExitCode;

use extend_log::cli::Cli;

fn main() -> ExitCode {
    shared::app::run(include_str!("../README.md"), |cli: Cli, warnings| {
        extend_log::run(&cli.options()?, warnings)
    })
}
