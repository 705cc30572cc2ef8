//! An input as text, and the guard against one that never comes to a record.

use std::io::{self, BufReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Bytes;

/// What may pass without a record, before the input is taken for a compression bomb.
const MOST_IDLE_BYTES: usize = 64 << 20;
/// What a line, a faulty record or a file of an archive counts as, at least.
pub(super) const LEAST_IDLE_BYTES: usize = 64;

/// UTF-8, which may have a byte order mark and stray bytes.
pub(super) type Text = BufReader<Bytes>;

/// UTF-8 passes untouched, so that a record can be given back with its own bytes.
pub(super) fn decode(bytes: Bytes, encoding: Option<&'static Encoding>) -> Text {
    let mut decoder = DecodeReaderBytesBuilder::new();
    BufReader::new(Box::new(decoder.encoding(encoding).bom_override(true).utf8_passthru(true).build(bytes)))
}

/// The bytes since the last sound record. The files of an archive share one count, and are read one at a time.
#[derive(Clone, Default)]
pub(super) struct Idle(Arc<AtomicUsize>);

impl Idle {
    pub(super) fn add(&self, bytes: usize) -> io::Result<()> {
        self.0.store(self.0.load(Relaxed) + bytes, Relaxed);
        if self.is_over() {
            Err(io::Error::other("it goes on for too long without a record"))
        } else {
            Ok(())
        }
    }

    pub(super) fn reset(&self) {
        if !self.is_over() {
            self.0.store(0, Relaxed);
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.0.load(Relaxed) > MOST_IDLE_BYTES
    }
}
