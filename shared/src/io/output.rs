//! Writing a result so that a failure or a kill leaves the earlier one whole.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use crate::base::Warnings;

/// As in Linux; a longer chain is a loop.
const MAX_SYMLINKS: usize = 40;
const TEMPORARY_PREFIX: &str = ".benchpost-";
const BUFFER_BYTES: usize = 64 << 10;

/// Where the result goes, and whether a warning stops it.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Output {
    /// Write to FILE instead of standard output; a name ending in .xz is compressed
    #[arg(id = "output", short = 'o', long = "output", value_name = "FILE")]
    pub path: Option<PathBuf>,

    /// Fail on any warning
    #[arg(long)]
    pub strict: bool,
}

enum Target {
    Stdout,
    /// A device, a FIFO or an inherited descriptor, which cannot be replaced.
    Stream(PathBuf),
    /// A regular file, present or not, with symlinks followed.
    File(PathBuf),
}

impl Output {
    /// Fails if writing would overwrite one of `inputs`, under whatever name.
    pub fn refuse_inputs(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let identity = |path: &Path, standard: &str| {
            let path = if path == Path::new("-") { Path::new(standard) } else { path };
            let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
            Some((file.dev(), file.ino()))
        };
        let Some(output) = identity(self.path.as_deref().unwrap_or("-".as_ref()), "/dev/stdout") else {
            return Ok(());
        };
        for input in inputs {
            if identity(input.as_ref(), "/dev/stdin") == Some(output) {
                bail!("{}: the output would overwrite an input; choose another name", self.name());
            }
        }
        Ok(())
    }

    /// Fails now if [`Output::write`] could not start or finish, before long work is spent.
    pub fn check_writable(&self) -> Result<()> {
        match self.target() {
            Target::Stdout => Ok(()),
            // Opening a FIFO would wait for its reader, and closing it would send that reader away.
            Target::Stream(path) if fs::metadata(&path).is_ok_and(|file| file.file_type().is_fifo()) => {
                Ok(())
            }
            Target::Stream(path) => OpenOptions::new().append(true).open(path).map(drop).map_err(Into::into),
            Target::File(path) => temporary_beside(&path).and_then(|_| check_replaceable(&path)),
        }
        .with_context(|| self.name())
    }

    /// Fails if there are warnings and `--strict` was given.
    pub fn check_strict(&self, warnings: &Warnings) -> Result<()> {
        if self.strict && !warnings.is_empty() {
            bail!("there were warnings, and --strict makes them a failure");
        }
        Ok(())
    }

    /// The width that tables must fit, if the output is a terminal.
    pub fn terminal_width(&self) -> Option<u16> {
        let stdout = io::stdout();
        if !(matches!(self.target(), Target::Stdout) && stdout.is_terminal()) {
            return None;
        }
        terminal_size::terminal_size_of(stdout).map(|(width, _)| width.0)
    }

    /// Writes the result. A file is replaced only once `write` has succeeded;
    /// a reader that closes the pipe is no error.
    pub fn write(&self, warnings: &Warnings, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.check_strict(warnings)?;
        let stream = match self.target() {
            // A duplicate of the descriptor avoids the standard library's flush at every line.
            Target::Stdout => io::stdout().as_fd().try_clone_to_owned().map(File::from),
            Target::Stream(path) => OpenOptions::new().append(true).open(path),
            Target::File(path) => {
                let temporary = temporary_beside(&path).with_context(|| self.name())?;
                self.write_to(temporary.as_file(), write)?;
                let synced = temporary.as_file().sync_all();
                let replaced = synced.and_then(|()| temporary.persist(path).map_err(|e| e.error));
                return replaced.map(drop).with_context(|| self.name());
            }
        };
        self.write_to(&stream.with_context(|| self.name())?, write)
    }

    /// The file that the result will replace, with symlinks followed. A stream has none.
    pub fn replaced_file(&self) -> Option<PathBuf> {
        match self.target() {
            Target::File(path) => Some(path),
            Target::Stdout | Target::Stream(_) => None,
        }
    }

    fn write_to(&self, file: &File, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, Watched { file, failure: None });
        let result = match &self.path {
            Some(path) if path.to_string_lossy().ends_with(".xz") => crate::io::xz::compress(&mut out, write),
            _ => write(&mut out),
        };
        let result = result.and(out.flush().map_err(Into::into));
        match out.into_parts().0.failure {
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            Some(error) => Err(error).with_context(|| self.name()),
            None => result,
        }
    }

    fn name(&self) -> String {
        match &self.path {
            Some(path) if path != Path::new("-") => path.display().to_string(),
            _ => "standard output".to_owned(),
        }
    }

    fn target(&self) -> Target {
        let Some(mut path) = self.path.clone().filter(|path| path != Path::new("-")) else {
            return Target::Stdout;
        };
        for _ in 0..MAX_SYMLINKS {
            if path == Path::new("/dev/stdout") {
                return Target::Stdout;
            }
            let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc");
            if is_descriptor || fs::metadata(&path).is_ok_and(|file| !file.is_file()) {
                break;
            }
            match fs::read_link(&path) {
                Ok(link) => path = path.with_file_name(link),
                Err(_) => return Target::File(path),
            }
        }
        Target::Stream(path)
    }
}

/// Asks the kernel what a rename onto `path` would, with two calls that leave the file as it is.
fn check_replaceable(path: &Path) -> Result<()> {
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        bail!("a name that ends in / is a folder's");
    }
    if !path.is_file() {
        return Ok(());
    }
    let fails_with = |result: io::Result<()>, kind| result.is_err_and(|error| error.kind() == kind);
    // rmdir checks the right to remove a name before it sees that this is no folder.
    if fails_with(fs::remove_dir(path), io::ErrorKind::PermissionDenied) {
        bail!("it cannot be replaced, as another user's file in /tmp cannot; choose another name");
    }
    let link = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(path.parent().unwrap_or(path), |link| fs::hard_link(path, link));
    if fails_with(link.map(drop), io::ErrorKind::CrossesDevices) {
        bail!("it is a mount point, which cannot be replaced; mount its folder, or use > FILE");
    }
    Ok(())
}

/// A new file in `path`'s folder, with the owner and permissions that `path` has or would get.
fn temporary_beside(path: &Path) -> Result<NamedTempFile> {
    // Opening for writing keeps a write-protected file protected; a rename would not ask.
    let earlier = match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        file => Some(file?.metadata()?),
    };
    let temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .permissions(Permissions::from_mode(if earlier.is_some() { 0o600 } else { 0o666 }))
        .tempfile_in(path.parent().unwrap_or(path))
        .map_err(|error| io::Error::from(error.kind()))
        .context("cannot create a file in its folder")?;
    if let Some(earlier) = earlier {
        // Only root may give a file away, but any member of a group may keep the group.
        let _ = fchown(&temporary, None, Some(earlier.gid()));
        let _ = fchown(&temporary, Some(earlier.uid()), None);
        temporary.as_file().set_permissions(earlier.permissions())?;
    }
    Ok(temporary)
}

/// Remembers a write error, which csv, serde_json and xz would each wrap in their own.
struct Watched<'a> {
    file: &'a File,
    failure: Option<io::Error>,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write_all(bytes).map(|()| bytes.len()).map_err(|error| {
            let kind = error.kind();
            self.failure = Some(error);
            kind.into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
