//! A profile's file, and the timing file that belongs to it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use shared::base::Warnings;
use shared::io::input::Input;

use super::timing;
use crate::model::TimingLog;

const PROFILE_ENDINGS: [&str; 4] = [".perf.txt", ".perf.data", ".script.txt", ".folded"];
const TIMING_ENDINGS: [&str; 2] = ["_db_bench.txt", ".time.txt"];

/// Where a timing file is, and how much it matters that it is usable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TimingFile {
    /// Beside the profile, if there is one.
    Beside,
    /// Beside the profile, as `DIR NAME` promises.
    Expected,
    Named(PathBuf),
}

pub struct Files<'a> {
    pub profile: PathBuf,
    pub timing: &'a TimingFile,
}

impl Files<'_> {
    /// The profile that `DIR NAME` means.
    pub fn profile_in(dir: &Path, name: &OsStr) -> PathBuf {
        [dir.as_os_str(), "/".as_ref(), name, PROFILE_ENDINGS[0].as_ref()].join(OsStr::new("")).into()
    }

    pub fn is_timing_file(path: &Path) -> bool {
        TIMING_ENDINGS.iter().any(|ending| path.as_os_str().as_bytes().ends_with(ending.as_bytes()))
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        [self.profile.clone()].into_iter().chain(self.timing_path())
    }

    fn timing_path(&self) -> Option<PathBuf> {
        if let TimingFile::Named(path) = self.timing {
            return Some(path.clone());
        }
        let profile = self.profile.as_os_str().as_bytes();
        let profile = profile.strip_suffix(b".xz").unwrap_or(profile);
        let stem = PROFILE_ENDINGS.iter().find_map(|ending| profile.strip_suffix(ending.as_bytes()))?;
        let paths = TIMING_ENDINGS
            .map(|ending| PathBuf::from(OsStr::from_bytes(&[stem, ending.as_bytes()].concat())));
        Some(paths.iter().find(|path| path.exists()).unwrap_or(&paths[0]).clone())
    }

    pub(super) fn read_timing(&self, warnings: &mut Warnings) -> Result<TimingLog> {
        let Some(path) =
            self.timing_path().filter(|path| *self.timing != TimingFile::Beside || path.exists())
        else {
            return Ok(TimingLog::default());
        };
        let is_named = matches!(self.timing, TimingFile::Named(_));
        match Input::open(&path).and_then(|input| timing::read(input, warnings)) {
            Ok(log) if is_named && log.is_empty() => {
                bail!("{}: holds no output of time or db_bench", path.display())
            }
            Err(error) if !is_named => {
                warnings.add("unusable timing files", format_args!("{error:#}; the summary has no timing"));
                Ok(TimingLog::default())
            }
            result => result,
        }
    }
}
