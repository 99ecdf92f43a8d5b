use std::process::ExitCode;

use perf_summary::cli::Cli;

fn main() -> ExitCode {
    let status = shared::app::run(
        concat!(include_str!("../README.md"), include_str!("../REFERENCE.md")),
        |cli: Cli, warnings| perf_summary::run(&cli.options()?, warnings),
    );
    shared::runner::signals::die_if_interrupted();
    status
}
