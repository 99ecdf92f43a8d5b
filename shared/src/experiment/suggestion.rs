//! Finding a pattern for runs: `gcc/gcc.ws016` and `mcf/mcf.ws064` give `{bench}/{bench}.ws{ws}`.

use std::path::{Path, PathBuf};

const SEPARATORS: [char; 6] = ['.', '-', '_', '=', ',', ' '];
/// These are enough for any sweep, and little enough to answer at once in a home folder.
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 50_000;

/// The names that lead from a folder to something below it.
pub type Names = Vec<String>;

/// What lies below `dir`, the shallowest first, without the hidden names that no pattern matches.
pub fn entries_by_depth(dir: &Path) -> impl Iterator<Item = Vec<Names>> {
    let below = move |names: &Names| {
        let entries = dir.join(PathBuf::from_iter(names)).read_dir().into_iter().flatten().flatten();
        let own = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let names = names.clone();
        own.filter(|name| !name.starts_with('.')).map(move |name| [names.clone(), vec![name]].concat())
    };
    let mut level = vec![Names::new()];
    (0..MAX_DEPTH).map(move |_| {
        level = level.iter().flat_map(below).take(MAX_ENTRIES).collect();
        level.clone()
    })
}

/// Returns a pattern for runs below `dir`, quoted for a shell. There must be a run, and all must be equally deep.
pub fn suggest_pattern(dir: &Path, runs: &[Names]) -> String {
    let pattern = dir.strip_prefix(".").unwrap_or(dir).join(pattern(runs));
    format!("'{}'", pattern.display().to_string().replace('\'', r"'\''"))
}

fn pattern(runs: &[Names]) -> String {
    let mut params = Params::default();
    let level = |depth: usize| params.folder(runs.iter().map(|names| names[depth].as_str()).collect());
    (0..runs[0].len()).map(level).collect::<Vec<_>>().join("/")
}

/// The parameters made so far, each with its value in every run.
#[derive(Default)]
struct Params<'a>(Vec<(String, Vec<&'a str>)>);

impl<'a> Params<'a> {
    /// The pattern for one name of each run: word by word, as far as all are built alike.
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

/// Counts from the end, since the benchmark's name comes first and may hold more: `tas_cas.n4`, `mutex.n4`.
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
