//! Networks on a GPU, for workers.

use plymill_net::{Architecture, Network, Weights};

use crate::TrainError;
#[cfg(feature = "residual")]
use crate::{Device, residual};

/// Opens the GPU, and gives its name.
pub fn open_gpu() -> Result<String, TrainError> {
    cfg_select! {
        feature = "residual" => { residual::gpu().map(|(_, name)| name) }
        _ => { Err(not_built()) }
    }
}

/// A network of one hidden layer stays on the CPU, where it is faster.
pub fn network_on_gpu(weights: &Weights) -> Result<Network, TrainError> {
    match weights.architecture() {
        Architecture::Flat { .. } | Architecture::Pattern { .. } => Ok(Network::new(weights)),
        #[cfg(feature = "residual")]
        Architecture::Residual { .. } => {
            Ok(Network::on_backend(residual::Inference::new(weights, residual::Engine::on(Device::Gpu)?)))
        }
        #[cfg(not(feature = "residual"))]
        Architecture::Residual { .. } => Err(not_built()),
    }
}

#[cfg(not(feature = "gpu"))]
pub(crate) fn not_built() -> TrainError {
    TrainError::Unavailable("this build cannot use a GPU; build it with `--features gpu`".into())
}
