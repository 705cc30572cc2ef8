//! Turns a library's reader, which borrows its archive, into a stream that owns it.

use std::io::{self, BufWriter, PipeReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::Bytes;

/// What `write` writes, on a thread that ends when the stream is dropped. Its error comes after its bytes.
pub(super) fn piped<A: Send + 'static>(
    archive: Arc<Mutex<A>>,
    write: impl FnOnce(&mut A, &mut dyn Write) -> io::Result<()> + Send + 'static,
) -> io::Result<Bytes> {
    let (bytes, pipe) = io::pipe()?;
    let writer = thread::Builder::new().spawn(move || {
        let mut out = BufWriter::with_capacity(64 << 10, pipe);
        write(&mut archive.lock().unwrap_or_else(PoisonError::into_inner), &mut out).and(out.flush())
    })?;
    Ok(Box::new(Piped { bytes, writer: Some(writer) }))
}

struct Piped {
    bytes: PipeReader,
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl Read for Piped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        if let Some(writer) = self.writer.take_if(|_| length == 0 && !buffer.is_empty()) {
            writer.join().map_err(|_| io::Error::other("it is damaged"))??;
        }
        Ok(length)
    }
}
