//! `plymill uci`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use plymill_net::Network;

use crate::exit::Exit;
use crate::network_file::NetworkFile;
use crate::selfplay::NO_NETWORK;
use crate::uci::{self, Variant};

/// Find mates or play Pawn Wars as a UCI engine, for chess GUIs and match runners
#[derive(Args)]
#[command(after_help = "\
It starts in standard chess, or in Pawn Wars if --net is given. The option UCI_Variant changes that.

Examples:
  plymill uci --net flat.safetensors
  printf 'position fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\\ngo mate 2\\n' | plymill uci")]
pub(crate) struct Uci {
    #[command(flatten)]
    net: NetFlag,
}

#[derive(Args)]
pub(super) struct NetFlag {
    /// A network's file, or "none" for an evaluator without weights [default: none]
    #[arg(long, value_name = "FILE")]
    net: Option<PathBuf>,
}

impl NetFlag {
    pub(super) fn load(&self) -> Result<Option<Arc<Network>>, Exit> {
        let Some(path) = self.net.as_deref().filter(|path| path.as_os_str() != NO_NETWORK) else {
            return Ok(None);
        };
        Ok(Some(Arc::new(Network::new(&NetworkFile::read(path)?.weights))))
    }
}

impl Uci {
    pub(super) fn run(self) -> Result<(), Exit> {
        let variant = if self.net.net.is_some() { Variant::PawnWars } else { Variant::Chess };
        uci::serve(variant, self.net.load()?)
    }
}
