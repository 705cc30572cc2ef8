//! The flags that say where games start.

use std::path::PathBuf;

use clap::Args;
use plymill_client::Openings;

use crate::exit::Exit;

#[derive(Args)]
pub(crate) struct OpeningFlags {
    /// Start every game from this position
    #[arg(long, conflicts_with = "openings")]
    fen: Option<String>,
    /// Start the games from the positions of this file in turn; it has one FEN or EPD record to a line
    #[arg(long, value_name = "FILE")]
    openings: Option<PathBuf>,
}

impl OpeningFlags {
    pub(crate) fn given(&self) -> Result<Option<Openings>, Exit> {
        match (&self.fen, &self.openings) {
            (Some(fen), _) => Ok(Some(Openings::of_fen(fen).map_err(Exit::of_fen)?)),
            (None, path) => Ok(path.as_deref().map(Openings::read).transpose()?),
        }
    }
}
