//! Finds the network that an argument names, and refuses a file that is not whole and sound.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use plymill_job_api::RunError;
use plymill_job_games::{Inference, Model, NO_NETWORK};
use plymill_net::{BUILT_IN_FILE, LARGEST_FILE, Network, Weights, content_hash};

use crate::InputError;

/// Stands for the network in this program, wherever one is named.
pub const BUILT_IN: &str = "builtin";

/// The hashes that it has stood for in earlier releases.
const EARLIER_BUILT_INS: [&str; 1] = ["bbc947252c91180459c5f1d6b69d67b985776a83441467fc08a3192c6a8d22f9"];

pub struct NetworkFile {
    pub(crate) bytes: Vec<u8>,
    pub hash: String,
    pub model: Model,
}

impl NetworkFile {
    pub(crate) fn of(weights: Weights) -> Self {
        let bytes = weights.to_bytes();
        Self { hash: content_hash(&bytes), bytes, model: Model::Own(weights) }
    }

    pub fn named(name: &Path) -> Result<Self, InputError> {
        if is_word(name, BUILT_IN) { Self::parse(name, BUILT_IN_FILE.into()) } else { Self::read(name) }
    }

    /// `None` for the plain evaluator.
    pub fn of_player(name: &Path) -> Result<Option<Self>, InputError> {
        (!is_word(name, NO_NETWORK)).then(|| Self::named(name)).transpose()
    }

    /// Whether `name` stood for the network with this hash when a run began, although it no longer does.
    pub fn was_named(name: &Path, hash: &str) -> bool {
        is_word(name, BUILT_IN) && EARLIER_BUILT_INS.contains(&hash)
    }

    /// For training. `name` is what the user calls the file.
    pub fn weights(&self, name: &Path) -> Result<&Weights, InputError> {
        match &self.model {
            Model::Own(weights) => Ok(weights),
            Model::Onnx(_) => Err(InputError::of_file(
                name,
                "Plymill runs ONNX models, but trains only its own architectures",
            )),
        }
    }

    pub fn network(&self, inference: &Inference) -> Result<Network, RunError> {
        inference.network(&self.model, &self.bytes)
    }

    pub(crate) fn read(path: &Path) -> Result<Self, InputError> {
        let mut bytes = Vec::new();
        // One byte past the limit is enough for the file to be refused as too large.
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| InputError::of_file(path, error))?;
        Self::parse(path, bytes)
    }

    fn parse(name: &Path, bytes: Vec<u8>) -> Result<Self, InputError> {
        let model = Model::from_bytes(&bytes).map_err(|error| InputError::of_file(name, error))?;
        Ok(Self { hash: content_hash(&bytes), bytes, model })
    }
}

fn is_word(name: &Path, word: &str) -> bool {
    name.as_os_str().eq_ignore_ascii_case(word)
}
