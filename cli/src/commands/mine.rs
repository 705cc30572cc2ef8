//! `plymill mine`

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, value_parser};
use encoding_rs::Encoding;
use plymill_client::Inputs;
use plymill_job_mine::{DEFAULT_HUNT, DEFAULT_MATE, LONGEST_HUNT, LONGEST_MATE};
use plymill_proto::v1;

use crate::exit::Exit;
use crate::flags::{JobFlags, values};
use crate::follow::Rows;
use crate::output::OutputArgs;

/// Find the forced mates in games, and grade them as puzzles
#[derive(Args)]
#[command(mut_arg("trees", |arg| arg.hide(true)), mut_arg("grade", |arg| arg.hide(true)))]
#[command(after_help = "\
Examples:
  plymill mine examples/games.pgn
  plymill mine my-games.pgn --player me --missed --sort easiest --first 12 --output sheet.html
  plymill mine twic1600g.zip --theme sacrifice --length 3- --output study.pgn
  plymill mine lichess_db_standard_rated_2024-01.pgn.zst --format lichess --output puzzles.csv")]
pub(crate) struct Mine {
    /// Games in PGN; plain, .gz, .zst, .bz2 or .zip; a folder; - for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Find every mate within so many moves
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MATE, value_parser = value_parser!(u8).range(1..=i64::from(LONGEST_MATE)))]
    mate: u8,
    /// Also look for longer mates, up to so many moves, on a fixed budget; 0 for none
    #[arg(long, value_name = "M", default_value_t = DEFAULT_HUNT, value_parser = value_parser!(u8).range(..=i64::from(LONGEST_HUNT)))]
    hunt: u8,
    /// Write every position with a forced mate, and not only the sound puzzle of each combination
    #[arg(long)]
    all: bool,
    /// Only the mates that the player missed
    #[arg(long)]
    missed: bool,
    /// Only the mates of this player, named as in the White and Black tags, in any letter case
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Such as latin1 or windows-1251 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    job: JobFlags,
}

impl Mine {
    pub(super) async fn run(self) -> Result<(), Exit> {
        self.output.destination.refuse_to_overwrite(&self.files)?;
        if self.files.is_empty() && io::stdin().is_terminal() {
            return Err(Exit::usage("nothing to mine: give a file of games, or - for standard input"));
        }
        let spec = plymill_job_mine::spec(v1::MineSpec {
            mate: Some(self.mate.into()),
            hunt: Some(self.hunt.into()),
            all: self.all,
            missed: self.missed,
            player: self.player,
        });
        let inputs = Inputs::of_games(&self.files, self.encoding)?;
        let output = self.job.open_output(self.output.asks_for_output(), || self.output.open_mined())?;
        // Nobody could ask for the other rows later.
        let rows = if self.job.is_kept() { Rows::All } else { Rows::Chosen };
        self.job.write_rows(self.job.open_session()?, spec, inputs, output, rows).await
    }
}
