//! `plymill credentials`

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum CredentialsCommand {}

impl CredentialsCommand {
    pub(super) fn run(self) -> Result<(), Exit> {
        match self {}
    }
}
