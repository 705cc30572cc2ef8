//! `plymill credentials`

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use plymill_client::InputError;
use plymill_coordinator::{CredentialsFolder, Holder, Role, Signer};
use plymill_system::Readers;
use serde_json::json;
use tracing::Level;

use crate::exit::{Exit, note, print};
use crate::listing::Listing;
use crate::logging;

/// Manage a coordinator's TLS certificate, and the tokens of its users and workers
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  plymill credentials init secrets --host coordinator.example
  plymill credentials add secrets ada --role user --output ada.token
  plymill coordinator --data store --credentials secrets --listen 0.0.0.0:7450")]
pub(crate) enum CredentialsCommand {
    /// Make a folder with a new certificate, its keys and an empty list of tokens; nothing is overwritten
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
    /// Replace cert.pem with one that lasts two years from now; the tokens stay
    #[command(after_help = "\
A coordinator serves the new certificate once it is restarted.

Examples:
  plymill credentials renew secrets
  plymill credentials renew secrets --new-authority")]
    Renew {
        #[command(flatten)]
        folder: Folder,
        /// The names and IP addresses to certify [default: those of the present certificate]
        #[arg(long = "host", value_name = "NAME", num_args = 1.., value_delimiter = ',')]
        hosts: Option<Vec<String>>,
        /// Sign with a new authority, as a folder without ca-key.pem must; every caller then needs the new ca.pem
        #[arg(long)]
        new_authority: bool,
    },
    /// Make a token and print it; it cannot be shown again
    #[command(
        after_help = "Example:\n  plymill credentials add secrets farm --role worker --output farm.token"
    )]
    Add {
        #[command(flatten)]
        folder: Folder,
        /// The name of its holder; a user's jobs belong to this name
        name: String,
        /// What it allows: a worker does work; a user submits jobs, reads all of them and changes their own;
        /// an admin may change any
        #[arg(long, value_name = "worker|user|admin")]
        role: Role,
        /// Write the token to this new file, which only you can read
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Withdraw a token, which also takes effect on a coordinator that is running
    #[command(after_help = "Example:\n  plymill credentials revoke secrets ada")]
    Revoke {
        #[command(flatten)]
        folder: Folder,
        /// The name of the token's holder
        name: String,
    },
    /// List the tokens' names and roles, and say when the certificate expires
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

    /// The file is made first, since the token cannot be had again.
    fn add_to_file(&self, holder: Holder, path: &Path) -> Result<(), Exit> {
        let unwritable = |error| Exit::from(InputError::Unwritable(path.into(), error));
        let mut file = plymill_system::create_new(path, &Readers::Private).map_err(unwritable)?;
        let written = self.open().add(holder).map_err(Exit::usage).and_then(|token| {
            writeln!(file, "{token}").and_then(|()| plymill_disk::sync_file(&file, path)).map_err(unwritable)
        });
        written.inspect_err(|_| drop(fs::remove_file(path)))
    }

    fn tell_validity(&self) {
        let path = self.path.join("cert.pem");
        let warn = |warning| logging::write(Level::WARN, format_args!("warning: {warning}"));
        match self.open().validity() {
            Ok(Some(validity)) => match validity.warning() {
                Some(warning) => warn(format!("{}: {warning}", path.display())),
                None => note(format_args!("{} is valid until {}.", path.display(), validity.last_day())),
            },
            Ok(None) => {}
            Err(cause) => warn(cause.to_string()),
        }
    }
}

impl CredentialsCommand {
    pub(super) fn run(self) -> Result<(), Exit> {
        match self {
            Self::Init { folder, hosts } => {
                folder.open().init(&hosts).map_err(Exit::usage)?;
                note(format_args!(
                    "Give callers {} and a token from `plymill credentials add`. Keep key.pem and ca-key.pem secret.",
                    folder.path.join("ca.pem").display()
                ));
                Ok(())
            }
            Self::Renew { folder, hosts, new_authority } => {
                let signer = if new_authority { Signer::NewAuthority } else { Signer::SameAuthority };
                folder.open().renew(hosts, signer).map_err(Exit::usage)?;
                folder.tell_validity();
                match signer {
                    Signer::SameAuthority => {
                        note("Restart the coordinator. Other machines need nothing new.")
                    }
                    Signer::NewAuthority => note(format_args!(
                        "First give every caller the new {}, which also trusts the old certificate, and restart \
                         the workers. Then restart the coordinator.",
                        folder.path.join("ca.pem").display()
                    )),
                }
                Ok(())
            }
            Self::Add { folder, name, role, output: Some(path) } => {
                folder.add_to_file(Holder { name, role }, &path)
            }
            Self::Add { folder, name, role, output: None } => {
                print(folder.open().add(Holder { name, role }).map_err(Exit::usage)?)
            }
            Self::Revoke { folder, name } => folder.open().revoke(&name).map_err(Exit::usage),
            Self::List { folder, listing } => {
                let holders = folder.open().holders().map_err(Exit::usage)?.into_iter();
                folder.tell_validity();
                listing.print(
                    &holders
                        .map(|Holder { name, role }| json!({"name": name, "role": role.name()}))
                        .collect(),
                )
            }
        }
    }
}
