use std::process::ExitCode;

use extend_log::cli::Cli;

fn main() -> ExitCode {
    shared::app::run(
        concat!(include_str!("../README.md"), include_str!("../REFERENCE.md")),
        |cli: Cli, warnings| extend_log::run(&cli.options()?, warnings),
    )
}
