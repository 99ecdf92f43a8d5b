//! `--save DIR`: each run's samples as the text of `perf script`, with its timing file beside it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use shared::experiment::Params;
use shared::runner::{Plan, Run, Side};

const BUFFER_BYTES: usize = 64 << 10;

/// One run's profile. It is open only while it is written to, since a sweep has more runs than may be open.
pub struct SavedProfile {
    path: PathBuf,
    buffer: Vec<u8>,
}

/// Makes the folders. The runs of an earlier measurement would pass for repeats, so none may be there.
pub fn prepare(root: &Path, plan: &Plan) -> Result<()> {
    for configuration in &plan.configurations {
        let folder = folder(root, &configuration.params);
        let context = || format!("--save {}", folder.display());
        fs::create_dir_all(&folder).with_context(context)?;
        tempfile::tempfile_in(&folder).with_context(context)?;
        let is_saved =
            |name: &str| (name.starts_with("new-") || name.starts_with("old-")) && name.ends_with(".txt");
        if fs::read_dir(&folder)?.flatten().any(|entry| is_saved(&entry.file_name().to_string_lossy())) {
            bail!(
                "{} holds the runs of an earlier measurement; remove them, or choose another folder",
                context()
            );
        }
    }
    Ok(())
}

/// A folder for each parameter, such as `size=10`.
fn folder(root: &Path, params: &Params) -> PathBuf {
    let name =
        |(name, value): (&str, &str)| format!("{name}={}", value.replace('%', "%25").replace('/', "%2F"));
    params.iter().map(name).fold(root.to_owned(), |folder, name| folder.join(name))
}

impl SavedProfile {
    /// Writes the timing file, which is the run's data.
    pub fn new(root: &Path, plan: &Plan, run: &Run<String>) -> Result<Self> {
        let side = if run.side == Side::New { "new" } else { "old" };
        let folder = folder(root, &plan.configurations[run.configuration].params);
        let [timing, path] =
            ["time", "script"].map(|kind| folder.join(format!("{side}-{}.{kind}.txt", run.round)));
        append(&timing, run.data.as_bytes())?;
        Ok(Self { path, buffer: Vec::new() })
    }

    pub fn line(&mut self, text: &[u8]) -> Result<()> {
        self.buffer.extend_from_slice(text);
        self.buffer.push(b'\n');
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        append(&self.path, &std::mem::take(&mut self.buffer))
    }
}

fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).with_context(|| path.display().to_string())
}
