//! `plymill uci`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use plymill_client::{BUILT_IN, NetworkFile};
use plymill_net::Network;

use crate::exit::Exit;
use crate::uci::{self, Variant};

/// Find mates or play Pawn Wars as a UCI engine, for chess GUIs and match runners
#[derive(Args)]
#[command(after_help = "\
It starts in standard chess, or in Pawn Wars if --net is given. The option UCI_Variant changes that.
A link or copy of the program that is named plymill-uci needs no argument.

Examples:
  plymill uci --net builtin
  printf 'position fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\\ngo mate 2\\n' | plymill uci")]
pub(crate) struct Uci {
    #[command(flatten)]
    net: NetFlag,
}

#[derive(Args)]
pub(super) struct NetFlag {
    /// A network's file, builtin, or none for an evaluator without weights [default: builtin]
    #[arg(long, value_name = "NET")]
    net: Option<PathBuf>,
}

impl NetFlag {
    pub(super) fn load(&self) -> Result<Option<Arc<Network>>, Exit> {
        let file = NetworkFile::of_player(self.net.as_deref().unwrap_or(Path::new(BUILT_IN)))?;
        Ok(file.map(|file| Arc::new(Network::new(&file.weights))))
    }
}

impl Uci {
    pub(super) fn run(self) -> Result<(), Exit> {
        let variant = if self.net.net.is_some() { Variant::PawnWars } else { Variant::Chess };
        uci::serve(variant, self.net.load()?)
    }
}
