//! The flags that say what a mine job reads and looks for.

use std::path::PathBuf;

use clap::{Args, value_parser};
use encoding_rs::Encoding;
use plymill_client::{InputError, Inputs};
use plymill_job_api::Spec;
use plymill_job_mine::{DEFAULT_HUNT, DEFAULT_MATE, LONGEST_HUNT, LONGEST_MATE};
use plymill_proto::v1;

use super::values;

#[derive(Args)]
pub(crate) struct MineFlags {
    /// PGN files, which may be compressed (.gz, .zst, .bz2, .zip); a folder of them; or - for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Find every mate within this many moves
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MATE, value_parser = value_parser!(u8).range(1..=i64::from(LONGEST_MATE)))]
    mate: u8,
    /// Also make a short search for longer mates, of up to this many moves, which may miss some; 0 for none
    #[arg(long, value_name = "N", default_value_t = DEFAULT_HUNT, value_parser = value_parser!(u8).range(..=i64::from(LONGEST_HUNT)))]
    hunt: u8,
    /// Write every position with a forced mate, and not just one sound puzzle for each combination
    #[arg(long)]
    all: bool,
    /// Keep only the mates that the player missed
    #[arg(long)]
    missed: bool,
    /// Keep only the mates of this player, named as in the White and Black tags, in any letter case
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// The text encoding of the input, such as latin1 or windows-1251 [default: UTF-8, or what a byte order
    /// mark says]
    #[arg(long, value_name = "LABEL", value_parser = values::encoding)]
    encoding: Option<&'static Encoding>,
}

impl MineFlags {
    pub(crate) fn spec(&self) -> Spec {
        plymill_job_mine::spec(v1::MineSpec {
            mate: Some(self.mate.into()),
            hunt: Some(self.hunt.into()),
            all: self.all,
            missed: self.missed,
            player: self.player.clone(),
        })
    }

    pub(crate) fn inputs(&self) -> Result<Inputs, InputError> {
        Inputs::of_games(&self.files, self.encoding)
    }
}
