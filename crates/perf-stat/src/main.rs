use std::process::ExitCode;

use perf_stat::cli::Cli;

fn main() -> ExitCode {
    let status = shared::app::run(include_str!("../README.md"), |cli: Cli, warnings| {
        perf_stat::run(cli.request()?, warnings)
    });
    shared::runner::signals::die_if_interrupted();
    status
}
