//! Files that hold runs of several commands. Each command is then summarised and compared by itself.

use foldhash::{HashMap, HashSet};
use shared::base::Warnings;
use shared::base::text::list;
use shared::experiment::Run;

use super::recording::Recording;
use super::row::Split;
use crate::model::label::Label;

/// The parameter of a run that is one of several commands in its file, as hyperfine's are.
pub const PARAM: &str = "command";

/// Names the commands of all files if one file needs it, and gives the baseline's those of their partners.
pub fn align(runs: &mut [Run<Recording>], baseline: &mut [Run<Recording>]) {
    let are_parts = runs.iter().chain(&*baseline).any(|run| run.data.has_several_commands())
        || mixes_programs(runs)
        || mixes_programs(baseline);
    let are_params = runs.iter().chain(&*baseline).any(has_command_param);
    for run in runs.iter_mut().chain(&mut *baseline) {
        let [(Some(only), _)] = &run.data.commands[..] else { continue };
        if are_params && run.params.get(PARAM).is_none() {
            run.params = run.params.iter().chain([(PARAM, &**only)]).collect();
        } else if are_parts && !are_params {
            run.data.samples.set_commands(|_| Some(only.clone()));
        }
    }
    if baseline.is_empty() {
        return;
    }
    let partners = partners(runs, baseline);
    let renamed = |old: Option<Label>| old.as_ref().and_then(|old| partners.get(old).cloned()).or(old);
    for run in baseline.iter_mut().filter(|_| !partners.is_empty()) {
        if let Some(new) = run.params.get(PARAM).and_then(|old| partners.get(old)) {
            let renamed = |(name, value)| (name, if name == PARAM { &**new } else { value });
            run.params = run.params.iter().map(renamed).collect();
        }
        run.data.samples.set_commands(renamed);
        let of_rows = run.data.rows.iter_mut().map(|row| &mut row.part.command);
        for command in of_rows.chain(run.data.commands.iter_mut().map(|(command, _)| command)) {
            *command = renamed(command.take());
        }
    }
}

/// Whether files that would be repeats are of different programs. Arguments, such as a seed, may differ.
fn mixes_programs(side: &[Run<Recording>]) -> bool {
    let program = |command| without_folder(command).split(' ').next();
    let mut firsts = HashMap::default();
    side.iter().any(|run| {
        let [(Some(command), _)] = &run.data.commands[..] else { return false };
        let first = *firsts.entry(&run.params).or_insert(command);
        first != command && program(first) != program(command)
    })
}

fn without_folder(command: &str) -> &str {
    let program = command.split(' ').next().unwrap_or_default();
    &command[program.rfind('/').map_or(0, |slash| slash + 1)..]
}

fn has_command_param(run: &Run<Recording>) -> bool {
    matches!(&run.data.commands[..], [(Some(only), _)] if run.params.get(PARAM) == Some(only))
}

/// Pairs `old/app query` with `new/app query`, where neither side has another `app query`.
fn partners(runs: &[Run<Recording>], baseline: &[Run<Recording>]) -> HashMap<Label, Label> {
    let (own, theirs) = (without_folders(runs), without_folders(baseline));
    let pair = |(short, old): (&&str, &Option<&Label>)| Some(((*old)?.clone(), (*own.get(short)?)?.clone()));
    theirs.iter().filter_map(pair).filter(|(old, new)| old != new).collect()
}

/// Returns the commands by their text after the program's folder; `None` where several share that.
fn without_folders(runs: &[Run<Recording>]) -> HashMap<&str, Option<&Label>> {
    let commands = runs.iter().flat_map(|run| &run.data.commands).filter_map(|(command, _)| command.as_ref());
    let mut by_name = HashMap::default();
    for command in commands.collect::<HashSet<_>>() {
        by_name.entry(without_folder(command)).and_modify(|known| *known = None).or_insert(Some(command));
    }
    by_name
}

pub fn warn_of_sums(runs: &[Run<Recording>], split: Split, warnings: &mut Warnings) {
    for run in runs.iter().filter(|run| run.data.has_several_commands() && !split.command) {
        let commands = run.data.commands.iter().filter_map(|(command, _)| command.as_ref());
        let commands = list(commands.map(|command| format!("'{command}'")));
        let message = format_args!(
            "{}: its row sums runs of different commands ({commands}); use --by command",
            run.name()
        );
        warnings.add("sums of different commands", message);
    }
}
