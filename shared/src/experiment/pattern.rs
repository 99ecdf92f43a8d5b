//! Finding the runs that a pattern names: `{bench}/{bench}.ws{ws}`, `threads{threads}-*.txt`.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::params::add_natural_key;
use super::run::Origin;
use super::{Params, Run};
use crate::base::UsageError;

/// What a pattern may match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Files,
    Folders,
    FilesAndFolders,
}

#[derive(Clone, Copy, PartialEq)]
enum Piece<'a> {
    Byte(u8),
    Star,
    Param(&'a str),
}

/// The runs that `names` stand for: the names in their order, and each pattern's matches in natural order.
/// A path that exists is literal, and so is one without `*` or `{name}`; its reader will say if it is missing.
pub fn find(names: &[PathBuf], kind: Kind) -> Result<Vec<Run<()>>> {
    let mut runs = Vec::new();
    for (position, name) in names.iter().enumerate() {
        if is_literal(&pieces(name.as_os_str())) || name.symlink_metadata().is_ok() {
            runs.push(Run::saved(name.clone(), Params::default()));
            continue;
        }
        let matched = expand(name, kind)?;
        if matched.is_empty() {
            let what = if kind == Kind::Folders { "folder" } else { "file" };
            bail!("{}: no {what} matches this pattern", name.display());
        }
        runs.extend(matched.into_iter().map(|run| Run { origin: Origin::Pattern(position), ..run }));
    }
    Ok(runs)
}

/// The error for an argument that has no place, as the second file of an unquoted `--input *.txt` has none.
pub fn stray_argument(argument: &Path) -> anyhow::Error {
    let advice = "if the shell has expanded a pattern, quote it, as in 'runs/*.txt'";
    UsageError(format!("unexpected argument '{}'; {advice}", argument.display())).into()
}

fn expand(pattern: &Path, kind: Kind) -> Result<Vec<Run<()>>> {
    // Without doubled and trailing slashes, the pattern is spelt like the paths that are built from it.
    let pattern: PathBuf = pattern.components().collect();
    let (mut paths, mut components) = (vec![PathBuf::new()], pattern.components().peekable());
    while let Some(component) = components.next() {
        let kind = if components.peek().is_some() { Kind::Folders } else { kind };
        for folder in std::mem::take(&mut paths) {
            paths.extend(candidates(&folder, component, kind).with_context(|| folder.display().to_string())?);
        }
    }
    let whole = pieces(pattern.as_os_str());
    let run = |path: PathBuf| {
        let params = Matcher::params(&whole, path.as_os_str().as_bytes())?;
        Some(Run::saved(path, params))
    };
    let mut runs: Vec<_> = paths.into_iter().filter_map(run).collect();
    runs.sort_by_cached_key(|run| {
        let mut key = run.params.sort_key();
        add_natural_key(&mut key, run.path.as_os_str().as_bytes());
        key
    });
    Ok(runs)
}

/// The entries of `folder` that fit one component, whatever the other components make of its parameters.
fn candidates(folder: &Path, component: Component<'_>, kind: Kind) -> io::Result<Vec<PathBuf>> {
    let is_of_kind = |path: &Path, entry: FileType| {
        let is_folder = entry.is_dir() || (entry.is_symlink() && path.is_dir());
        kind == Kind::FilesAndFolders || is_folder == (kind == Kind::Folders)
    };
    let wanted = pieces(component.as_os_str());
    if is_literal(&wanted) {
        let path = folder.join(component);
        let is_there = path.symlink_metadata().is_ok_and(|entry| is_of_kind(&path, entry.file_type()));
        return Ok(Vec::from_iter(is_there.then_some(path)));
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(Path::new(".").join(folder))? {
        let entry = entry?;
        let name = entry.file_name();
        // As in the shell: `.git` and the `._run1.txt` that macOS leaves behind are no runs.
        let is_hidden = name.as_bytes().starts_with(b".") && wanted[0] != Piece::Byte(b'.');
        if !is_hidden && Matcher::default().matches(&wanted, name.as_bytes()) {
            let path = folder.join(name);
            paths.extend(is_of_kind(&path, entry.file_type()?).then_some(path));
        }
    }
    Ok(paths)
}

fn is_literal(pieces: &[Piece<'_>]) -> bool {
    pieces.iter().all(|piece| matches!(piece, Piece::Byte(_)))
}

fn pieces(pattern: &OsStr) -> Vec<Piece<'_>> {
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let (mut pieces, mut rest) = (Vec::new(), pattern.as_bytes());
    while let [first, after @ ..] = rest {
        let braced = || Some(after.split_once_str("}")?).filter(|_| *first == b'{');
        let param = braced().and_then(|(name, after)| Some((name.to_str().ok().filter(is_name)?, after)));
        let piece;
        (piece, rest) = match (first, param) {
            (_, Some((name, after))) => (Piece::Param(name), after),
            (b'*', None) => (Piece::Star, after),
            (byte, None) => (Piece::Byte(*byte), after),
        };
        pieces.push(piece);
    }
    pieces
}

#[derive(Default)]
struct Matcher<'a> {
    values: Vec<(&'a str, &'a [u8])>,
    /// Lengths of pattern and text that did not match, kept so that many wildcards take no exponential time.
    dead_ends: HashSet<(usize, usize)>,
}

impl<'a> Matcher<'a> {
    fn params(pattern: &[Piece<'a>], text: &'a [u8]) -> Option<Params> {
        let mut matcher = Self::default();
        let is_match = matcher.matches(pattern, text);
        is_match
            .then(|| matcher.values.into_iter().map(|(name, value)| (name, value.to_str_lossy())).collect())
    }

    fn matches(&mut self, pattern: &[Piece<'a>], text: &'a [u8]) -> bool {
        let Some((&piece, rest)) = pattern.split_first() else {
            return text.is_empty();
        };
        let name = match piece {
            Piece::Byte(byte) => return text.first() == Some(&byte) && self.matches(rest, &text[1..]),
            Piece::Star => None,
            Piece::Param(name) => Some(name),
        };
        if let Some(&(_, value)) = self.values.iter().find(|(known, _)| Some(*known) == name) {
            return text.strip_prefix(value).is_some_and(|text| self.matches(rest, text));
        }
        let place = (pattern.len(), text.len());
        if self.dead_ends.contains(&place) {
            return false;
        }
        let component = crate::base::scan::split_while(text, |byte| byte != b'/').0;
        let ends = component.char_indices().map(|(_, end, _)| end);
        for length in name.is_none().then_some(0).into_iter().chain(ends) {
            let known = self.values.len();
            self.values.extend(name.map(|name| (name, &text[..length])));
            if self.matches(rest, &text[length..]) {
                return true;
            }
            self.values.truncate(known);
        }
        // With another value for a parameter that comes again, the same place may yet match.
        if !self.values.iter().any(|(name, _)| rest.contains(&Piece::Param(name))) {
            self.dead_ends.insert(place);
        }
        false
    }
}
