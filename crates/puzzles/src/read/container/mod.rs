//! Finds the texts in an input, which may be compressed, an archive or a workbook.

mod archive;
mod decompress;
mod foreign;
mod piped;
mod shared_file;
mod workbook;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::{Bytes, Unreadable};
pub use decompress::packing_named_by;
use decompress::{Peeked, decompress};
pub(super) use foreign::Foreign;
use piped::piped;
pub(super) use shared_file::SharedFile;

/// An archive's index stands at its end, so one that comes as a stream is first copied to a temporary file.
const LARGEST_STREAMED_GIB: u64 = 4;

/// One text of an input.
pub(super) struct Part {
    /// Within its archive or workbook.
    pub name: String,
    pub open: Box<dyn FnOnce() -> Result<Bytes, Unreadable> + Send>,
}

impl Part {
    /// The same, read and unpacked on a thread of its own. A pipe's text would be held back by that.
    pub(super) fn read_ahead(self) -> Self {
        let copy = |bytes: &mut Bytes, out: &mut dyn Write| io::copy(bytes, out).map(drop);
        Self {
            open: Box::new(move || Ok(piped(Arc::new(Mutex::new((self.open)()?)), copy)?)),
            name: self.name,
        }
    }

    /// As records name it.
    pub(super) fn name_in(&self, archive: &str) -> String {
        format!("{archive}/{:.200}", self.name)
    }
}

pub(super) fn of_file(path: &Path) -> Result<Vec<Part>, Unreadable> {
    of_open_file(SharedFile::new(File::open(path)?), path)
}

pub(super) fn of_open_file(file: SharedFile, path: &Path) -> Result<Vec<Part>, Unreadable> {
    let stream = Peeked::new(Box::new(file.clone()))?;
    if stream.is_zip() && file.is_plain()? { archive::parts(file) } else { parts_of(stream, path) }
}

pub(super) fn of_stream(stream: Bytes) -> Result<Vec<Part>, Unreadable> {
    parts_of(Peeked::new(stream)?, Path::new(""))
}

fn parts_of(stream: Peeked, path: &Path) -> Result<Vec<Part>, Unreadable> {
    if stream.is_zip() {
        return archive::parts(spool(stream.bytes)?);
    }
    let text = text_of(stream, path)?;
    Ok(vec![Part { name: String::new(), open: Box::new(|| Ok(text)) }])
}

fn text_of(stream: Peeked, path: &Path) -> Result<Bytes, Unreadable> {
    foreign::refuse(&stream.start, path)?;
    let unpacked = decompress(stream, path)?;
    foreign::refuse(&unpacked.start, path)?;
    Ok(unpacked.bytes)
}

fn spool(stream: Bytes) -> Result<SharedFile, Unreadable> {
    let mut file = tempfile::tempfile()?;
    if io::copy(&mut stream.take(LARGEST_STREAMED_GIB << 30), &mut file)? == LARGEST_STREAMED_GIB << 30 {
        let cause =
            format!("an archive in a stream must be under {LARGEST_STREAMED_GIB} GiB; give it as a file");
        return Err(Unreadable::TooLarge(cause));
    }
    Ok(SharedFile::new(file))
}
