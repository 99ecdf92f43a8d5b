//! Keeping a result from a stream until it is known to be good. A stream cannot take it back.

use std::io::{self, BufWriter, Seek, Write};

use anyhow::{Context, Result};

const IN_MEMORY_BYTES: usize = 256 << 10;

/// Passes on what `write` writes only if it succeeds, by way of a temporary file if it is long.
pub fn wholly(out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut held = BufWriter::new(tempfile::spooled_tempfile(IN_MEMORY_BYTES));
    let result = write(&mut held);
    // If the file is at fault, this fails too, and says so better.
    held.rewind().context("holding the result back for --strict, in a file in $TMPDIR")?;
    result?;
    io::copy(held.get_mut(), out)?;
    Ok(())
}

/// The same for a short result. A long one flows on as it is written.
pub fn at_first(out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut writer = Start { out, held: Some(Vec::new()) };
    write(&mut writer)?;
    Ok(writer.release()?)
}

struct Start<'a> {
    out: &'a mut dyn Write,
    held: Option<Vec<u8>>,
}

impl Start<'_> {
    fn release(&mut self) -> io::Result<()> {
        self.held.take().map_or(Ok(()), |held| self.out.write_all(&held))
    }
}

impl Write for Start<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.held {
            Some(held) if held.len() + bytes.len() <= IN_MEMORY_BYTES => held.extend_from_slice(bytes),
            _ => self.release().and_then(|()| self.out.write_all(bytes))?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
