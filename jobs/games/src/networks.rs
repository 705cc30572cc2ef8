//! Networks as the files of a job.

use std::sync::Arc;

use plymill_job_api::{FileSource, JobFile, LoadedFile, RunError};
use plymill_net::{Architecture, LARGEST_FILE, NetError, Network, Weights};

use crate::onnx::{OnnxError, OnnxModel, OnnxRuntime};

/// Stands for the plain evaluator, wherever a player's network is named.
pub const NO_NETWORK: &str = "none";

/// The capability of a worker that has been given ONNX Runtime.
pub const ONNX: &str = "onnx";
/// That of a worker that knows the pattern architecture.
pub(crate) const PATTERNS: &str = "pattern-networks";

/// What a network's file holds.
pub enum Model {
    Own(Weights),
    Onnx(OnnxModel),
}

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Own(#[from] NetError),
    #[error(transparent)]
    Onnx(#[from] OnnxError),
}

impl Model {
    pub fn from_bytes(file: &[u8]) -> Result<Self, ModelError> {
        if file.len() > LARGEST_FILE {
            Err(NetError::FileTooLarge.into())
        } else if OnnxModel::is_format_of(file) {
            Ok(Self::Onnx(OnnxModel::from_bytes(file)?))
        } else {
            Ok(Self::Own(Weights::from_bytes(file)?))
        }
    }

    /// The capability that a worker needs for it, unless every release can run it.
    pub(crate) fn need(&self) -> Option<&'static str> {
        match self {
            Self::Own(weights) => {
                matches!(weights.architecture(), Architecture::Pattern { .. }).then_some(PATTERNS)
            }
            Self::Onnx(_) => Some(ONNX),
        }
    }
}

/// What a process runs networks with.
#[derive(Clone)]
pub struct Inference {
    /// Readies one of Plymill's own, such as on a GPU.
    pub load_weights: fn(&Weights) -> Result<Network, RunError>,
    pub onnx: Option<OnnxRuntime>,
}

pub const ON_CPU: Inference = Inference { load_weights: |weights| Ok(Network::new(weights)), onnx: None };

impl Inference {
    /// `model` was read from `file`.
    pub fn network(&self, model: &Model, file: &[u8]) -> Result<Network, RunError> {
        match (model, &self.onnx) {
            (Model::Own(weights), _) => (self.load_weights)(weights),
            (Model::Onnx(model), Some(runtime)) => runtime.network(model, file).map_err(RunError::new),
            (Model::Onnx(_), None) => Err(RunError::new(OnnxError::NoRuntime)),
        }
    }

    pub(crate) fn load(&self, file: &[u8]) -> Result<LoadedFile, RunError> {
        let model = Model::from_bytes(file).map_err(failure)?;
        Ok(Arc::new(self.network(&model, file)?))
    }
}

pub(crate) fn failure(cause: impl std::fmt::Display) -> RunError {
    RunError::new(format!("the network: {cause}"))
}

/// In a job's settings, an empty hash is the plain evaluator.
pub(crate) fn named(hash: &str) -> Option<&str> {
    Some(hash).filter(|hash| !hash.is_empty())
}

pub(crate) fn file(hash: &str, source: FileSource) -> JobFile {
    JobFile { hash: hash.into(), source, most_bytes: LARGEST_FILE }
}
