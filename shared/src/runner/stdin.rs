//! The same standard input for every run.
//!
//! A file is opened anew. What a pipe gives is kept in a temporary file. As long as the pipe is open, which
//! in CI may be for ever, each run gets a pipe of its own that is fed from that file as the run reads it.

use std::fs::File;
use std::io::{self, IsTerminal, PipeWriter, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileExt, FileTypeExt};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionbio, ioctl_fionread};

const MAX_BYTES: u64 = 1 << 30;
/// So much of a pipe is read before the first run, as long as it keeps coming.
const AHEAD_BYTES: u64 = 16 << 20;
const AHEAD_PAUSE: Duration = Duration::from_millis(5);
const CHUNK_BYTES: usize = 64 << 10;

pub enum Stdin {
    /// That of a single run, or a device such as `/dev/null`.
    Inherited,
    Empty,
    /// With the position at which we got it.
    File(File, u64),
    Pipe(Kept),
}

pub struct Kept {
    source: File,
    is_open: bool,
    bytes: File,
    length: u64,
}

/// One run's standard input.
pub struct Feed {
    /// `None` for our own.
    pub reader: Option<OwnedFd>,
    writer: Option<PipeWriter>,
    written: u64,
    /// How many bytes an open pipe had given when the run began.
    ready: Option<u64>,
}

impl Stdin {
    pub fn for_several_runs() -> Result<Self> {
        let mut source = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let kind = source.metadata()?.file_type();
        if source.is_terminal() {
            return Ok(Self::Empty);
        } else if kind.is_char_device() || kind.is_dir() {
            return Ok(Self::Inherited);
        } else if let Ok(start) = source.stream_position()
            && reopen(&source, start).is_ok()
        {
            return Ok(Self::File(source, start));
        }
        let bytes = tempfile::tempfile().context("cannot create a file in $TMPDIR, for standard input")?;
        let mut kept = Kept { source, is_open: true, bytes, length: 0 };
        while kept.length < AHEAD_BYTES && kept.take_in(AHEAD_PAUSE)? {}
        Ok(Self::Pipe(kept))
    }

    pub fn feed(&self) -> Result<Feed> {
        let plain =
            |file: Option<File>| Feed { reader: file.map(Into::into), writer: None, written: 0, ready: None };
        Ok(match self {
            Self::Inherited => plain(None),
            Self::Empty => plain(Some(File::open("/dev/null")?)),
            Self::File(file, start) => plain(Some(reopen(file, *start)?)),
            Self::Pipe(kept) if !kept.is_open => plain(Some(reopen(&kept.bytes, 0)?)),
            Self::Pipe(kept) => {
                let (reader, writer) = io::pipe()?;
                ioctl_fionbio(&writer, true)?;
                Feed {
                    reader: Some(reader.into()),
                    writer: Some(writer),
                    written: 0,
                    ready: Some(kept.length),
                }
            }
        })
    }

    /// Passes on what can be without waiting.
    pub fn pump(&mut self, feeds: &mut [Feed]) -> Result<()> {
        let Self::Pipe(kept) = self else { return Ok(()) };
        for feed in feeds {
            while let Some(writer) = &mut feed.writer {
                if feed.written == kept.length && !kept.take_in(Duration::ZERO)? {
                    feed.writer.take_if(|_| !kept.is_open);
                    break;
                }
                let mut chunk = [0; CHUNK_BYTES];
                let length = kept.bytes.read_at(&mut chunk, feed.written)?;
                match writer.write(&chunk[..length]) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                    written => feed.written += written? as u64,
                }
            }
        }
        Ok(())
    }

    /// What [`Stdin::pump`] waits for.
    pub fn awaited<'a>(&'a self, feeds: &'a [Feed]) -> Vec<(BorrowedFd<'a>, PollFlags)> {
        let Self::Pipe(kept) = self else { return Vec::new() };
        let of = |feed: &'a Feed| {
            let writer = feed.writer.as_ref()?;
            let has_all = feed.written == kept.length;
            Some(if has_all {
                (kept.source.as_fd(), PollFlags::IN)
            } else {
                (writer.as_fd(), PollFlags::OUT)
            })
        };
        feeds.iter().filter_map(of).collect()
    }
}

impl Feed {
    /// Whether the run may have waited for the program at the other end of our pipe.
    pub fn came_late(&self) -> Result<bool> {
        let (Some(ready), Some(reader)) = (self.ready, &self.reader) else { return Ok(false) };
        let (read, has_seen_end) = (self.written - ioctl_fionread(reader)?, self.writer.is_none());
        Ok(read > ready || (has_seen_end && read == self.written))
    }
}

impl Kept {
    /// False if nothing has come within `pause`, or ever will.
    fn take_in(&mut self, pause: Duration) -> Result<bool> {
        let pause = Timespec::try_from(pause)?;
        if !self.is_open || poll(&mut [PollFd::new(&self.source, PollFlags::IN)], Some(&pause)) != Ok(1) {
            return Ok(false);
        }
        let mut chunk = [0; CHUNK_BYTES];
        let length = match self.source.read(&mut chunk) {
            // `nohup` leaves a standard input that cannot be read.
            Err(_) if self.length == 0 => 0,
            read => read.context("standard input")?,
        };
        self.bytes.write_all(&chunk[..length]).context("keeping standard input in $TMPDIR")?;
        (self.length, self.is_open) = (self.length + length as u64, length > 0);
        if self.length > MAX_BYTES {
            bail!("standard input is a pipe with more than the limit of 1 GiB; give a file, as with < FILE");
        }
        Ok(self.is_open)
    }
}

/// Unlike a duplicate, it has a position of its own.
fn reopen(file: &File, position: u64) -> io::Result<File> {
    let mut own = File::open(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    own.seek(SeekFrom::Start(position))?;
    Ok(own)
}
