//! The names of result files.
//!
//! `CPU2017.015.fpspeed.refspeed.rsf`, `CINT2006.001.ref.rsf`, `CPU2006.002.log`

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shared::base::scan::integer;

use super::paths::entries;

/// In order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Rsf,
    Log,
}

#[derive(Clone, Debug)]
pub struct ResultFile {
    pub path: PathBuf,
    pub kind: Kind,
    /// runcpu counts its invocations. A file that was renamed may have no number.
    pub number: Option<u64>,
    /// What the files of one invocation share: `CPU2006.001`, or the name without its extension.
    pub invocation: String,
}

impl ResultFile {
    /// `None` unless the name ends in `.rsf` or `.log`, with or without `.xz`.
    pub fn named(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let (stem, kind) = match name.strip_suffix(".xz").unwrap_or(&name).rsplit_once('.')? {
            (stem, "rsf") => (stem, Kind::Rsf),
            (stem, "log") => (stem, Kind::Log),
            _ => return None,
        };
        let stem = stem.replace("CINT", "CPU").replace("CFP", "CPU");
        let mut parts = stem.split('.');
        let edition = parts.next().filter(|edition| edition.contains("CPU"));
        let (number, invocation) = match edition.zip(parts.find_map(|part| integer(part.as_bytes()))) {
            Some((edition, number)) => (Some(number), format!("{edition}.{number}")),
            None => (None, stem),
        };
        Some(Self { path: path.to_owned(), kind, number, invocation })
    }

    /// A log without runcpu's number in its name may be any program's.
    pub fn is_surely_specs(&self) -> bool {
        self.kind == Kind::Rsf || self.number.is_some()
    }
}

/// By number, which survives copying; then those without one, by age.
pub fn newest_first(folder: &Path) -> Result<Vec<ResultFile>> {
    let names = entries(folder)?.into_iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = names.filter_map(|name| ResultFile::named(&folder.join(name))).collect();
    files.sort_by_cached_key(|file| {
        let modified = file.number.is_none().then(|| file.path.metadata().ok()?.modified().ok());
        (Reverse((file.number, modified)), file.path.clone())
    });
    Ok(files)
}
