//! `plymill ending`

use std::cmp::Reverse;
use std::time::Instant;

use bytesize::ByteSize;
use clap::Args;
use plymill_job_api::fields::round;
use plymill_pawnwars::{Move, Outcome, Position, Tablebase, Unsolved};
use serde_json::{Value, json};

use crate::exit::{Exit, note};
use crate::flags::{memory, table_bytes};
use crate::listing::Listing;

/// Solve an ending exactly, and give the result of every move
#[derive(Args)]
#[command(after_help = "\
The value is 1, 0 or -1 for the side to move. The plies run up to and including the winning move.
The fifty-move rule and repetition are ignored. Exit status 3 means that the ending does not fit.

Example:
  plymill ending --fen '7k/ppp5/8/PPP5/8/8/8/7K w - -'")]
pub(crate) struct Ending {
    /// The Pawn Wars position to solve, as a FEN
    #[arg(long, required_unless_present = "all")]
    fen: Option<String>,
    /// Solve every ending of up to three pawns, and say how much time and memory that took
    #[arg(long, conflicts_with = "fen")]
    all: bool,
    /// The most memory for the tablebase, such as 64MB or 2GiB [default: 512MiB, or half of a
    /// container's or Slurm job's memory if that is less]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<ByteSize>,
    #[command(flatten)]
    listing: Listing,
}

impl Ending {
    pub(super) fn run(self) -> Result<(), Exit> {
        let bytes = table_bytes(self.memory);
        let mut tablebase = Tablebase::new(bytes);
        let began = Instant::now();
        let unsolved = |cause| match cause {
            Unsolved::TooLarge => Exit::failed(format_args!(
                "the ending does not fit in {}; give it more with --memory",
                ByteSize(bytes as u64)
            )),
            _ => Exit::failed(cause),
        };
        let Some(fen) = &self.fen else {
            tablebase.solve_all().map_err(unsolved)?;
            let seconds = round(began.elapsed().as_secs_f64(), 3);
            let (structures, bytes) = (tablebase.structures(), tablebase.bytes());
            return self
                .listing
                .print(&json!({ "structures": structures, "bytes": bytes, "seconds": seconds }));
        };
        let given: Position = fen.parse().map_err(Exit::of_fen)?;
        let position = given.with_fresh_clock();
        let (outcome, mut moves) = match position.ending() {
            Some(ending) => {
                note(format_args!("The game is over ({}).", ending.name().replace('_', " ")));
                (ending.winner(&position).map_or(Outcome::Draw, |_| Outcome::Loss { plies: 0 }), Vec::new())
            }
            None => {
                let solution = tablebase.solve(&position, || true).map_err(unsolved)?;
                (solution.outcome(), solution.moves().to_vec())
            }
        };
        moves.sort_by_key(|&(played, outcome)| (Reverse(outcome), played.to_string()));
        let row = |(played, outcome): (Move, Outcome)| {
            json!({
                "san": position.san(played), "uci": played.to_string(),
                "value": outcome.value(), "plies": outcome.plies(),
            })
        };
        self.listing.print(&json!({
            "fen": given.to_string(),
            "value": outcome.value(),
            "plies": outcome.plies(),
            "moves": moves.into_iter().map(row).collect::<Value>(),
        }))
    }
}
