use std::process::ExitCode;

use extend_log::cli::Cli;

fn main() -> ExitCode {
    shared::app::main(|cli: Cli, warnings| extend_log::run(&cli.options()?, warnings))
}
