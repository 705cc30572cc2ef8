//! The device that residual networks run on.

use clap::Args;
use plymill_net::Network;
use plymill_train::Device;
use plymill_worker::LoadNetwork;

use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct DeviceFlag {}

impl DeviceFlag {
    pub(crate) fn device(&self) -> Device {
        Device::Cpu
    }

    pub(super) fn network_loader(&self) -> Result<LoadNetwork, Exit> {
        Ok(|weights| Ok(Network::new(weights)))
    }
}
