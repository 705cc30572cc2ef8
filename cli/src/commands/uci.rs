//! `plymill uci`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use plymill_net::Network;

use crate::exit::Exit;
use crate::network_file::NetworkFile;
use crate::selfplay::NO_NETWORK;

/// Play Pawn Wars as a UCI engine, for chess GUIs and match runners
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill uci --net flat.safetensors
  printf 'position startpos moves e2e4\\ngo movetime 100\\n' | plymill uci")]
pub(crate) struct Uci {
    #[command(flatten)]
    net: NetFlag,
}

#[derive(Args)]
pub(super) struct NetFlag {
    /// A network's file, or "none" for an evaluator without weights
    #[arg(long, value_name = "FILE", default_value = NO_NETWORK)]
    net: PathBuf,
}

impl NetFlag {
    pub(super) fn load(&self) -> Result<Option<Arc<Network>>, Exit> {
        if self.net.as_os_str() == NO_NETWORK {
            return Ok(None);
        }
        Ok(Some(Arc::new(Network::new(&NetworkFile::read(&self.net)?.weights))))
    }
}

impl Uci {
    pub(super) fn run(self) -> Result<(), Exit> {
        crate::uci::serve(self.net.load()?)
    }
}
