use std::process::ExitCode;

use llcstack::cli::Cli;

fn main() -> ExitCode {
    shared::app::main(|cli: Cli, warnings| llcstack::run(&cli.options()?, warnings))
}
