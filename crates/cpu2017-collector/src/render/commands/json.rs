//! A `workloads` list, with each invocation ready for a simulator.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::model::command::{Command, Row};
use crate::model::status::Status;

/// A path with a replacement character would open nothing, so text that is not UTF-8 is `null`.
type Text<'a> = Option<&'a str>;

#[derive(Serialize)]
pub struct WorkloadEntry<'a> {
    name: &'a str,
    class: Option<&'a str>,
    dir: Text<'a>,
    exe: Text<'a>,
    sim_files: Vec<Text<'a>>,
    status: Option<&'a str>,
    instructions: Option<u64>,
    commands: Vec<CommandEntry<'a>>,
}

#[derive(Serialize)]
struct CommandEntry<'a> {
    exe: Text<'a>,
    args: Option<Vec<Text<'a>>>,
    stdin: Text<'a>,
    stdout: Text<'a>,
    stderr: Text<'a>,
    env: BTreeMap<&'a str, Text<'a>>,
}

pub fn workload(row: &Row) -> WorkloadEntry<'_> {
    WorkloadEntry {
        name: &row.workload.name,
        class: row.workload.class(),
        dir: row.dir.as_deref().and_then(Path::to_str),
        exe: row.exe().and_then(Path::to_str),
        sim_files: row.sim_files().map(Path::to_str).collect(),
        status: row.status.map(Status::name),
        instructions: row.instructions,
        commands: row.commands.iter().map(command).collect(),
    }
}

fn command(command: &Command) -> CommandEntry<'_> {
    CommandEntry {
        exe: command.exe.to_str(),
        args: command
            .args
            .as_ref()
            .ok()
            .map(|args| args.iter().map(|arg| str::from_utf8(arg).ok()).collect()),
        stdin: command.stdin.as_deref().and_then(Path::to_str),
        stdout: command.stdout.as_deref().and_then(Path::to_str),
        stderr: command.stderr.as_deref().and_then(Path::to_str),
        env: command.env.iter().map(|(name, value)| (name.as_str(), str::from_utf8(value).ok())).collect(),
    }
}
