//! Turns a library's reader, which borrows its archive, into a stream that owns it.

use std::io::{self, BufWriter, Cursor, Read, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::Bytes;

/// What `write` writes, on a thread that ends when the stream is dropped. Its error comes after its bytes.
pub(super) fn piped<A: Send + 'static>(
    archive: Arc<Mutex<A>>,
    write: impl FnOnce(&mut A, &mut dyn Write) -> io::Result<()> + Send + 'static,
) -> io::Result<Bytes> {
    // Dropping a pipe of the system's would raise SIGPIPE.
    let (sender, pieces) = mpsc::sync_channel(2);
    let writer = thread::Builder::new().spawn(move || {
        let mut out = BufWriter::with_capacity(64 << 10, Inlet(sender));
        write(&mut archive.lock().unwrap_or_else(PoisonError::into_inner), &mut out).and(out.flush())
    })?;
    Ok(Box::new(Outlet { piece: Cursor::default(), pieces, writer: Some(writer) }))
}

struct Inlet(SyncSender<Vec<u8>>);

impl Write for Inlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Outlet {
    piece: Cursor<Vec<u8>>,
    pieces: Receiver<Vec<u8>>,
    writer: Option<JoinHandle<io::Result<()>>>,
}

impl Read for Outlet {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.position() == self.piece.get_ref().len() as u64 {
            let Ok(piece) = self.pieces.recv() else {
                let outcome = self.writer.take().map_or(Ok(Ok(())), JoinHandle::join);
                return outcome.map_err(|_| io::Error::other("it is damaged"))?.map(|()| 0);
            };
            self.piece = Cursor::new(piece);
        }
        self.piece.read(buffer)
    }
}
