//! What a run prints. It goes to nameless files and not to pipes, so that the command never waits for us.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::fd::{AsFd, AsRawFd, RawFd};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::base::text::without_colour;

const QUOTED_BYTES: u64 = 400;
const QUOTED_LINES: usize = 4;
/// A longer line is handed on in pieces.
const LINE_BYTES: u64 = 64 << 10;

/// The output of the run that has just ended. It is empty unless the meter reads it.
pub struct Printed {
    /// Standard output and standard error.
    streams: [Stream; 2],
}

struct Stream {
    kept: Option<File>,
    /// One of our own streams, or `/dev/null`. What is kept goes there after the run.
    shown: File,
}

impl Printed {
    pub(super) fn new(is_read: bool, is_shown: bool, reserves_stdout: bool) -> Result<Self> {
        let stream = |is_kept: bool, own: &dyn AsFd| -> Result<Stream> {
            let kept = is_kept.then(tempfile::tempfile).transpose();
            let shown = match is_shown {
                true => own.as_fd().try_clone_to_owned()?.into(),
                false => File::options().write(true).open("/dev/null")?,
            };
            Ok(Stream {
                kept: kept.context("cannot create a file in $TMPDIR, for the command's output")?,
                shown,
            })
        };
        let stdout: &dyn AsFd = if reserves_stdout { &io::stderr() } else { &io::stdout() };
        Ok(Self { streams: [stream(is_read, stdout)?, stream(is_read || !is_shown, &io::stderr())?] })
    }

    /// Calls `take` with each line of standard error and then of standard output, without endings and colours.
    pub fn each_line(&self, mut take: impl FnMut(&[u8])) -> Result<()> {
        for mut file in self.streams.iter().rev().filter_map(|stream| stream.kept.as_ref()) {
            file.rewind()?;
            let (mut reader, mut line) = (BufReader::new(file), Vec::new());
            while reader.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
                // A progress line is rewritten after each carriage return.
                let pieces =
                    line.split(|byte| matches!(byte, b'\r' | b'\n')).filter(|piece| !piece.is_empty());
                pieces.for_each(|piece| take(&without_colour(piece)));
                line.clear();
            }
        }
        Ok(())
    }

    pub(super) fn descriptors(&self) -> [RawFd; 2] {
        self.streams.each_ref().map(|stream| stream.kept.as_ref().unwrap_or(&stream.shown).as_raw_fd())
    }

    /// The last lines of standard error, on one line.
    pub(super) fn end_of_errors(&self) -> Option<String> {
        let (mut file, mut end) = (self.streams[1].kept.as_ref()?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(QUOTED_BYTES))).ok()?;
        file.read_to_end(&mut end).ok()?;
        let end = without_colour(&end);
        let lines: Vec<_> =
            end.split_str("\n").map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
        (!last.is_empty()).then(|| last.join(&b" / "[..]).to_str_lossy().into_owned())
    }

    /// Shows what was kept, and makes room for the next run.
    pub(super) fn clear(&mut self) -> Result<()> {
        for Stream { kept, shown } in &mut self.streams {
            if let Some(file) = kept
                && file.metadata()?.len() > 0
            {
                file.rewind()?;
                // A reader that has gone away is no reason to stop measuring.
                let _ = io::copy(file, shown);
                file.set_len(0)?;
                file.rewind()?;
            }
        }
        Ok(())
    }
}
