use std::process::ExitCode;

use llcstack::cli::Cli;

fn main() -> ExitCode {
    shared::app::run(
        concat!(include_str!("../README.md"), include_str!("../REFERENCE.md")),
        |cli: Cli, warnings| llcstack::run(&cli.options()?, warnings),
    )
}
