//! Recognises gzip and zstd by their first bytes and unpacks them.

use std::ffi::OsStr;
use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;

use super::{Bytes, Unreadable};

/// The extension serves only to catch a file that is not what its name says, such as a failed download.
pub(super) fn decompress(
    mut input: impl Read + Send + 'static,
    extension: Option<&OsStr>,
) -> Result<Bytes, Unreadable> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic)?;
    let whole = Cursor::new(magic.clone()).chain(input);
    let named = |suffix: &str| extension.is_some_and(|extension| extension.eq_ignore_ascii_case(suffix));
    match magic[..] {
        [0x1f, 0x8b, ..] => Ok(Box::new(MultiGzDecoder::new(whole))),
        // The second is a skippable frame, with which the Lichess download starts.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Ok(Box::new(zstd::Decoder::new(whole)?))
        }
        _ if named("gz") => Err(Unreadable::NotCompressed("gzip")),
        _ if named("zst") => Err(Unreadable::NotCompressed("zstd")),
        _ => Ok(Box::new(whole)),
    }
}
