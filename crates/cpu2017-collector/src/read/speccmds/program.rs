//! Finding the benchmark's program inside whatever `submit` wrapped around it.

use std::ffi::OsString;

use bstr::ByteSlice;

use super::Streams;
use super::shell::{self, SimpleCommand};
use crate::model::run_name::RunName;

/// How deep a command may lie in quotes, as in `ssh host "bash -c '...'"`.
const MAX_QUOTING_DEPTH: usize = 3;

#[derive(Debug)]
pub struct Invocation {
    /// The program's file name, without folders.
    pub exe: Vec<u8>,
    pub args: Result<Vec<Vec<u8>>, &'static str>,
    pub streams: Streams<Vec<u8>>,
    pub mix_file: Option<Vec<u8>>,
    likeness: Likeness,
}

impl Invocation {
    /// Whether the program's name ends in the run's label, and so is whole.
    pub fn has_label(&self) -> bool {
        self.likeness >= Likeness::HasTuneAndLabel
    }
}

/// How much a word looks like the program. A wrapper's own options may name files in the run folder too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    InRunFolder,
    HasTune,
    /// As a copy of the program elsewhere has.
    HasTuneAndLabel,
    HasAll,
}

struct Finder<'a> {
    run_folder: Option<OsString>,
    label: Option<&'a [u8]>,
    backslash_escapes: bool,
}

/// The invocations in a line of shell text: one as a rule, several in a batch joined by `&`.
pub fn find(command: &[u8], name: Option<&RunName>) -> Vec<Invocation> {
    let finder = Finder {
        run_folder: name.map(RunName::folder),
        label: name.map(|name| name.label.as_encoded_bytes()),
        backslash_escapes: !command.contains_str("\\run_"),
    };
    let mut found = finder.in_text(command, 0);
    let best = found.iter().map(|invocation| invocation.likeness).max();
    found.retain(|invocation| Some(invocation.likeness) == best);
    found
}

impl Finder<'_> {
    fn in_text(&self, text: &[u8], depth: usize) -> Vec<Invocation> {
        let commands = shell::split(text, self.backslash_escapes);
        commands.into_iter().flat_map(|command| self.in_command(command, depth)).collect()
    }

    fn in_command(&self, command: SimpleCommand, depth: usize) -> Vec<Invocation> {
        let SimpleCommand { mut words, streams, last_expanded } = command;
        let candidates = words.iter().enumerate().filter_map(|(at, word)| Some((self.likeness(word)?, at)));
        let best = candidates.min_by_key(|&(likeness, _)| std::cmp::Reverse(likeness));

        // `echo "program args" > run.sh` and `bash -c 'program args'` hold the command in one word.
        let is_script = |word: &&Vec<u8>| word.contains(&b' ') && depth < MAX_QUOTING_DEPTH;
        let scripts = words[..best.map_or(words.len(), |(_, at)| at)].iter().filter(is_script);
        let mut found: Vec<Invocation> = scripts.flat_map(|script| self.in_text(script, depth + 1)).collect();
        // A shell hands its input on. Its output may be `> run.sh`, which is not the program's.
        for invocation in found.iter_mut().filter(|invocation| invocation.streams[0].is_none()) {
            invocation.streams[0].clone_from(&streams[0]);
        }
        if let Some((likeness, at)) = best.filter(|_| found.is_empty()) {
            let args = words.split_off(at + 1);
            let (args, likeness) = if is_copied(&words) {
                // A later command that runs the copy is the better guide.
                (
                    Err("the program is copied, and nothing that runs the copy was found"),
                    Likeness::InRunFolder,
                )
            } else if is_option_value(&words) {
                (Err("a wrapper takes the program as an option"), likeness)
            } else if last_expanded > Some(at) {
                (Err("they hold a shell variable or substitution"), likeness)
            } else {
                (Ok(args), likeness)
            };
            let exe = file_name(&words[at]).1.to_vec();
            found.push(Invocation { exe, args, streams, mix_file: None, likeness });
        }
        if let Some(file) = mix_file(&words) {
            found.iter_mut().for_each(|invocation| invocation.mix_file = Some(file.to_vec()));
        }
        found
    }

    fn likeness(&self, word: &[u8]) -> Option<Likeness> {
        let (Some(folder), name) = file_name(word) else { return None };
        let parent = file_name(folder).1;
        // Spaces make a word a quoted command, unless they belong to the label or to an absolute path.
        let is_one_path = !folder[..folder.len() - parent.len()].contains(&b' ')
            || (word.starts_with(b"/") && !folder.contains_str(" .") && !folder.contains_str(" /"));
        let is_our_label = |label: &[u8]| {
            self.label.is_some_and(|ours| matches!(label.strip_prefix(ours), Some(b"" | b".exe")))
        };
        match [b"_base.", b"_peak."].iter().find_map(|tune| name.split_once_str(tune)) {
            _ if !is_one_path => None,
            Some((_, label)) if is_our_label(label) && parent.starts_with(b"run_") => Some(Likeness::HasAll),
            Some((_, label)) if is_our_label(label) => Some(Likeness::HasTuneAndLabel),
            _ if name.contains(&b' ') || name.is_empty() => None,
            Some(_) if parent.starts_with(b"run_") => Some(Likeness::HasTune),
            _ => (parent == self.run_folder.as_ref()?.as_encoded_bytes()).then_some(Likeness::InRunFolder),
        }
    }
}

/// `words` end with the program, as in `cp ../run_base_test_x.0000/mcf_r_base.x`.
fn is_copied(words: &[Vec<u8>]) -> bool {
    words
        .iter()
        .any(|word| matches!(file_name(word).1, b"cp" | b"scp" | b"rsync" | b"install" | b"ln" | b"push"))
}

/// `words` end with the program, as in gem5's `se.py -c PROGRAM` and `se.py --cmd=PROGRAM`.
fn is_option_value(words: &[Vec<u8>]) -> bool {
    match words {
        [.., program] if program.starts_with(b"-") => true,
        [wrapper @ .., option, _] => {
            matches!(&option[..], b"-c" | b"--cmd" | b"--binary")
                && wrapper.iter().any(|word| word.ends_with(b".py"))
        }
        _ => false,
    }
}

/// A path's folder, if it has one, and its last part.
fn file_name(path: &[u8]) -> (Option<&[u8]>, &[u8]) {
    match path.rfind_byteset(b"/\\") {
        Some(at) => (Some(&path[..at]), &path[at + 1..]),
        None => (None, path),
    }
}

/// SDE's `-omix FILE`, `-mix -o FILE`, or its default name with a bare `-mix`.
fn mix_file(wrapper: &[Vec<u8>]) -> Option<&[u8]> {
    let value = |flag: &[u8]| wrapper.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].as_slice());
    let plain =
        || wrapper.iter().any(|word| word == b"-mix").then(|| value(b"-o").unwrap_or(b"sde-mix-out.txt"));
    value(b"-omix").or_else(plain).filter(|file| !file.starts_with(b"/dev/"))
}
