//! Networks as the files of a job.

use std::sync::Arc;

use plymill_job_api::{FileSource, JobFile, LoadedFile, RunError};
use plymill_net::{LARGEST_FILE, Network, Weights};

/// Stands for the plain evaluator, wherever a player's network is named.
pub const NO_NETWORK: &str = "none";

/// Readies a network for inference, such as on a GPU.
pub type LoadNetwork = fn(&Weights) -> Result<Network, RunError>;

pub const ON_CPU: LoadNetwork = |weights| Ok(Network::new(weights));

/// In a job's settings, an empty hash is the plain evaluator.
pub(crate) fn named(hash: &str) -> Option<&str> {
    Some(hash).filter(|hash| !hash.is_empty())
}

pub(crate) fn file(hash: &str, source: FileSource) -> JobFile {
    JobFile { hash: hash.into(), source, most_bytes: LARGEST_FILE }
}

pub(crate) fn load(bytes: &[u8], load_network: LoadNetwork) -> Result<LoadedFile, RunError> {
    let weights =
        Weights::from_bytes(bytes).map_err(|error| RunError::new(format!("the network: {error}")))?;
    Ok(Arc::new(load_network(&weights)?))
}
