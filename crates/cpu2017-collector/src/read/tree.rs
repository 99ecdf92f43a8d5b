//! Where things lie in a SPEC CPU installation, or in what was kept of one.
//!
//! `benchspec/CPU/505.mcf_r/run/run_base_test_gcc-m64.0000/speccmds.cmd`

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use shared::base::Warnings;

use super::run_folder::{COMMAND_FILE, RunFolder};
use crate::model::catalog::{self, Workload};
use crate::model::run_name::RunName;

pub struct Tree {
    /// Absolute, with symlinks left as they are.
    pub root: PathBuf,
    /// Empty if there is no workload's folder.
    pub workloads: Vec<Workload>,
    homes: Vec<Home>,
}

/// A folder of workloads' folders, such as `benchspec/CPU`.
struct Home {
    path: Rc<Path>,
    names: Vec<String>,
}

impl Tree {
    pub fn open(dir: &Path, warnings: &mut Warnings) -> Result<Self> {
        let root = dir.read_dir().and_then(|_| std::path::absolute(dir));
        let root = resolved(Path::new("/"), &root.with_context(|| dir.display().to_string())?);
        let mut homes = Vec::new();
        find_homes(&root, &mut homes, warnings)?;
        if homes.is_empty() {
            homes.extend(enclosing_home(&root));
        }
        let workloads = catalog::editions_of(homes.iter().flat_map(|home| &home.names).map(String::as_str));
        Ok(Self { root, workloads, homes })
    }

    /// The runs of this very name, found without listing any folder.
    pub fn runs_named(&self, workload: &Workload, name: &RunName, expid: Option<&OsStr>) -> Vec<RunFolder> {
        let in_home = |home| {
            let mut folders = folders_of_runs(home, workload).into_iter();
            folders.find_map(|folder| self.run(home, &folder, name.clone(), expid))
        };
        self.homes_of(workload).filter_map(in_home).collect()
    }

    /// All the runs of a workload, those in `expid` subfolders too.
    pub fn runs(&self, workload: &Workload) -> Result<Vec<RunFolder>> {
        let mut runs = Vec::new();
        for home in self.homes_of(workload) {
            let named = |folder: &Path, entry: &OsStr, expid: Option<&OsStr>| {
                self.run(home, folder, RunName::parse(entry.as_bytes())?, expid)
            };
            let [run_level, top] = folders_of_runs(home, workload);
            for entry in entries(&run_level)? {
                if entry.as_bytes().starts_with(b"run_base_") || entry.as_bytes().starts_with(b"run_peak_") {
                    runs.extend(named(&run_level, &entry, None));
                } else {
                    let inner = entries(&run_level.join(&entry))?;
                    runs.extend(inner.iter().filter_map(|name| named(&run_level, name, Some(&entry))));
                }
            }
            runs.extend(entries(&top)?.iter().filter_map(|entry| named(&top, entry, None)));
        }
        runs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(runs)
    }

    /// A folder that cannot be read may hold some.
    pub fn has_runs(&self) -> bool {
        self.workloads.iter().any(|workload| !self.runs(workload).is_ok_and(|runs| runs.is_empty()))
    }

    /// The `result` folders of the installations that hold `runs` or, without any run, of all.
    pub fn result_folders<'a>(&self, runs: impl Iterator<Item = &'a RunFolder>) -> Vec<PathBuf> {
        let mut homes: Vec<&Rc<Path>> = runs.map(|run| &run.home).collect();
        if homes.is_empty() {
            homes.extend(self.homes.iter().map(|home| &home.path));
        }
        homes.dedup();
        let mut folders: Vec<_> = homes.into_iter().filter_map(|home| self.result_folder(home)).collect();
        folders.sort();
        folders.dedup();
        folders
    }

    /// Beside `benchspec`, or else the nearest one within the root.
    fn result_folder(&self, home: &Path) -> Option<PathBuf> {
        let installation = home.ancestors().take(2).find(|folder| folder.ends_with("benchspec"));
        let within_root = home.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let tops = installation.and_then(Path::parent).into_iter().chain(within_root);
        tops.map(|top| top.join("result")).find(|folder| folder.is_dir())
    }

    fn homes_of(&self, workload: &Workload) -> impl Iterator<Item = &Home> {
        self.homes.iter().filter(|home| home.names.contains(&workload.name))
    }

    fn run(&self, home: &Home, folder: &Path, name: RunName, expid: Option<&OsStr>) -> Option<RunFolder> {
        let mut path = resolved(folder, Path::new(expid.unwrap_or_default()));
        path.push(name.folder());
        // A file that cannot be examined is kept, so that reading it reports why.
        let is_absent = path.join(COMMAND_FILE).metadata().is_err_and(|error| is_absence(error.kind()));
        (!is_absent && path.starts_with(&self.root)).then(|| RunFolder {
            name,
            expid: expid.map(OsStr::to_owned),
            path,
            home: home.path.clone(),
        })
    }
}

/// runcpu puts run folders in `run/`. People who copy them often drop that level.
fn folders_of_runs(home: &Home, workload: &Workload) -> [PathBuf; 2] {
    let top = home.path.join(&workload.name);
    [top.join("run"), top]
}

/// Searches `folder` and all below it, but no further than an installation's `benchspec`.
fn find_homes(folder: &Path, homes: &mut Vec<Home>, warnings: &mut Warnings) -> Result<()> {
    let known = homes.len();
    for standard in ["benchspec/CPU", "benchspec/CPU2006"].map(|home| folder.join(home)) {
        homes.extend(Home::new(&standard, entries(&standard)?));
    }
    if homes.len() > known {
        return Ok(());
    }
    let mut names = entries(folder)?;
    names.sort();
    homes.extend(Home::new(folder, names.clone()));
    for name in names {
        let (text, below) = (name.to_string_lossy(), folder.join(&name));
        // A symlink may lead in a circle.
        let is_searched = !text.starts_with('.')
            && !catalog::is_workload(&text)
            && below.symlink_metadata().is_ok_and(|entry| entry.is_dir());
        if is_searched && let Err(error) = find_homes(&below, homes, warnings) {
            warnings.add("unreadable folders", format_args!("{error:#}"));
        }
    }
    Ok(())
}

/// For a root that is a workload's folder, or lies in one, as a run folder does.
fn enclosing_home(root: &Path) -> Option<Home> {
    root.ancestors().find_map(|folder| Home::new(folder.parent()?, vec![folder.file_name()?.to_owned()]))
}

impl Home {
    /// `None` if none of the `entries` is a workload.
    fn new(path: &Path, entries: Vec<OsString>) -> Option<Self> {
        let names: Vec<String> = entries.into_iter().filter_map(|name| name.into_string().ok()).collect();
        names.iter().any(|name| catalog::is_workload(name)).then(|| Self { path: path.into(), names })
    }
}

/// The names in a folder; none if there is no such folder.
pub fn entries(folder: &Path) -> Result<Vec<OsString>> {
    let names = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    match names {
        Err(error) if is_absence(error.kind()) => Ok(Vec::new()),
        names => names.with_context(|| folder.display().to_string()),
    }
}

fn is_absence(error: ErrorKind) -> bool {
    matches!(error, ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// `path` as seen from `base`, with its `.` and `..` dropped by the text alone, as Python's `abspath` does.
pub fn resolved(base: &Path, path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(base.as_os_str().len() + 1 + path.as_os_str().len());
    normal.push(base);
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            _ => normal.push(part),
        }
    }
    normal
}
