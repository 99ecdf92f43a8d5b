use std::process::ExitCode;

use perf_stat::cli::Cli;
use perf_stat::live::{gate, interrupt};

fn main() -> ExitCode {
    if let Some(failure) = gate::become_command_if_asked() {
        return failure;
    }
    let status = shared::app::main(|cli: Cli, warnings| perf_stat::run(&cli.options()?, warnings));
    interrupt::die_if_interrupted();
    status
}
