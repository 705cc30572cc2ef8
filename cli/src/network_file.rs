//! Reads a network's file, and refuses one that is not whole and sound.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use plymill_net::{LARGEST_FILE, Weights, content_hash};

use crate::exit::Exit;

pub(crate) struct NetworkFile {
    pub(crate) bytes: Vec<u8>,
    pub(crate) hash: String,
    pub(crate) weights: Weights,
}

impl NetworkFile {
    pub(crate) fn of(weights: Weights) -> Self {
        let bytes = weights.to_bytes();
        Self { hash: content_hash(&bytes), bytes, weights }
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Exit> {
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the file to be refused as too large.
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Exit::of_file(path, error))?;
        let weights = Weights::from_bytes(&bytes).map_err(|error| Exit::of_file(path, error))?;
        Ok(Self { hash: content_hash(&bytes), bytes, weights })
    }
}
