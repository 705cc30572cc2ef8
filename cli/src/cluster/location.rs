//! The flags that say which coordinator to use.

use std::path::PathBuf;

use clap::Args;
use plymill_proto::Connection;

use super::{Access, ServerUrl};
use crate::exit::Exit;

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct Location {
    /// Use this coordinator, in place of one inside this process
    #[arg(long, env = "PLYMILL_SERVER", value_name = "URL")]
    pub server: Option<ServerUrl>,
    /// Without a server: keep jobs in this store, so that they can be resumed and read again
    #[arg(long, value_name = "DIR", conflicts_with = "server")]
    pub data: Option<PathBuf>,
    #[command(flatten)]
    pub access: Access,
}

/// For a command that cannot do without a coordinator.
#[derive(Args)]
pub(crate) struct Remote {
    /// The coordinator
    #[arg(long, env = "PLYMILL_SERVER", value_name = "URL")]
    server: ServerUrl,
    #[command(flatten)]
    access: Access,
}

impl Remote {
    pub(crate) fn connect(&self) -> Result<Connection, Exit> {
        self.access.connect(&self.server)
    }
}
