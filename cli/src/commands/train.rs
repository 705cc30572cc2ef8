//! `plymill train`

use crate::exit::Exit;

#[derive(clap::Args)]
pub(crate) struct Train {}

impl Train {
    pub(super) async fn run(self) -> Result<(), Exit> {
        Ok(())
    }
}
