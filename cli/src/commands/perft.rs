//! `plymill perft`

use std::fmt::Display;

use clap::{Args, ValueEnum};

use crate::exit::{Exit, note, print};

/// Count the move sequences of a given length, to check the move generator
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill perft --fen '4k3/8/8/8/8/8/8/4K2R w K -' --depth 5
  plymill perft --variant pawnwars --depth 6")]
pub(crate) struct Perft {
    /// The position [default: the start of a game]
    #[arg(long)]
    fen: Option<String>,
    /// The length of the sequences, in plies (moves of either side)
    #[arg(long, value_name = "PLIES", value_parser = clap::value_parser!(u32).range(..=32))]
    depth: u32,
    /// The game whose rules apply
    #[arg(long, ignore_case = true, default_value = "chess")]
    variant: Variant,
}

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    Chess,
    Pawnwars,
}

impl Perft {
    pub(super) fn run(self) -> Result<(), Exit> {
        print(match self.variant {
            Variant::Chess => {
                let (position, irregularities) = self.position(plymill_chess::parse_position)?;
                irregularities.iter().for_each(|irregularity| note(format_args!("note: {irregularity}")));
                plymill_mate::perft(&position, self.depth)
            }
            Variant::Pawnwars => self.position(str::parse::<plymill_pawnwars::Position>)?.perft(self.depth),
        })
    }

    fn position<P: Default, E: Display>(&self, parse: impl Fn(&str) -> Result<P, E>) -> Result<P, Exit> {
        let parsed = self.fen.as_deref().map(parse).transpose();
        parsed.map(Option::unwrap_or_default).map_err(Exit::of_fen)
    }
}
