//! Warnings of what a listing of rows cannot hold.

use shared::base::Warnings;

use crate::model::catalog::Workload;
use crate::model::command::Row;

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

/// Says why a value is `null` in JSON.
pub fn warn_of_nulls(rows: &[Row], warnings: &mut Warnings) {
    for Row { workload: Workload { name, .. }, commands, .. } in rows {
        for command in commands {
            if let Err(reason) = command.args {
                warnings.add(
                    "unknown arguments",
                    format_args!("{name}: a command's arguments are not known: {reason}"),
                );
            }
            let mut words = command.args.iter().flatten().chain(command.env.values());
            if command.paths().any(|path| path.to_str().is_none())
                || words.any(|word| str::from_utf8(word).is_err())
            {
                let message =
                    format_args!("{name}: text that is not UTF-8 is null in JSON; CSV and --jobs keep it");
                warnings.add("workloads with names that are not UTF-8", message);
            }
        }
    }
}
