//! The device that residual networks run on.

use clap::{Args, ValueEnum};
use plymill_job_api::RunError;
use plymill_job_games::{LoadNetwork, ON_CPU};
use plymill_train::{Device, network_on_gpu, open_gpu};

use crate::exit::{Exit, note};

#[derive(Args)]
pub(crate) struct DeviceFlag {
    /// Where residual networks run. `gpu` needs a build with the feature `gpu`
    #[arg(long, value_enum, default_value_t)]
    device: Choice,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Choice {
    #[default]
    Cpu,
    Gpu,
}

impl DeviceFlag {
    pub(crate) fn device(&self) -> Device {
        match self.device {
            Choice::Cpu => Device::Cpu,
            Choice::Gpu => Device::Gpu,
        }
    }

    pub(super) fn network_loader(&self) -> Result<LoadNetwork, Exit> {
        if self.device() == Device::Cpu {
            return Ok(ON_CPU);
        }
        let name = open_gpu().map_err(|cause| Exit::usage(format_args!("--device gpu: {cause}")))?;
        note(format_args!("Residual networks run on {name}."));
        Ok(|weights| network_on_gpu(weights).map_err(RunError::new))
    }
}
