//! Where things lie in a SPEC CPU installation.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use shared::scan;

use crate::catalog::{self, Workload};
use crate::run_name::RunName;

pub const COMMAND_FILE: &str = "speccmds.cmd";
pub const OUTCOME_FILE: &str = "speccmds.out";

pub struct Tree {
    /// Absolute, with symlinks left as they are.
    pub root: PathBuf,
    pub workloads: Vec<Workload>,
}

/// A run folder that holds a command file. Those of further copies hold none.
#[derive(Clone, Debug)]
pub struct RunFolder {
    pub name: RunName,
    pub expid: Option<OsString>,
    pub path: PathBuf,
}

impl Tree {
    pub fn open(dir: &Path) -> Result<Self> {
        let root = dir.read_dir().and_then(|_| std::path::absolute(dir));
        let root = resolved(Path::new("/"), &root.with_context(|| dir.display().to_string())?);
        let mut workloads = Vec::new();
        for home in catalog::HOMES {
            let folders = entries(&root.join("benchspec").join(home))?;
            let names = folders.into_iter().filter_map(|name| name.into_string().ok());
            workloads.extend(catalog::on_disk(home, names.collect()));
        }
        if workloads.is_empty() {
            bail!(
                "{}: not a SPEC CPU tree: no workloads in benchspec/CPU or benchspec/CPU2006",
                dir.display()
            );
        }
        Ok(Self { root, workloads })
    }

    /// The run of this very name, found without listing any folder.
    pub fn run(&self, workload: &Workload, name: RunName, expid: Option<&OsStr>) -> Option<RunFolder> {
        let mut path = resolved(&self.runs_of(workload), Path::new(expid.unwrap_or_default()));
        path.push(name.folder());
        // A file that cannot be examined is kept, so that reading it reports why.
        let is_absent = path.join(COMMAND_FILE).metadata().is_err_and(|error| is_absence(error.kind()));
        (!is_absent).then(|| RunFolder { name, expid: expid.map(OsStr::to_owned), path })
    }

    /// All the runs of a workload, those in `expid` subfolders too.
    pub fn runs(&self, workload: &Workload) -> Result<Vec<RunFolder>> {
        let folder = self.runs_of(workload);
        let named = |entry: &OsStr, expid| self.run(workload, RunName::parse(entry.as_bytes())?, expid);
        let mut runs = Vec::new();
        let top = entries(&folder)?;
        for entry in &top {
            if entry.as_bytes().starts_with(b"run_base_") || entry.as_bytes().starts_with(b"run_peak_") {
                runs.extend(named(entry, None));
            } else {
                runs.extend(
                    entries(&folder.join(entry))?.iter().filter_map(|inner| named(inner, Some(entry))),
                );
            }
        }
        runs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(runs)
    }

    /// The result logs, newest first.
    pub fn result_logs(&self, expid: Option<&OsStr>) -> Result<Vec<PathBuf>> {
        let mut folder = self.root.join("result");
        folder.extend(expid);
        let numbered = |entry: OsString| {
            let name = entry.as_bytes().strip_suffix(b".xz").unwrap_or(entry.as_bytes());
            let (_, number) = name.strip_prefix(b"CPU")?.strip_suffix(b".log")?.rsplit_once_str(".")?;
            Some((scan::integer(number)?, folder.join(&entry)))
        };
        let mut logs: Vec<_> = entries(&folder)?.into_iter().filter_map(numbered).collect();
        logs.sort();
        Ok(logs.into_iter().rev().map(|(_, path)| path).collect())
    }

    fn runs_of(&self, workload: &Workload) -> PathBuf {
        self.root.join(format!("benchspec/{}/{}/run", workload.home, workload.name))
    }
}

/// The names in a folder; none if there is no such folder.
fn entries(folder: &Path) -> Result<Vec<OsString>> {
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
