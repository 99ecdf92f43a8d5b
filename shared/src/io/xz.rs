//! The only module that knows the xz library.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};

use xz2::bufread::XzDecoder;
use xz2::stream::{CONCATENATED, Error, Stream};
use xz2::write::XzEncoder;

use crate::base::parallel;

/// `xz -9` needs 65 MiB.
const MEMORY_LIMIT_BYTES: u64 = 96 << 20;
/// Below this, a thread costs more than it saves.
const WORTH_A_THREAD_BYTES: u64 = 64 << 10;
const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 16;
const DEFAULT_LEVEL: u32 = 6;

/// Reads joined xz streams, or a legacy `.lzma` stream.
pub fn decoder(file: File) -> io::Result<Box<dyn Read>> {
    let size = file.metadata()?.len();
    let stream = Stream::new_auto_decoder(MEMORY_LIMIT_BYTES, CONCATENATED)?;
    let decoder = Explained(XzDecoder::new_stream(BufReader::with_capacity(CHUNK_BYTES, file), stream));
    Ok(if size < WORTH_A_THREAD_BYTES { Box::new(decoder) } else { ReadAhead::if_possible(decoder) })
}

/// Compresses what `write` writes.
pub fn compress(
    out: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut encoder = XzEncoder::new(out, DEFAULT_LEVEL);
    write(&mut encoder)?;
    encoder.finish()?;
    Ok(())
}

/// Puts the decoder's errors in a user's words.
struct Explained<R>(R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| {
            if error.raw_os_error().is_some() {
                return error;
            }
            io::Error::other(match error.get_ref().and_then(|cause| cause.downcast_ref()) {
                Some(Error::MemLimit) => "decompressing needs more than the limit of 96 MiB",
                Some(Error::Format) => "not xz data, although it is named so",
                _ => "the xz data is cut short or damaged",
            })
        })
    }
}

/// Decompresses on a thread of its own while the caller parses.
struct ReadAhead {
    chunks: Receiver<io::Result<Vec<u8>>>,
    /// Takes read chunks back: the decoder sets the pace, and fresh memory would slow it.
    used: Sender<Vec<u8>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    fn if_possible(source: impl Read + Send + 'static) -> Box<dyn Read> {
        let ((sender, chunks), (used, spare)) = (sync_channel(CHUNKS_AHEAD), channel());
        let thread = parallel::spawn(source, move |mut source| {
            loop {
                let mut chunk: Vec<u8> = spare.try_recv().unwrap_or_default();
                chunk.resize(CHUNK_BYTES, 0);
                let result = source.read(&mut chunk).map(|count| chunk.truncate(count));
                let more = result.is_ok() && !chunk.is_empty();
                if sender.send(result.map(|()| chunk)).is_err() || !more {
                    break;
                }
            }
        });
        match thread {
            Ok(_) => Box::new(Self { chunks, used, current: Cursor::default() }),
            Err(source) => Box::new(source),
        }
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Ok(chunk) = self.chunks.recv()
        {
            let used = std::mem::replace(&mut self.current, Cursor::new(chunk?));
            // After the last chunk, nobody wants them back.
            let _ = self.used.send(used.into_inner());
        }
        self.current.read(buffer)
    }
}
