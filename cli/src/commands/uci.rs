//! `plymill uci`

use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Uci {}

impl Uci {
    pub(super) fn run(self) -> Result<(), Exit> {
        Ok(())
    }
}
