//! Reads a small text file that a person may have written in any editor.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::InputError;

const LARGEST_MIB: u64 = 64;

/// Its lines end in LF, whatever they end in on disk.
pub(crate) fn read(path: &Path) -> Result<String, InputError> {
    let file = File::open(path).map_err(|error| InputError::of_file(path, error))?;
    let decoded =
        DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file);
    let mut bytes = Vec::new();
    decoded
        .take((LARGEST_MIB << 20) + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| InputError::of_file(path, error))?;
    if bytes.len() as u64 > LARGEST_MIB << 20 {
        return Err(InputError::of_file(path, format_args!("it is larger than {LARGEST_MIB} MiB")));
    }
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}
