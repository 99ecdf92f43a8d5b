use std::process::ExitCode;

use perf_stat::cli::Cli;
use perf_stat::live::{interrupt, launch};

fn main() -> ExitCode {
    if let Some(failure) = launch::become_command_if_asked() {
        return failure;
    }
    let status = shared::app::run(include_str!("../README.md"), |cli: Cli, warnings| {
        perf_stat::run(&cli.request()?, warnings)
    });
    interrupt::die_if_interrupted();
    status
}
