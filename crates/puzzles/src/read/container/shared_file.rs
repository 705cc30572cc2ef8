//! An open file whose place one thread can ask for while another reads.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// It counts for itself. On Windows, asking a file for its place also sets it, which undoes a read in between.
#[derive(Clone)]
pub(in crate::read) struct SharedFile {
    file: Arc<File>,
    place: Arc<AtomicU64>,
}

impl SharedFile {
    pub(in crate::read) fn new(file: File) -> Self {
        Self { file: file.into(), place: Arc::default() }
    }

    pub(in crate::read) fn place(&self) -> u64 {
        self.place.load(Relaxed)
    }

    pub(super) fn is_plain(&self) -> io::Result<bool> {
        Ok(self.file.metadata()?.is_file())
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        self.place.fetch_add(read as u64, Relaxed);
        Ok(read)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).inspect(|&reached| self.place.store(reached, Relaxed))
    }
}
