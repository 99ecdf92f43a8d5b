//! A `workloads` list, with each invocation ready for a simulator.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use serde::Serialize;
use shared::json::Object;
use shared::warning::Warnings;

use crate::collect::Row;
use crate::speccmds::Command;
use crate::status::Status;

type Text<'a> = Cow<'a, str>;

#[derive(Serialize)]
struct WorkloadEntry<'a> {
    name: &'a str,
    class: Option<&'a str>,
    dir: Option<Text<'a>>,
    exe: Option<Text<'a>>,
    sim_files: Vec<Text<'a>>,
    status: Option<&'a str>,
    instructions: Option<u64>,
    commands: Vec<CommandEntry<'a>>,
}

#[derive(Serialize)]
struct CommandEntry<'a> {
    exe: Text<'a>,
    args: Vec<Text<'a>>,
    stdin: Option<Text<'a>>,
    stdout: Option<Text<'a>>,
    stderr: Option<Text<'a>>,
}

pub fn write(out: &mut dyn Write, rows: &[Row], warnings: &Warnings) -> Result<()> {
    let mut object = Object::begin(out)?;
    object.list("workloads", rows.iter().map(workload))?;
    object.finish(warnings)
}

/// JSON cannot hold bytes that are not UTF-8, and a path with a replacement character opens nothing.
pub fn warn_of_lost_bytes(rows: &[Row], warnings: &mut Warnings) {
    let loses_bytes = |command: &Command| {
        command.paths().any(|path| path.to_str().is_none()) || command.args.iter().any(|arg| !arg.is_utf8())
    };
    for row in rows.iter().filter(|row| row.commands.iter().any(loses_bytes)) {
        let name = &row.workload.name;
        let message =
            format_args!("{name}: JSON shows bytes that are not UTF-8 as U+FFFD; the CSV keeps them");
        warnings.add("workloads with names that are not UTF-8", message);
    }
}

fn workload(row: &Row) -> WorkloadEntry<'_> {
    WorkloadEntry {
        name: &row.workload.name,
        class: row.workload.class,
        dir: row.dir.as_deref().map(Path::to_string_lossy),
        exe: row.exe().map(Path::to_string_lossy),
        sim_files: row.sim_files().map(Path::to_string_lossy).collect(),
        status: row.status.map(Status::name),
        instructions: row.instructions,
        commands: row.commands.iter().map(command).collect(),
    }
}

fn command(command: &Command) -> CommandEntry<'_> {
    CommandEntry {
        exe: command.exe.to_string_lossy(),
        args: command.args.iter().map(|arg| arg.to_str_lossy()).collect(),
        stdin: command.stdin.as_deref().map(Path::to_string_lossy),
        stdout: command.stdout.as_deref().map(Path::to_string_lossy),
        stderr: command.stderr.as_deref().map(Path::to_string_lossy),
    }
}
