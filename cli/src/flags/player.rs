//! The flags of the commands that play in this process.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use plymill_client::{BUILT_IN, NetworkFile};
use plymill_net::Network;
use plymill_pawnwars::Player;

use super::InferenceFlags;
use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct PlayerFlags {
    /// The network that plays: a file, builtin, or none to play without one [default: builtin]
    #[arg(long, value_name = "NET")]
    pub net: Option<PathBuf>,
    /// Search the endings of up to three pawns like any position, instead of playing them perfectly
    #[arg(long)]
    no_exact_endings: bool,
    #[command(flatten)]
    inference: InferenceFlags,
}

/// What a player is made from.
#[derive(Clone)]
pub(crate) struct PlayerSettings {
    network: Option<Arc<Network>>,
    pub exact_endings: bool,
    pub bytes: usize,
}

impl PlayerSettings {
    pub(crate) const DEFAULT_MEGABYTES: usize = 512;

    pub(crate) fn player(&self) -> Player {
        let new = if self.exact_endings { Player::with_exact_endings } else { Player::new };
        new(self.network.clone(), self.bytes)
    }

    /// How many simulations may pass between looks at the clock.
    pub(crate) fn simulations_per_look(&self) -> u64 {
        if self.network.as_ref().is_some_and(|network| network.as_flat().is_none()) { 1 } else { 32 }
    }
}

impl PlayerFlags {
    pub(crate) fn load(&self) -> Result<PlayerSettings, Exit> {
        let name = self.net.as_deref().unwrap_or(Path::new(BUILT_IN));
        let network = NetworkFile::of_player(name)?.map(|file| self.inference.network(name, &file));
        Ok(PlayerSettings {
            network: network.transpose()?.map(Arc::new),
            exact_endings: !self.no_exact_endings,
            bytes: PlayerSettings::DEFAULT_MEGABYTES << 20,
        })
    }
}
