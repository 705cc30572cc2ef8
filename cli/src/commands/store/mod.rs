//! `plymill store`

mod backup;
mod restore;

use std::path::PathBuf;

use clap::Subcommand;
use plymill_coordinator::{Findings, StoreError, check_store};
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::kinds;
use crate::listing::Listing;

/// Check, back up and restore a store, the folder in which jobs are kept
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  plymill store check --data store
  plymill store backup --data store --output store.backup")]
pub(crate) enum StoreCommand {
    /// Read the whole store, replay every game and verify every tree; exit with 1 on a fault
    #[command(after_help = "Example:\n  plymill store check --data store --json")]
    Check {
        /// The store's folder
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
        #[command(flatten)]
        listing: Listing,
    },
    Backup(backup::Backup),
    Restore(restore::Restore),
}

impl StoreCommand {
    pub(super) async fn run(self) -> Result<(), Exit> {
        match self {
            Self::Check { data, listing } => {
                let findings = check_store(&data, &kinds::all()).map_err(of_store)?;
                // The exit status must not depend on whether anyone read to the end.
                match listing.print(&fields(&findings)) {
                    Ok(()) | Err(Exit::PipeClosed) if findings.fault_count > 0 => Err(Exit::Flagged),
                    printed => printed,
                }
            }
            Self::Backup(backup) => backup.run().await,
            Self::Restore(restore) => restore.run().await,
        }
    }
}

fn fields(findings: &Findings) -> Value {
    let faults = findings
        .faults
        .iter()
        .map(|fault| json!({ "job": fault.job, "item": fault.item, "cause": fault.cause }));
    json!({
        "jobs": findings.jobs, "results": findings.results, "trees": findings.blobs,
        "networks": findings.files, "fault_count": findings.fault_count,
        "faults": faults.collect::<Value>(),
    })
}

async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Exit> {
    tokio::task::spawn_blocking(work).await.map_err(Exit::failed)
}

fn of_store(error: StoreError) -> Exit {
    match error {
        StoreError::Missing(_) => Exit::usage(error),
        StoreError::Locked(folder) => Exit::Failed(format!(
            "the store in {} is in use by another process; stop that first",
            folder.display()
        )),
        _ => Exit::failed(error),
    }
}
