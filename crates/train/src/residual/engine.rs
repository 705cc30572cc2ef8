//! Where burn computes.

use burn_tensor::Tensor;

use super::convolution;
use crate::{Device, TrainError};

pub(crate) struct Engine {
    pub(super) device: burn_tensor::Device,
    pub(super) convolve: fn(Tensor<2>, Tensor<4>) -> Tensor<2>,
}

impl Engine {
    pub(crate) fn on(device: Device) -> Result<Self, TrainError> {
        Ok(match device {
            Device::Cpu => Self { device: burn_tensor::Device::flex(), convolve: convolution::by_product },
            Device::Gpu => Self { device: gpu()?.0, convolve: convolution::direct },
        })
    }
}

/// With its name.
#[cfg(feature = "gpu")]
pub(crate) fn gpu() -> Result<(burn_tensor::Device, String), TrainError> {
    use std::sync::LazyLock;

    #[derive(Clone, Debug, thiserror::Error)]
    #[error("no GPU can be used: {0}")]
    struct NoGpu(String);

    // wgpu's runtime can be started only once.
    static GPU: LazyLock<Result<burn_tensor::Device, NoGpu>> = LazyLock::new(|| {
        burn_tensor::Device::wgpu_options().init().map_err(|cause| NoGpu(cause.to_string()))
    });
    let device = GPU.clone().map_err(|error| TrainError::Unavailable(error.to_string()))?;
    let name = device.identity().map_or_else(|| "unnamed".into(), |identity| identity.name);
    Ok((device, name))
}

#[cfg(not(feature = "gpu"))]
pub(crate) fn gpu() -> Result<(burn_tensor::Device, String), TrainError> {
    Err(crate::gpu::not_built())
}
