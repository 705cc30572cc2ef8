//! `plymill credentials`

use std::path::PathBuf;

use clap::{Args, Subcommand};
use plymill_coordinator::{CredentialsFolder, Holder, Role};
use serde_json::json;

use crate::exit::{Exit, note, print};
use crate::listing::Listing;

/// Make a coordinator's certificate, and give out and revoke its tokens
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  plymill credentials init secrets --host coordinator.example
  plymill credentials add secrets ada --role user > ada.token
  plymill coordinator --data store --credentials secrets --listen 0.0.0.0:7450")]
pub(crate) enum CredentialsCommand {
    /// Make ca.pem, cert.pem, key.pem and tokens.toml; nothing is ever overwritten
    #[command(
        after_help = "Example:\n  plymill credentials init secrets --host coordinator.example --host 192.0.2.7"
    )]
    Init {
        #[command(flatten)]
        folder: Folder,
        /// The names and IP addresses by which callers reach the coordinator; loopback is always included
        #[arg(long = "host", value_name = "NAME", required = true, num_args = 1.., value_delimiter = ',')]
        hosts: Vec<String>,
    },
    /// Make a token and print it, this once
    #[command(after_help = "Example:\n  plymill credentials add secrets farm --role worker > farm.token")]
    Add {
        #[command(flatten)]
        folder: Folder,
        /// Whose it is; a user's jobs belong to this name
        name: String,
        /// A worker runs units; a user submits jobs, reads all and changes their own; an admin changes any
        #[arg(long, value_name = "worker|user|admin")]
        role: Role,
    },
    /// End a token, also on a coordinator that is running
    #[command(after_help = "Example:\n  plymill credentials revoke secrets ada")]
    Revoke {
        #[command(flatten)]
        folder: Folder,
        /// The token's name
        name: String,
    },
    /// List the tokens' names and roles
    #[command(after_help = "Example:\n  plymill credentials list secrets")]
    List {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        listing: Listing,
    },
}

#[derive(Args)]
pub(crate) struct Folder {
    /// The credentials folder
    #[arg(value_name = "DIR")]
    path: PathBuf,
}

impl Folder {
    fn open(&self) -> CredentialsFolder {
        CredentialsFolder::new(self.path.clone())
    }
}

impl CredentialsCommand {
    pub(super) fn run(self) -> Result<(), Exit> {
        match self {
            Self::Init { folder, hosts } => {
                folder.open().init(&hosts).map_err(Exit::usage)?;
                note(format_args!(
                    "Give callers {} and a token from `plymill credentials add`. Keep key.pem secret.",
                    folder.path.join("ca.pem").display()
                ));
                Ok(())
            }
            Self::Add { folder, name, role } => {
                print(folder.open().add(Holder { name, role }).map_err(Exit::usage)?)
            }
            Self::Revoke { folder, name } => folder.open().revoke(&name).map_err(Exit::usage),
            Self::List { folder, listing } => {
                let holders = folder.open().holders().map_err(Exit::usage)?.into_iter();
                listing.print(
                    &holders
                        .map(|Holder { name, role }| json!({"name": name, "role": role.name()}))
                        .collect(),
                )
            }
        }
    }
}
