//! Finding the runs that a pattern names: `{bench}/{bench}.ws{ws}`, `threads{threads}-*.txt`.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, FileType};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::matcher::{Piece, is_match, params, pieces};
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

const ANY_FOLDERS: &str = "**";

/// The runs that `names` stand for: the names in their order, and each pattern's matches in natural order.
/// Any other name is literal, and its reader will say if it is missing.
pub fn find(names: &[PathBuf], kind: Kind) -> Result<Vec<Run<()>>> {
    let mut runs = Vec::new();
    for (position, name) in names.iter().enumerate() {
        if !is_pattern(name) {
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

/// Whether `name` has a `*` or a `{name}`, and no file is called so.
pub fn is_pattern(name: &Path) -> bool {
    !is_literal(&pieces(name.as_os_str())) && name.symlink_metadata().is_err()
}

/// The error for an argument that has no place, as the second file of an unquoted `--input *.txt` has none.
pub fn stray_argument(argument: &Path) -> anyhow::Error {
    let advice = "if the shell has expanded a pattern, quote it, as in 'runs/*.txt'";
    UsageError(format!("unexpected argument '{}'; {advice}", argument.display())).into()
}

fn expand(typed: &Path, kind: Kind) -> Result<Vec<Run<()>>> {
    // Without doubled and trailing slashes, the pattern is spelt like the paths that are built from it.
    let mut pattern: PathBuf = typed.components().collect();
    if pattern.iter().any(|part| part != ANY_FOLDERS && part.as_bytes().contains_str(ANY_FOLDERS)) {
        let message = "** stands for any number of folders, between slashes, as in 'runs/**/*.txt'";
        bail!(UsageError(format!("{}: {message}", typed.display())));
    }
    if pattern.ends_with(ANY_FOLDERS) {
        pattern.push("*");
    }
    let (mut paths, mut done, mut runs) = (vec![PathBuf::new()], PathBuf::new(), Vec::new());
    let (mut components, mut has_links) = (pattern.components().peekable(), false);
    while let Some(component) = components.next() {
        let kind = if components.peek().is_some() { Kind::Folders } else { kind };
        for folder in std::mem::take(&mut paths) {
            let found = match component.as_os_str() == ANY_FOLDERS {
                true => Ok(with_all_below(&folder, &mut has_links)),
                false => candidates(&folder, component, kind, &mut has_links),
            };
            match found {
                Ok(found) => paths.extend(found),
                // A folder that cannot be entered stands for its runs, and their reader says what is wrong.
                Err(_) => {
                    let params =
                        params(&pieces(done.join("").as_os_str()), folder.join("").as_os_str().as_bytes());
                    runs.extend(params.map(|params| {
                        Run::saved(if done.as_os_str().is_empty() { ".".into() } else { folder }, params)
                    }));
                }
            }
        }
        done.push(component);
    }
    let whole = pieces(pattern.as_os_str());
    let run =
        |path: PathBuf| params(&whole, path.as_os_str().as_bytes()).map(|params| Run::saved(path, params));
    runs.extend(paths.into_iter().filter_map(run));
    runs.sort_by_cached_key(|run| {
        let mut key = run.params.sort_key();
        add_natural_key(&mut key, run.path.as_os_str().as_bytes());
        key
    });
    runs.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
    // A link such as `latest` makes no second repeat. Without links, the look at every file is spared.
    let mut seen = HashSet::new();
    runs.retain(|run| {
        !has_links || run.identity().is_none_or(|file| seen.insert((run.params.clone(), file)))
    });
    Ok(runs)
}

/// `top` and the folders below it. One that links lead to again is listed once, by its shortest way.
fn with_all_below(top: &Path, has_links: &mut bool) -> Vec<PathBuf> {
    let (mut seen, mut waiting, mut all) = (HashSet::new(), VecDeque::from([top.to_owned()]), Vec::new());
    while let Some(folder) = waiting.pop_front() {
        if fs::metadata(Path::new(".").join(&folder))
            .is_ok_and(|entry| !seen.insert((entry.dev(), entry.ino())))
        {
            continue;
        }
        // The next component meets the same error again.
        let mut below = candidates(&folder, Component::Normal("*".as_ref()), Kind::Folders, has_links)
            .unwrap_or_default();
        below.sort_by_cached_key(|path| (path.is_symlink(), path.clone()));
        waiting.extend(below);
        all.push(folder);
    }
    all
}

/// The entries of `folder` that fit one component, whatever the other components make of its parameters.
fn candidates(
    folder: &Path,
    component: Component<'_>,
    kind: Kind,
    has_links: &mut bool,
) -> io::Result<Vec<PathBuf>> {
    let mut is_of_kind = |path: &Path, entry: FileType| {
        *has_links |= entry.is_symlink();
        let is_folder = match entry.is_symlink().then(|| fs::metadata(path)) {
            Some(Err(error)) if error.kind() == io::ErrorKind::PermissionDenied => return true,
            Some(target) => target.is_ok_and(|target| target.is_dir()),
            None => entry.is_dir(),
        };
        kind == Kind::FilesAndFolders || is_folder == (kind == Kind::Folders)
    };
    let wanted = pieces(component.as_os_str());
    if is_literal(&wanted) {
        let path = folder.join(component);
        let is_there = match path.symlink_metadata() {
            Ok(entry) => is_of_kind(&path, entry.file_type()),
            Err(error) => error.kind() == io::ErrorKind::PermissionDenied,
        };
        return Ok(Vec::from_iter(is_there.then_some(path)));
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(Path::new(".").join(folder))? {
        let entry = entry?;
        let name = entry.file_name();
        // As in the shell: `.git` and the `._run1.txt` that macOS leaves behind are no runs.
        let is_hidden = name.as_bytes().starts_with(b".") && wanted[0] != Piece::Byte(b'.');
        if !is_hidden && is_match(&wanted, name.as_bytes()) {
            let path = folder.join(name);
            paths.extend(is_of_kind(&path, entry.file_type()?).then_some(path));
        }
    }
    Ok(paths)
}

fn is_literal(pieces: &[Piece<'_>]) -> bool {
    pieces.iter().all(|piece| matches!(piece, Piece::Byte(_)))
}
