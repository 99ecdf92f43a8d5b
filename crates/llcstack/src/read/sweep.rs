//! Telling a sweep's parent folder from a run, and finding a pattern for the runs in it:
//! `gcc/gcc.ws016` and `mcf/mcf.ws064` give `{bench}/{bench}.ws{ws}`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::text::counted;

use super::CONFIG_FILE;

/// Enough for any sweep, and little enough to answer at once in a home folder.
const MAX_DEPTH: usize = 8;
const MAX_FOLDERS: usize = 20_000;
const SEPARATORS: [char; 6] = ['.', '-', '_', '=', ',', ' '];

/// Fails if `dir` is a stray file or, with a pattern that would work, if it is no run but has runs below it.
pub fn refuse_no_run(dir: &Path) -> Result<()> {
    if super::files(dir).any(|file| file.exists()) {
        return Ok(());
    }
    if dir.is_file() {
        bail!("{}: a file, with no {CONFIG_FILE} beside it; name a result folder", dir.display());
    }
    let mut depths = runs_below(dir);
    if depths.is_empty() {
        return Ok(());
    }
    depths.sort_by_key(|runs| Reverse(runs.len()));
    let quoted = |runs: &Vec<Vec<String>>| {
        let pattern = dir.strip_prefix(".").unwrap_or(dir).join(pattern(runs));
        format!("'{}'", pattern.display().to_string().replace('\'', r"'\''"))
    };
    let others = depths[1..].iter().map(|runs| {
        format!(
            "; that leaves out {} at another depth, which {} finds",
            counted(runs.len(), "run"),
            quoted(runs)
        )
    });
    bail!(
        "{}: no {CONFIG_FILE} here, but below it; to read {}, try {}{}",
        dir.display(),
        counted(depths[0].len(), "run"),
        quoted(&depths[0]),
        others.collect::<String>()
    )
}

/// Returns the result folders of each depth that has any, each as the names that lead to it from `dir`.
fn runs_below(dir: &Path) -> Vec<Vec<Vec<String>>> {
    let path = |names: &[String]| dir.join(PathBuf::from_iter(names));
    let (mut level, mut depths) = (vec![Vec::new()], Vec::new());
    for _ in 0..MAX_DEPTH {
        let below = level.iter().flat_map(|names| {
            subfolders(&path(names)).map(|name| [names.clone(), vec![name]].concat()).collect::<Vec<_>>()
        });
        level = below.take(MAX_FOLDERS).collect();
        depths.push(
            level.iter().filter(|names| path(names).join(CONFIG_FILE).exists()).cloned().collect::<Vec<_>>(),
        );
    }
    depths.retain(|runs| !runs.is_empty());
    depths
}

/// Without the hidden ones, which no pattern matches.
fn subfolders(dir: &Path) -> impl Iterator<Item = String> {
    let entries = dir.read_dir().into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| !name.starts_with('.'))
}

fn pattern(runs: &[Vec<String>]) -> String {
    let mut params = Params::default();
    let level = |depth: usize| params.folder(runs.iter().map(|names| names[depth].as_str()).collect());
    (0..runs[0].len()).map(level).collect::<Vec<_>>().join("/")
}

/// The parameters made so far, each with its value in every run.
#[derive(Default)]
struct Params<'a>(Vec<(String, Vec<&'a str>)>);

impl<'a> Params<'a> {
    /// The pattern for one folder name of each run: word by word, as far as all are built alike.
    fn folder(&mut self, names: Vec<&'a str>) -> String {
        if let Some((param, rests)) = self.leading_param(&names) {
            return format!("{{{param}}}{}", self.folder(rests));
        }
        let separators = common_separators(&names);
        let from_the_end: Vec<Vec<&str>> =
            names.iter().map(|name| name.rsplitn(separators.len() + 1, SEPARATORS).collect()).collect();
        let column = |index: usize| from_the_end.iter().map(|words| words[index]).collect::<Vec<_>>();
        let columns: Vec<_> = (0..=separators.len()).rev().map(column).collect();
        // A parameter is never empty.
        if columns.iter().any(|words| words.contains(&"") && !are_equal(words)) {
            return self.word(names, "");
        }
        let (mut pattern, mut label) = (String::new(), "");
        for (words, separator) in columns.into_iter().zip(separators.into_iter().chain([""])) {
            let next_label = if are_equal(&words) { words[0] } else { "" };
            pattern += &(self.word(words, label) + separator);
            label = next_label;
        }
        pattern
    }

    /// An earlier parameter that every name begins with, as in `gcc/gcc.ws016`, and what follows it.
    fn leading_param(&self, names: &[&'a str]) -> Option<(String, Vec<&'a str>)> {
        let rest = |(name, value): (&&'a str, &&str)| {
            name.strip_prefix(value).filter(|rest| rest.starts_with(SEPARATORS))
        };
        self.0.iter().find_map(|(param, values)| {
            Some((param.clone(), names.iter().zip(values).map(rest).collect::<Option<_>>()?))
        })
    }

    /// A parameter is named by the letters before its number (`ws016`), or else by the word before it (`WS_016`).
    fn word(&mut self, words: Vec<&'a str>, label: &str) -> String {
        if are_equal(&words) && !words[0].contains(['{', '*']) {
            return words[0].to_owned();
        }
        let letters = words[0].split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let number = |word: &&'a str| {
            word.strip_prefix(letters).filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        match words.iter().map(number).collect() {
            Some(numbers) if !letters.is_empty() => format!("{letters}{}", self.param(letters, numbers)),
            _ => self.param(label, words),
        }
    }

    fn param(&mut self, label: &str, values: Vec<&'a str>) -> String {
        let is_word = label.starts_with(char::is_alphabetic) && label.chars().all(char::is_alphanumeric);
        let unnamed = if self.0.is_empty() { "bench" } else { "config" };
        let mut name = if is_word { label.to_lowercase() } else { unnamed.to_owned() };
        while self.0.iter().any(|(taken, _)| *taken == name) {
            name += &self.0.len().to_string();
        }
        self.0.push((name.clone(), values));
        format!("{{{name}}}")
    }
}

/// WindowCounts from the end, since the benchmark's name comes first and may hold more: `tas_cas.n4`, `mutex.n4`.
fn common_separators<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let separators = |name: &'a str| name.rmatches(SEPARATORS);
    let in_common = |name| separators(name).zip(separators(names[0])).take_while(|(a, b)| a == b).count();
    let count = names.iter().copied().map(in_common).min().unwrap_or(0);
    let mut common: Vec<&str> = separators(names[0]).take(count).collect();
    common.reverse();
    common
}

fn are_equal(words: &[&str]) -> bool {
    words.iter().all(|word| *word == words[0])
}
