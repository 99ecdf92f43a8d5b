//! The same standard input for every run.
//!
//! A file is opened anew. What a pipe gives is kept in a temporary file. As long as the pipe is open, which
//! in CI may be for ever, each run gets a pipe of its own that is fed from that file as the run reads it.
//! Until a run does read, our pipe is only looked into: it may hold the rest of a shell's `while read` loop.

use std::fs::File;
use std::io::{self, IsTerminal, PipeWriter, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{FileExt, FileTypeExt};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionbio, ioctl_fionread};

use super::kernel;

const MAX_BYTES: u64 = 1 << 30;
/// Before the first run, a pipe gets this long to begin, and then this long to end.
const HEAD_START: [Duration; 2] = [Duration::from_millis(3), Duration::from_millis(50)];
/// Nothing tells us when a run begins to read, so we look this often.
const LOOK_EVERY: Duration = Duration::from_millis(20);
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
    /// Whether a run has read any of it.
    is_wanted: bool,
    /// How many of the kept bytes are also still in the pipe.
    peeked: u64,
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
        let mut kept =
            Kept { source, is_open: true, bytes, length: 0, is_wanted: !kind.is_fifo(), peeked: 0 };
        if !kept.poll(PollFlags::IN, HEAD_START[0])?.is_empty() {
            kept.poll(PollFlags::HUP, HEAD_START[1])?;
            kept.take_in()?;
        }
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
            kept.is_wanted |= feed.ready.is_some() && feed.read()? > 0;
            while let Some(writer) = &mut feed.writer {
                if feed.written == kept.length && !kept.take_in()? {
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

    /// What [`Stdin::pump`] waits for, and for how long at most.
    pub fn awaited<'a>(&'a self, feeds: &'a [Feed]) -> (Vec<(BorrowedFd<'a>, PollFlags)>, Option<Duration>) {
        let Self::Pipe(kept) = self else { return (Vec::new(), None) };
        let waits_for_reader = kept.is_open && !kept.is_wanted && kept.length > 0;
        let of = |feed: &'a Feed| match &feed.writer {
            Some(writer) if feed.written < kept.length => Some((writer.as_fd(), PollFlags::OUT)),
            Some(_) if !waits_for_reader => Some((kept.source.as_fd(), PollFlags::IN)),
            _ => None,
        };
        (feeds.iter().filter_map(of).collect(), waits_for_reader.then_some(LOOK_EVERY))
    }
}

impl Feed {
    /// Whether the run may have waited for the program at the other end of our pipe.
    pub fn came_late(&self) -> Result<bool> {
        let Some(ready) = self.ready else { return Ok(false) };
        let (read, has_seen_end) = (self.read()?, self.writer.is_none());
        Ok(read > ready || (has_seen_end && read == self.written))
    }

    /// How many bytes the run has taken from its pipe.
    fn read(&self) -> Result<u64> {
        Ok(self.written - self.reader.as_ref().map_or(Ok(0), ioctl_fionread)?)
    }
}

impl Kept {
    /// False if there is nothing more for now.
    fn take_in(&mut self) -> Result<bool> {
        if !self.is_open || (!self.is_wanted && self.length > 0) {
            return Ok(false);
        }
        io::copy(&mut (&self.source).take(std::mem::take(&mut self.peeked)), &mut io::sink())?;
        let state = self.poll(PollFlags::IN, Duration::ZERO)?;
        if state.is_empty() {
            return Ok(false);
        }
        let mut chunk = [0; CHUNK_BYTES];
        let length = match self.is_wanted {
            true => self.source.read(&mut chunk),
            false => kernel::peek(self.source.as_fd(), &mut chunk),
        };
        let length = length.context("standard input")?;
        self.bytes.write_all(&chunk[..length]).context("keeping standard input in $TMPDIR")?;
        (self.length, self.is_open) = (self.length + length as u64, length > 0);
        if !self.is_wanted {
            self.peeked = self.length;
            self.is_open &= !state.contains(PollFlags::HUP) || ioctl_fionread(&self.source)? > self.length;
        }
        if self.length > MAX_BYTES {
            bail!("standard input is a pipe with more than the limit of 1 GiB; give a file, as with < FILE");
        }
        Ok(length > 0)
    }

    fn poll(&self, wanted: PollFlags, limit: Duration) -> Result<PollFlags> {
        let mut source = [PollFd::new(&self.source, wanted)];
        // A signal only cuts the wait short.
        let _ = poll(&mut source, Some(&Timespec::try_from(limit)?));
        Ok(source[0].revents())
    }
}

/// Unlike a duplicate, it has a position of its own.
fn reopen(file: &File, position: u64) -> io::Result<File> {
    let mut own = File::open(format!("/proc/self/fd/{}", file.as_raw_fd()))?;
    own.seek(SeekFrom::Start(position))?;
    Ok(own)
}
