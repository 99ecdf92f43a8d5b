//! All the timed runs that a path holds: a tree, a folder of results, or one file.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use shared::base::Warnings;
use shared::base::text::list;

use super::folder_times;
use super::invocation::{has_other_times, is_report, read_path, runs_of_invocation, source};
use super::paths::entries;
use super::result_file::{self, Kind, ResultFile};
use super::tree::Tree;
use crate::model::query::Number;
use crate::model::timing::{SourceKind, TimedRun};

pub struct Results {
    pub path: PathBuf,
    /// Newest first.
    pub runs: Vec<TimedRun>,
    /// `None` for a single file.
    pub tree: Option<Tree>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// Why a file could not be, with its number.
    unreadable: Vec<(Option<u64>, anyhow::Error)>,
}

impl Results {
    /// `number` chooses among run folders, where there are no result files.
    pub fn open(path: &Path, number: Option<Number>, warnings: &mut Warnings) -> Result<Self> {
        let mut results = Self {
            path: path.to_owned(),
            runs: Vec::new(),
            tree: None,
            files: Vec::new(),
            unreadable: Vec::new(),
        };
        if path.is_dir() {
            let tree = Tree::open(path, warnings)?;
            let folder = result_folder(path, &tree)?;
            results.add_folder(&folder, None)?;
            for expid in entries(&folder)? {
                if let Err(error) = results.add_folder(&folder.join(&expid), Some(&expid)) {
                    warnings.add("unreadable folders", format_args!("{error:#}"));
                }
            }
            folder_times::add(&tree, &mut results.runs, number, warnings)?;
            results.tree = Some(tree);
        } else {
            let number = ResultFile::named(path).and_then(|file| file.number);
            let mut parts = read_path(path)?;
            if let Some(rsf) = result_file::rsf_beside(path).filter(|_| parts.iter().any(is_report)) {
                match read_path(&rsf) {
                    Ok(exact) => parts = exact,
                    Err(error) => results.unreadable.push((number, error)),
                }
                results.files.push(rsf);
            }
            results.runs = runs_of_invocation(parts, number, None);
            results.files.push(path.to_owned());
        }
        if results.runs.is_empty() {
            results.warn_of_unreadable_since(None, warnings);
            bail!(
                "{}: no run of SPEC CPU is recorded here; expected an .rsf, a text or CSV report, \
                 the log of a run that was not only a build or --fake, or a folder with such files",
                path.display()
            );
        }
        Ok(results)
    }

    /// An unreadable file matters only if it may hold the run of this number, or a newer one.
    pub fn warn_of_unreadable_since(&self, number: Option<u64>, warnings: &mut Warnings) {
        for (_, error) in self.unreadable.iter().filter(|(own, _)| own.is_none() || *own >= number) {
            warnings.add("unreadable results", format_args!("{error:#}; the file is ignored"));
        }
    }

    fn add_folder(&mut self, folder: &Path, expid: Option<&OsStr>) -> Result<()> {
        let mut files = result_file::newest_first(folder)?;
        while let Some(newest) = files.first().cloned() {
            let mut together: Vec<_> =
                files.extract_if(.., |file| file.invocation == newest.invocation).collect();
            together.sort_by_key(|file| file.kind != Kind::Rsf);
            let mut parts = Vec::new();
            for file in together {
                let known = parts.len();
                match read_path(&file.path) {
                    Ok(found) if file.kind != Kind::Log && has_other_times(&parts, &found) => {
                        let reason = "another result of this number has other times for its workloads; name each by its path";
                        self.unreadable.push((file.number, anyhow!("{}: {reason}", file.path.display())));
                    }
                    Ok(found) => parts.extend(found),
                    Err(_) if !file.is_surely_specs() => {}
                    // Beside an `.rsf` no other file is needed.
                    Err(_)
                        if file.kind != Kind::Rsf
                            && parts
                                .first()
                                .and_then(source)
                                .is_some_and(|source| source.kind == SourceKind::Rsf) => {}
                    Err(error) => self.unreadable.push((file.number, error)),
                }
                // Any other text or CSV file may be an earlier output of ours.
                if file.kind != Kind::Report || parts.len() > known {
                    self.files.push(file.path);
                }
            }
            self.runs.extend(runs_of_invocation(parts, newest.number, expid));
        }
        Ok(())
    }
}

/// `path/result`, or `path` itself if it holds results, or else that of the one tree below.
fn result_folder(path: &Path, tree: &Tree) -> Result<PathBuf> {
    if path.join("result").is_dir() {
        return Ok(path.join("result"));
    }
    if result_file::newest_first(path)?.iter().any(ResultFile::is_surely_specs) {
        return Ok(path.to_owned());
    }
    let mut folders = tree.result_folders(std::iter::empty());
    if folders.len() > 1 {
        let below = folders.iter().map(|folder| folder.strip_prefix(&tree.root).unwrap_or(folder).display());
        bail!("{}: several folders of results lie below; name one: {}", path.display(), list(below));
    }
    Ok(folders.pop().unwrap_or_else(|| path.to_owned()))
}
