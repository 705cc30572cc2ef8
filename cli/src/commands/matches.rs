//! `plymill match`

use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Match {}

impl Match {
    pub(super) async fn run(self) -> Result<(), Exit> {
        Ok(())
    }
}
