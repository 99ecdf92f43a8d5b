//! Writing a result so that a failure or a kill leaves the earlier one whole.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rustix::fs::{AtFlags, CWD, linkat};
use tempfile::TempPath;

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
            Target::File(path) => nameless_beside(&path).and_then(|_| check_replaceable(&path)),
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

    pub fn is_stdout(&self) -> bool {
        matches!(self.target(), Target::Stdout)
    }

    /// The width that tables must fit, if the output is a terminal.
    pub fn terminal_width(&self) -> Option<u16> {
        let stdout = io::stdout();
        if !(self.is_stdout() && stdout.is_terminal()) {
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
                let written = self.write_beside(&path, write)?;
                return written.persist(path).map_err(|failed| failed.error).with_context(|| self.name());
            }
        };
        self.write_to(&stream.with_context(|| self.name())?, write)
    }

    /// Writes an unfinished result to `FILE.partial` or, if that is taken, to `FILE.partial.2` and so on.
    /// It is not compressed, and is no more readable than `FILE`. Returns its name.
    pub fn write_partial(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<PathBuf> {
        let file = self.replaced_file().context("the output is no file")?;
        let partial = |ending: &str| file.with_added_extension(ending);
        let unfinished = Self { path: Some(partial("partial")), strict: false };
        let mut written = unfinished.write_beside(&file, write)?;
        let mut path = partial("partial");
        for number in 2.. {
            match written.persist_noclobber(&path) {
                Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => written = failed.path,
                Err(failed) => return Err(failed.error).with_context(|| unfinished.name()),
                Ok(()) => break,
            }
            path = partial(&format!("partial.{number}"));
        }
        Ok(path)
    }

    /// The file that the result will replace, with symlinks followed. A stream has none.
    pub fn replaced_file(&self) -> Option<PathBuf> {
        match self.target() {
            Target::File(path) => Some(path),
            Target::Stdout | Target::Stream(_) => None,
        }
    }

    /// The file has no name until it is whole, so a signal leaves nothing behind.
    fn write_beside(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<TempPath> {
        let file = nameless_beside(path).with_context(|| self.name())?;
        self.write_to(&file, write)?;
        name_beside(path, file).with_context(|| self.name())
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
        .make_in(folder(path), |link| fs::hard_link(path, link));
    if fails_with(link.map(drop), io::ErrorKind::CrossesDevices) {
        bail!("it is a mount point, which cannot be replaced; mount its folder, or use > FILE");
    }
    Ok(())
}

fn nameless_beside(path: &Path) -> Result<File> {
    // Opening for writing keeps a write-protected file protected; a rename would not ask.
    match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
        _ => {}
    }
    let file = tempfile::tempfile_in(folder(path)).map_err(|error| io::Error::from(error.kind()));
    file.context("cannot create a file in its folder")
}

/// Gives `file` a passing name in `path`'s folder, with the owner and permissions that `path` has or would get.
fn name_beside(path: &Path, mut file: File) -> io::Result<TempPath> {
    let earlier = fs::metadata(path).ok();
    let mode = if earlier.is_some() { 0o600 } else { 0o666 };
    let finish = |file: &File| {
        if let Some(earlier) = &earlier {
            // Only root may give a file away, but any member of a group may keep the group.
            let _ = fchown(file, None, Some(earlier.gid()));
            let _ = fchown(file, Some(earlier.uid()), None);
            file.set_permissions(earlier.permissions())?;
        }
        file.sync_all()
    };
    finish(&file)?;
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX);
    let own = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |name: &Path| Ok(linkat(CWD, &own, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
    if let Ok(linked) = builder.make_in(folder(path), link) {
        return Ok(linked.into_temp_path());
    }
    // Some file systems, such as NFS, cannot name a file afterwards.
    let mut copy = builder.permissions(Permissions::from_mode(mode)).tempfile_in(folder(path))?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    finish(copy.as_file()).map(|()| copy.into_temp_path())
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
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
