//! `speccmds.cmd`, the file of commands that specinvoke runs.
//!
//! `-o inp.out -e inp.err ../run_base_test_x.0000/mcf_r_base.x inp.in > inp.out 2>> inp.err`
//!
//! Its `-E` lines hold the user's whole environment, so no message quotes this file.

mod program;
mod shell;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::base::Warnings;
use shared::base::scan::split_while;
use shared::io::input::{Ending, Input, Line};

use self::program::Invocation;
use super::paths::resolved;
use crate::model::command::Command;
use crate::model::run_name::{RunName, Size, Tune};

/// Real commands have a few hundred bytes; every word of one costs far more memory than its text.
const MAX_COMMAND_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub struct CommandFile {
    /// Never empty.
    pub commands: Vec<Command>,
    pub copies: usize,
    /// Whether the file breaks off in a command that was skipped for that.
    pub is_cut: bool,
}

impl CommandFile {
    /// Reads the command file of the run folder `dir`.
    pub fn read(
        mut input: Input<'_>,
        dir: &Path,
        name: Option<&RunName>,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let mut setting = Setting { dir, name, recorded_dir: None, env: BTreeMap::new(), is_cut: false };
        let (mut commands, mut copies, mut inside_value, mut in_later_copy) = (Vec::new(), 1, false, false);
        while let Some((line, ending)) = input.next_line_and_ending()? {
            let text = line.text.trim_ascii();
            let has_open_quote = || memchr::memchr_iter(b'\'', text).fold(false, |is_open, _| !is_open);
            match split_word(text) {
                (b"-E", variable) => {
                    inside_value = has_open_quote();
                    setting.env.extend(openmp_variable(variable));
                }
                (b"-r" | b"-N" | b"-b" | b"-S" | b"-u", _) => inside_value = false,
                (b"-C", recorded) => {
                    inside_value = false;
                    let recorded = recorded.replace("\\", "/");
                    let is_first = *setting.recorded_dir.get_or_insert_with(|| recorded.clone()) == recorded;
                    // If each copy has commands of its own, those of the first have been read.
                    in_later_copy = !is_first && !commands.is_empty();
                    copies += usize::from(!is_first);
                }
                // A quoted value, such as an exported shell function, can span lines.
                _ if inside_value => inside_value = !has_open_quote(),
                ([] | [b'#', ..], _) => {}
                _ if in_later_copy => {}
                _ if text.len() > MAX_COMMAND_BYTES => {
                    bail!("{}: a command is longer than the limit of 1 MiB", line.at);
                }
                _ => commands.extend(setting.commands(Line { text, ..line }, ending, warnings)),
            }
        }
        if commands.is_empty() {
            bail!("{}: no command runs a program of the benchmark", input.name());
        }
        Ok(Self { commands, copies, is_cut: setting.is_cut })
    }

    /// How many commands a whole run starts.
    pub fn commands_due(&self) -> usize {
        self.commands.len() * self.copies
    }
}

/// Returns the name of the run folder that the file was written for or, failing that, what its program's
/// name says of it. The number is 0, as it lies in no numbered folder now.
pub fn recorded_name(mut input: Input<'_>) -> Option<RunName> {
    let mut of_program = None;
    while let Ok(Some(line)) = input.next_line() {
        let words = line.text.fields_with(|c| c.is_whitespace() || "/\\\"';".contains(c));
        for word in words.filter(|_| !matches!(line.text.trim_ascii_start(), [b'-', b'E', ..] | [b'#', ..])) {
            if let Some(name) = RunName::parse(word) {
                return Some(RunName { number: 0, ..name });
            }
            // The names of x264's output files hold the label too.
            let is_stream = word.ends_with(b".out") || word.ends_with(b".err");
            for (tune, mark) in [(Tune::Base, "_base."), (Tune::Peak, "_peak.")] {
                if let Some((_, label)) = word.split_once_str(mark).filter(|_| !is_stream) {
                    let label = OsStr::from_bytes(label.strip_suffix(b".exe").unwrap_or(label)).to_owned();
                    of_program.get_or_insert(RunName { label, tune, size: Size::Unknown, number: 0 });
                }
            }
        }
    }
    of_program
}

/// From `OMP_PLACES '{0},{1}'`. No other variable is ever kept.
fn openmp_variable(text: &[u8]) -> Option<(String, Vec<u8>)> {
    if !text.starts_with(b"OMP_") {
        return None;
    }
    let (name, value) = split_word(text);
    let value = if matches!(value, [b'"' | b'\'', ..]) { shell::word(value, true).0 } else { value.to_vec() };
    let is_name = name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    is_name.then(|| (name.to_str_lossy().into_owned(), value))
}

/// Standard input, output and error.
type Streams<T> = [Option<T>; 3];

/// specinvoke's options end at the first word that is not one of them.
fn split_options(mut text: &[u8]) -> (Streams<&[u8]>, &[u8]) {
    let mut streams = [None; 3];
    loop {
        let (option, rest) = split_word(text);
        match [b"-i", b"-o", b"-e"].iter().position(|&known| known == option) {
            Some(stream) => {
                let (file, rest) = split_word(rest);
                (streams[stream], text) = (Some(file), rest);
            }
            None if option == b"-k" => text = rest,
            None => return (streams, text),
        }
    }
}

/// The first word, without its quotes if it has any, and what follows it.
fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let quoted = match text {
        [quote @ (b'"' | b'\''), rest @ ..] => rest.split_once_str(&[*quote]),
        _ => None,
    };
    let (word, rest) = quoted.unwrap_or_else(|| split_while(text, |byte| !byte.is_ascii_whitespace()));
    (word, rest.trim_ascii_start())
}

/// What the lines so far mean for the commands that follow.
struct Setting<'a> {
    /// Where the run folder is now, and where it was when the file was written.
    dir: &'a Path,
    recorded_dir: Option<Vec<u8>>,
    name: Option<&'a RunName>,
    env: BTreeMap<String, Vec<u8>>,
    is_cut: bool,
}

impl Setting<'_> {
    fn commands(&mut self, line: Line<'_>, ending: Ending, warnings: &mut Warnings) -> Vec<Command> {
        let (streams, command) = split_options(line.text);
        let mut found = program::find(command, self.name);
        // runcpu ends a command with `2>> inp.err`, if it adds redirections at all.
        let is_whole = ending == Ending::Newline
            || streams[2].is_some_and(|file| command.ends_with(&[b"2>> ", file].concat()));
        if !is_whole {
            found.retain(Invocation::has_label);
            self.is_cut = found.is_empty();
            if let Some(last) = found.last_mut() {
                last.args = Err("the file may break off in them; if it is whole, end it with a line break");
            } else {
                let message =
                    format_args!("{}: the file breaks off in this command, so it is skipped", line.at);
                warnings.add("cut command files", message);
            }
        } else if found.is_empty() && line.text.starts_with(b"-") && command != b"wait" {
            let message = format_args!("{}: the command runs no program of the benchmark; skipped", line.at);
            warnings.add("commands without a program", message);
        }
        found.into_iter().map(|invocation| self.command(invocation, streams)).collect()
    }

    fn command(&self, invocation: Invocation, options: Streams<&[u8]>) -> Command {
        let stream = |index: usize| Some(self.path(options[index].or(invocation.streams[index].as_deref())?));
        Command {
            exe: self.dir.join(OsStr::from_bytes(&invocation.exe)),
            stdin: stream(0),
            stdout: stream(1),
            stderr: stream(2),
            mix_file: invocation.mix_file.as_ref().map(|file| self.path(file)),
            args: invocation.args.map(|args| args.iter().map(|arg| self.moved(arg)).collect()),
            env: self.env.clone(),
        }
    }

    fn path(&self, file: &[u8]) -> PathBuf {
        let is_windows = self.recorded_dir.as_ref().is_some_and(|dir| dir.get(1) == Some(&b':'));
        let file = if is_windows { self.moved(&file.replace("\\", "/")) } else { self.moved(file) };
        resolved(self.dir, Path::new(OsStr::from_bytes(&file)))
    }

    /// Carries a path from where the run was recorded to where it is now.
    fn moved(&self, word: &[u8]) -> Vec<u8> {
        const MARK: &[u8] = b"/benchspec/";
        let Some(old) = self.recorded_dir.as_deref().filter(|_| word.contains(&b'/')) else {
            return word.to_vec();
        };
        let new = self.dir.as_os_str().as_bytes();
        match old.rfind(MARK).zip(new.rfind(MARK)) {
            Some((old_end, new_end)) => {
                word.replacen(&old[..old_end + MARK.len()], &new[..new_end + MARK.len()], 1)
            }
            // The run folder was taken out of its tree.
            None => word.replacen([old, b"/"].concat(), [new, b"/"].concat(), 1),
        }
    }
}
