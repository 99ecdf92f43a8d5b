use std::process::ExitCode;

use cpu2017_collector::cli::Cli;

fn main() -> ExitCode {
    shared::app::run(
        concat!(include_str!("../README.md"), include_str!("../REFERENCE.md")),
        |cli: Cli, warnings| cpu2017_collector::run(&cli.options()?, warnings),
    )
}
