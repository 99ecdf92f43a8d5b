//! Listing folders and resolving paths.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

/// Returns the names in a folder, and none if there is no such folder.
pub fn entries(folder: &Path) -> Result<Vec<OsString>> {
    let names = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    match names {
        Err(error) if is_absence(error.kind()) => Ok(Vec::new()),
        names => names.with_context(|| folder.display().to_string()),
    }
}

pub fn is_absence(error: ErrorKind) -> bool {
    matches!(error, ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Joins `path` to `base`, and drops its `.` and `..` by the text alone, as Python's `abspath` does.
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
