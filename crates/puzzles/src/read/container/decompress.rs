//! Recognises gzip, zstd and bzip2 by their first bytes and unpacks them.

use std::io::{self, Cursor, Read};
use std::path::Path;

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;

use super::{Bytes, Unreadable};

/// Fewer than any position has, so that a pipe is not waited for.
const SIGNATURE_BYTES: u64 = 15;
const EXTENSIONS: [(&str, &str); 5] =
    [("gz", "gzip"), ("zst", "zstd"), ("bz2", "bzip2"), ("zip", "zip"), ("xlsx", "xlsx")];

pub(super) struct Peeked {
    pub start: Vec<u8>,
    /// All of them, with the start.
    pub bytes: Bytes,
}

impl Peeked {
    pub(super) fn new(mut bytes: Bytes) -> io::Result<Self> {
        // What comes with the signature is kept with it, so that it stays at hand for the first record.
        let mut start = vec![0; 4096];
        let first = bytes.read(&mut start)?;
        start.truncate(first);
        if first > 0 {
            bytes.by_ref().take(SIGNATURE_BYTES.saturating_sub(first as u64)).read_to_end(&mut start)?;
        }
        Ok(Self { bytes: Box::new(Cursor::new(start.clone()).chain(bytes)), start })
    }

    pub(super) fn is_zip(&self) -> bool {
        matches!(self.start[..], [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..])
    }
}

/// The container that a file's extension names, such as "gzip".
pub fn packing_named_by(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    EXTENSIONS.into_iter().find(|(suffix, _)| extension.eq_ignore_ascii_case(suffix)).map(|(_, name)| name)
}

/// The path serves only to catch a file that is not what its name says, such as a failed download.
pub(super) fn decompress(input: Peeked, path: &Path) -> Result<Peeked, Unreadable> {
    Ok(Peeked::new(match input.start[..] {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(input.bytes)),
        // The second is a skippable frame, with which the Lichess download starts.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(zstd::Decoder::new(input.bytes)?)
        }
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Box::new(MultiBzDecoder::new(input.bytes)),
        _ => return packing_named_by(path).map_or(Ok(input), |name| Err(Unreadable::Misnamed(name))),
    })?)
}
