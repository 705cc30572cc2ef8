//! `plymill perft`

use clap::Args;

use crate::exit::{Exit, print};

/// Count the move sequences of a given length, to check the move generator
#[derive(Args)]
#[command(after_help = "Example:\n  plymill perft --fen '4k3/8/8/8/8/8/8/4K2R w K -' --depth 5")]
pub(crate) struct Perft {
    /// The position [default: the start of a game]
    #[arg(long)]
    fen: Option<String>,
    /// In plies
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=32))]
    depth: u32,
}

impl Perft {
    pub(super) fn run(self) -> Result<(), Exit> {
        let position = match &self.fen {
            Some(fen) => {
                plymill_puzzles::parse_position(fen)
                    .map_err(|error| Exit::Usage(format!("--fen: {error}")))?
                    .0
            }
            None => Default::default(),
        };
        print(plymill_mate::perft(&position, self.depth))
    }
}
