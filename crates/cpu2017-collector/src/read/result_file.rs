//! The names of result files.
//!
//! `CPU2017.015.fpspeed.refspeed.rsf`, `CINT2006.001.ref.txt`, `CPU2006.002.log`

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shared::base::scan::integer;

use super::paths::entries;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Rsf,
    Log,
    /// Only its content tells whether it is one.
    Report,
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
    /// `None` unless the name ends in `.rsf`, `.log`, `.txt` or `.csv`, with or without `.xz`.
    pub fn named(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy();
        let (stem, kind) = match name.strip_suffix(".xz").unwrap_or(&name).rsplit_once('.')? {
            (stem, "rsf") => (stem, Kind::Rsf),
            (stem, "log") => (stem, Kind::Log),
            (stem, "txt" | "csv") => (stem, Kind::Report),
            _ => return None,
        };
        let stem = stem.replace("CINT", "CPU").replace("CFP", "CPU");
        let mut parts = stem.split('.');
        let edition = parts.next().filter(|edition| edition.contains("CPU"));
        let (number, invocation) = match edition.zip(parts.find_map(|part| integer(part.as_bytes()))) {
            Some((edition, number)) => (Some(number), format!("{edition}.{number:03}")),
            None => (None, stem),
        };
        Some(Self { path: path.to_owned(), kind, number, invocation })
    }

    /// A log or report without runcpu's number in its name may be any program's.
    pub fn is_surely_specs(&self) -> bool {
        self.kind == Kind::Rsf || self.number.is_some()
    }
}

/// A report names no label, so its own name stands in: `box_gcc`, or `CPU2017.015` for all of one invocation.
pub fn label_of_report(path: &Path) -> OsString {
    match ResultFile::named(path) {
        Some(file) if file.number.is_some() && file.invocation.starts_with("CPU20") => file.invocation.into(),
        Some(_) => without_extension(path).file_name().unwrap_or_default().to_owned(),
        None => path.file_name().unwrap_or_default().to_owned(),
    }
}

/// Returns the `.rsf` that a report was made from, if it lies beside it.
pub fn rsf_beside(report: &Path) -> Option<PathBuf> {
    let stem = without_extension(report);
    [".rsf", ".rsf.xz"]
        .map(|ending| PathBuf::from(OsString::from_iter([stem.as_os_str(), ending.as_ref()])))
        .into_iter()
        .find(|rsf| rsf.is_file())
}

fn without_extension(path: &Path) -> PathBuf {
    let stem = path.with_extension("");
    if path.extension().is_some_and(|extension| extension == "xz") { stem.with_extension("") } else { stem }
}

/// Sorts them by number, which survives copying; then those without one, by age.
pub fn newest_first(folder: &Path) -> Result<Vec<ResultFile>> {
    let names = entries(folder)?.into_iter().filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    let mut files: Vec<_> = names.filter_map(|name| ResultFile::named(&folder.join(name))).collect();
    files.sort_by_cached_key(|file| {
        let modified = file.number.is_none().then(|| file.path.metadata().ok()?.modified().ok());
        (Reverse((file.number, modified)), file.path.clone())
    });
    Ok(files)
}
