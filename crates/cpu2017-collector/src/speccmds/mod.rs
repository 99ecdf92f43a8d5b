//! `speccmds.cmd`, the file of commands that specinvoke runs.
//!
//! Its `-E` lines hold the user's whole environment, so no message quotes this file.

mod program;
mod shell;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bstr::ByteSlice;
use shared::input::Input;
use shared::scan::split_while;
use shared::warning::Warnings;

use self::program::Invocation;
use crate::tree::resolved;

/// Real commands have a few hundred bytes; every word of one costs far more memory than its text.
const MAX_COMMAND_BYTES: usize = 1 << 20;

/// One invocation of the benchmark's program, with paths in the tree where it is now.
#[derive(Debug, PartialEq, Eq)]
pub struct Command {
    pub exe: PathBuf,
    /// The program's own, without wrapper or redirections.
    pub args: Vec<Vec<u8>>,
    pub stdin: Option<PathBuf>,
    pub stdout: Option<PathBuf>,
    pub stderr: Option<PathBuf>,
    /// Where SDE was told to write its instruction mix, if not to standard error.
    pub mix_file: Option<PathBuf>,
}

impl Command {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.stdin, &self.stdout, &self.stderr, &self.mix_file].into_iter().flatten().chain([&self.exe])
    }
}

#[derive(Debug)]
pub struct CommandFile {
    /// Never empty.
    pub commands: Vec<Command>,
    pub copies: usize,
}

impl CommandFile {
    /// Reads the command file of the run folder `dir`.
    pub fn read(mut input: Input<'_>, dir: &Path, warnings: &mut Warnings) -> Result<Self> {
        let mut mover = Mover { dir, recorded_dir: None };
        let (mut commands, mut copies, mut inside_value, mut in_later_copy) = (Vec::new(), 1, false, false);
        while let Some(line) = input.next_line()? {
            let text = line.text.trim_ascii();
            let has_open_quote = || memchr::memchr_iter(b'\'', text).fold(false, |is_open, _| !is_open);
            match split_word(text) {
                (b"-E", _) => inside_value = has_open_quote(),
                (b"-r" | b"-N" | b"-b" | b"-S" | b"-u", _) => inside_value = false,
                (b"-C", recorded) => {
                    inside_value = false;
                    let recorded = recorded.replace("\\", "/");
                    let is_first = *mover.recorded_dir.get_or_insert_with(|| recorded.clone()) == recorded;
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
                _ => {
                    let (streams, command) = split_options(text);
                    let found = program::find(command, dir.file_name().unwrap_or_default().as_bytes());
                    if found.is_empty() && text.starts_with(b"-") && command != b"wait" {
                        let message = format_args!(
                            "{}: the command runs no program of the benchmark; skipped",
                            line.at
                        );
                        warnings.add("commands without a program", message);
                    }
                    commands.extend(found.into_iter().map(|invocation| mover.command(invocation, streams)));
                }
            }
        }
        if commands.is_empty() {
            bail!("{}: no command runs a program of the benchmark", input.name());
        }
        Ok(Self { commands, copies })
    }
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

/// Carries paths from where the run was recorded to where its tree is now.
struct Mover<'a> {
    dir: &'a Path,
    recorded_dir: Option<Vec<u8>>,
}

impl Mover<'_> {
    fn command(&self, invocation: Invocation, options: Streams<&[u8]>) -> Command {
        let stream = |index: usize| Some(self.path(options[index].or(invocation.streams[index].as_deref())?));
        Command {
            exe: self.dir.join(OsStr::from_bytes(&invocation.exe)),
            stdin: stream(0),
            stdout: stream(1),
            stderr: stream(2),
            mix_file: invocation.mix_file.as_ref().map(|file| self.path(file)),
            args: invocation.args.iter().map(|arg| self.moved(arg)).collect(),
        }
    }

    fn path(&self, file: &[u8]) -> PathBuf {
        let is_windows = self.recorded_dir.as_ref().is_some_and(|dir| dir.get(1) == Some(&b':'));
        let file = if is_windows { self.moved(&file.replace("\\", "/")) } else { self.moved(file) };
        resolved(self.dir, Path::new(OsStr::from_bytes(&file)))
    }

    fn moved(&self, word: &[u8]) -> Vec<u8> {
        const MARK: &[u8] = b"/benchspec/";
        let root = |dir: &'_ [u8]| dir.rfind(MARK).map(|at| dir[..at + MARK.len()].to_vec());
        if word.contains(&b'/')
            && let Some((old, new)) =
                self.recorded_dir.as_deref().and_then(root).zip(root(self.dir.as_os_str().as_bytes()))
        {
            return word.replacen(old, new, 1);
        }
        word.to_vec()
    }
}
