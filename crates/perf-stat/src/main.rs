use std::process::ExitCode;

use perf_stat::cli::Cli;

fn main() -> ExitCode {
    let manual = concat!(include_str!("../README.md"), include_str!("../REFERENCE.md"));
    let status = shared::app::run(manual, |cli: Cli, warnings| perf_stat::run(cli.request()?, warnings));
    shared::runner::signals::die_if_interrupted();
    status
}
