//! `plymill play`

use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Play {}

impl Play {
    pub(super) fn run(self) -> Result<(), Exit> {
        Ok(())
    }
}
