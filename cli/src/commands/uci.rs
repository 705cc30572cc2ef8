//! `plymill uci`

use clap::Args;

use crate::exit::Exit;
use crate::flags::PlayerFlags;
use crate::uci::{self, Variant};

/// Act as a UCI engine that finds mates or plays Pawn Wars, for chess GUIs
#[derive(Args)]
#[command(after_help = "\
It starts in standard chess, or in Pawn Wars if --net is given. The option UCI_Variant changes that.
The program plymill-uci does the same with no argument.

Examples:
  plymill uci --net builtin
  printf 'position fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\\ngo mate 2\\n' | plymill uci")]
pub(crate) struct Uci {
    #[command(flatten)]
    player: PlayerFlags,
}

impl Uci {
    pub(super) fn run(self) -> Result<(), Exit> {
        let variant = if self.player.net.is_some() { Variant::PawnWars } else { Variant::Chess };
        uci::serve(variant, self.player.load()?)
    }
}
