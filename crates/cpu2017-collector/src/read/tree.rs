//! Where things lie in a SPEC CPU installation, or in what was kept of one.
//!
//! `benchspec/CPU/505.mcf_r/run/run_base_test_gcc-m64.0000/speccmds.cmd`

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use shared::base::Warnings;

use super::paths::{entries, is_absence, resolved};
use super::run_folder::{self, COMMAND_FILE, RunFolder};
use crate::model::catalog::{self, Workload};
use crate::model::run_name::RunName;

pub struct Tree {
    /// Absolute, with symlinks left as they are.
    pub root: PathBuf,
    /// Empty if there is no workload's folder.
    pub workloads: Vec<Workload>,
    parents: Vec<Parent>,
}

/// A folder of workloads' folders, such as `benchspec/CPU`.
struct Parent {
    path: Rc<Path>,
    names: Vec<String>,
}

impl Tree {
    pub fn open(dir: &Path, warnings: &mut Warnings) -> Result<Self> {
        let root = dir.read_dir().and_then(|_| std::path::absolute(dir));
        let root = resolved(Path::new("/"), &root.with_context(|| dir.display().to_string())?);
        let mut parents = Vec::new();
        find_parents(&root, &mut parents, warnings)?;
        if parents.is_empty() {
            parents.extend(enclosing_parent(&root));
        }
        let workloads =
            catalog::editions_of(parents.iter().flat_map(|parent| &parent.names).map(String::as_str));
        Ok(Self { root, workloads, parents })
    }

    /// The runs of this very name, found without listing any folder.
    pub fn runs_named(&self, workload: &Workload, name: &RunName, expid: Option<&OsStr>) -> Vec<RunFolder> {
        let in_parent = |parent| {
            let mut folders = folders_of_runs(parent, workload).into_iter();
            folders.find_map(|folder| self.run(parent, &folder, name.clone(), expid))
        };
        self.parents_of(workload).filter_map(in_parent).collect()
    }

    /// All the runs of a workload, those in `expid` subfolders too.
    pub fn runs(&self, workload: &Workload) -> Result<Vec<RunFolder>> {
        let mut runs = Vec::new();
        for parent in self.parents_of(workload) {
            let named = |folder: &Path, entry: &OsStr, expid: Option<&OsStr>| {
                self.run(parent, folder, RunName::parse(entry.as_bytes())?, expid)
            };
            let known = runs.len();
            let [run_level, top] = folders_of_runs(parent, workload);
            for entry in entries(&run_level)? {
                if entry.as_bytes().starts_with(b"run_base_") || entry.as_bytes().starts_with(b"run_peak_") {
                    runs.extend(named(&run_level, &entry, None));
                } else {
                    let inner = entries(&run_level.join(&entry))?;
                    runs.extend(inner.iter().filter_map(|name| named(&run_level, name, Some(&entry))));
                }
            }
            runs.extend(entries(&top)?.iter().filter_map(|entry| named(&top, entry, None)));
            // Beside real run folders, a command file in the workload's own folder is a stray copy.
            if runs.len() == known
                && top.starts_with(&self.root)
                && let Some(name) = run_folder::recorded_name(&top)
            {
                runs.push(RunFolder { name, expid: None, path: top, parent: parent.path.clone() });
            }
        }
        runs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(runs)
    }

    /// A folder that cannot be read counts, since it may hold runs.
    pub fn has_runs(&self) -> bool {
        self.workloads.iter().any(|workload| !self.runs(workload).is_ok_and(|runs| runs.is_empty()))
    }

    /// The `result` folders of the installations that hold `runs` or, without any run, of all.
    pub fn result_folders<'a>(&self, runs: impl Iterator<Item = &'a RunFolder>) -> Vec<PathBuf> {
        let mut parents: Vec<&Rc<Path>> = runs.map(|run| &run.parent).collect();
        if parents.is_empty() {
            parents.extend(self.parents.iter().map(|parent| &parent.path));
        }
        parents.dedup();
        let mut folders: Vec<_> =
            parents.into_iter().filter_map(|parent| self.result_folder(parent)).collect();
        folders.sort();
        folders.dedup();
        folders
    }

    /// Returns the `result` beside `benchspec`, or else the nearest one within the root.
    fn result_folder(&self, parent: &Path) -> Option<PathBuf> {
        let installation = parent.ancestors().take(2).find(|folder| folder.ends_with("benchspec"));
        let within_root = parent.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let tops = installation.and_then(Path::parent).into_iter().chain(within_root);
        tops.map(|top| top.join("result")).find(|folder| folder.is_dir())
    }

    fn parents_of(&self, workload: &Workload) -> impl Iterator<Item = &Parent> {
        self.parents.iter().filter(|parent| parent.names.contains(&workload.name))
    }

    fn run(&self, parent: &Parent, folder: &Path, name: RunName, expid: Option<&OsStr>) -> Option<RunFolder> {
        let mut path = resolved(folder, Path::new(expid.unwrap_or_default()));
        path.push(name.folder());
        // A file that cannot be examined is kept, so that reading it reports why.
        let is_absent = path.join(COMMAND_FILE).metadata().is_err_and(|error| is_absence(error.kind()));
        (!is_absent && path.starts_with(&self.root)).then(|| RunFolder {
            name,
            expid: expid.map(OsStr::to_owned),
            path,
            parent: parent.path.clone(),
        })
    }
}

/// runcpu puts run folders in `run/`. People who copy them often drop that level.
fn folders_of_runs(parent: &Parent, workload: &Workload) -> [PathBuf; 2] {
    let top = parent.path.join(&workload.name);
    [top.join("run"), top]
}

/// Searches `folder` and all below it, but no further than an installation's `benchspec`.
fn find_parents(folder: &Path, parents: &mut Vec<Parent>, warnings: &mut Warnings) -> Result<()> {
    let known = parents.len();
    for standard in ["benchspec/CPU", "benchspec/CPU2006"].map(|parent| folder.join(parent)) {
        parents.extend(Parent::new(&standard, entries(&standard)?));
    }
    if parents.len() > known {
        return Ok(());
    }
    let mut names = entries(folder)?;
    names.sort();
    parents.extend(Parent::new(folder, names.clone()));
    for name in names {
        let (text, below) = (name.to_string_lossy(), folder.join(&name));
        // A symlink may lead in a circle.
        let is_searched = !text.starts_with('.')
            && !catalog::is_workload(&text)
            && below.symlink_metadata().is_ok_and(|entry| entry.is_dir());
        if is_searched && let Err(error) = find_parents(&below, parents, warnings) {
            warnings.add("unreadable folders", format_args!("{error:#}"));
        }
    }
    Ok(())
}

/// The root may be a workload's folder, or lie in one, as a run folder does.
fn enclosing_parent(root: &Path) -> Option<Parent> {
    root.ancestors().find_map(|folder| Parent::new(folder.parent()?, vec![folder.file_name()?.to_owned()]))
}

impl Parent {
    /// `None` if none of the `entries` is a workload.
    fn new(path: &Path, entries: Vec<OsString>) -> Option<Self> {
        let names: Vec<String> = entries.into_iter().filter_map(|name| name.into_string().ok()).collect();
        names.iter().any(|name| catalog::is_workload(name)).then(|| Self { path: path.into(), names })
    }
}
