//! The flags that say which coordinator to use, whom to trust, and which token to show.

use std::path::PathBuf;

use clap::Args;
use plymill_client::{Access, Location, Setup};
use plymill_transport::{Connection, ServerUrl};

use crate::exit::Exit;
use crate::{kinds, notices};

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
pub(crate) struct ClusterFlags {
    /// The address of the coordinator that keeps the jobs, such as localhost or https://host:7450
    #[arg(long, env = "PLYMILL_SERVER", value_name = "URL")]
    server: Option<ServerUrl>,
    /// Without a server: the folder of a store, which keeps jobs so that they can be resumed and read again
    #[arg(long, value_name = "DIR", conflicts_with = "server")]
    data: Option<PathBuf>,
    #[command(flatten)]
    access: AccessFlags,
}

impl ClusterFlags {
    pub(crate) fn location(&self) -> Location {
        let server = self.server.clone().map(Location::Server);
        server.or(self.data.clone().map(Location::Store)).unwrap_or(Location::Temporary)
    }

    pub(crate) fn setup(&self) -> Setup {
        Setup { kinds: kinds::all(), access: self.access.access(), on_notice: notices::tell }
    }
}

/// For a command that cannot do without a coordinator.
#[derive(Args)]
pub(crate) struct Remote {
    /// The address of the coordinator, such as localhost or https://host:7450
    #[arg(long, env = "PLYMILL_SERVER", value_name = "URL")]
    server: ServerUrl,
    #[command(flatten)]
    access: AccessFlags,
}

impl Remote {
    pub(crate) fn connect(&self) -> Result<Connection, Exit> {
        Ok(self.access.access().connect(&self.server)?)
    }
}

#[derive(Args)]
pub(crate) struct AccessFlags {
    /// For an https server: the certificate of the authority that vouches for it [default: the system's
    /// authorities]
    #[arg(long, env = "PLYMILL_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
    /// A file that holds your token [default: the token in PLYMILL_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Send the token to another machine even over plain http, where others can read it
    #[arg(long)]
    insecure_token: bool,
}

impl AccessFlags {
    pub(crate) fn access(&self) -> Access {
        Access {
            ca: self.ca.clone(),
            token_file: self.token_file.clone(),
            insecure_token: self.insecure_token,
        }
    }
}
