//! `plymill store`

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum StoreCommand {}

impl StoreCommand {
    pub(super) fn run(self) -> Result<(), Exit> {
        match self {}
    }
}
