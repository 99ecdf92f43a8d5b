//! Warnings of what a listing of rows cannot hold.

use shared::base::Warnings;

use crate::model::catalog::Workload;
use crate::model::command::{Command, Row};

/// Says where a row's one `exe` and its `sim_files` do not cover all its commands.
pub fn warn_of_odd_commands(rows: &[Row], warnings: &mut Warnings) {
    for Row { workload: Workload { name, .. }, commands, .. } in rows {
        if commands.iter().any(|command| command.exe != commands[0].exe) {
            let message = format_args!(
                "{name}: the run has several programs; exe is the first, and --format json shows all"
            );
            warnings.add("runs with several programs", message);
        }
        if commands.iter().any(|command| command.stderr.is_none()) {
            let message =
                format_args!("{name}: a command has no error file, so sim_files has no entry for it");
            warnings.add("runs without error files", message);
        }
    }
}

/// CSV joins `sim_files` with commas.
pub fn warn_of_commas(rows: &[Row], warnings: &mut Warnings) {
    let mut files = rows.iter().flat_map(Row::sim_files);
    if let Some(path) = files.find(|path| path.as_os_str().as_encoded_bytes().contains(&b',')) {
        let message =
            format!("{}: a comma in a path breaks the list in sim_files; use --format json", path.display());
        warnings.add("commas in paths", message);
    }
}

/// JSON cannot hold bytes that are not UTF-8, and a path with a replacement character opens nothing.
pub fn warn_of_lost_bytes(rows: &[Row], warnings: &mut Warnings) {
    let loses_bytes = |command: &Command| {
        command.paths().any(|path| path.to_str().is_none())
            || command.args.iter().any(|arg| str::from_utf8(arg).is_err())
    };
    for row in rows.iter().filter(|row| row.commands.iter().any(loses_bytes)) {
        let name = &row.workload.name;
        let message =
            format_args!("{name}: JSON shows bytes that are not UTF-8 as U+FFFD; the CSV keeps them");
        warnings.add("workloads with names that are not UTF-8", message);
    }
}
