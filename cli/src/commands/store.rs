//! `plymill store`

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use clap::Subcommand;
use plymill_coordinator::{BackupError, Findings, StoreError, back_up_store, check_store, restore_store};
use serde_json::{Value, json};

use crate::exit::{Exit, note};
use crate::listing::Listing;
use crate::{kinds, sink};

/// Check, back up and restore a store that no coordinator is using
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  plymill store check --data store
  plymill store backup --data store --output store.backup")]
pub(crate) enum StoreCommand {
    /// Read everything, replay every game and verify every tree; exit with 1 on a fault
    #[command(after_help = "Example:\n  plymill store check --data store --json")]
    Check {
        /// The store's folder
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
        #[command(flatten)]
        listing: Listing,
    },
    /// Write every job to one compressed file
    #[command(after_help = "Example:\n  plymill store backup --data store --output store.backup")]
    Backup {
        /// The store's folder
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
        /// The file, which appears once it is complete; - for standard output
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
    /// Make a store from a backup, without the disk space that deleted jobs took
    #[command(after_help = "Example:\n  plymill store restore store.backup --data new-store")]
    Restore {
        /// The backup, or - for standard input
        file: PathBuf,
        /// A new or empty folder; the store appears in it once it is complete
        #[arg(long, value_name = "DIR")]
        data: PathBuf,
    },
}

impl StoreCommand {
    pub(super) fn run(self) -> Result<(), Exit> {
        match self {
            Self::Check { data, listing } => {
                let findings = check_store(&data, &kinds::all()).map_err(of_store)?;
                // The exit status must not depend on whether anyone read to the end.
                match listing.print(&fields(&findings)) {
                    Ok(()) | Err(Exit::PipeClosed) if findings.fault_count > 0 => Err(Exit::Flagged),
                    printed => printed,
                }
            }
            Self::Backup { data, output } => back_up(&data, &output),
            Self::Restore { file, data } => restore(&file, &data),
        }
    }
}

fn fields(findings: &Findings) -> Value {
    let faults = findings.faults.iter();
    json!({
        "jobs": findings.jobs, "results": findings.results, "trees": findings.blobs,
        "networks": findings.files, "fault_count": findings.fault_count,
        "faults": faults.map(|fault| json!({"job": fault.job, "item": fault.item, "cause": fault.cause})).collect::<Value>(),
    })
}

fn back_up(data: &Path, path: &Path) -> Result<(), Exit> {
    let to_stdout = path == Path::new("-");
    let target = path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let folder = target.and_then(|target| target.parent()?.canonicalize().ok()).filter(|_| !to_stdout);
    if folder.is_some() && folder == data.canonicalize().ok() {
        return Err(Exit::of_file(path, "it is among the store's own files; write the backup elsewhere"));
    }
    let failed = |error| match error {
        BackupError::Store(error) => of_store(error),
        other => Exit::Failed(format!("cannot write {}: {other}", path.display())),
    };
    let (sink, draft) = sink::open_sink(path)?;
    let jobs = back_up_store(data, sink).map_err(failed)?;
    if let Some(draft) = draft {
        let sync_folder = |()| folder.map_or(Ok(()), |folder| File::open(folder)?.sync_all());
        draft.publish().and_then(sync_folder).map_err(BackupError::of_writing).map_err(failed)?;
    }
    note(format_args!("Backed up {}.", count(jobs)));
    Ok(())
}

fn restore(path: &Path, data: &Path) -> Result<(), Exit> {
    let restored = if path == Path::new("-") {
        restore_store(io::stdin().lock(), data)
    } else {
        restore_store(BufReader::new(File::open(path).map_err(|error| Exit::of_file(path, error))?), data)
    };
    let jobs = restored.map_err(|error| match error {
        BackupError::Store(error) => of_store(error),
        BackupError::Full(_) => Exit::Failed(format!("cannot restore into {}: {error}", data.display())),
        BackupError::NotEmpty(..) => Exit::usage(error),
        _ => Exit::of_file(path, error),
    })?;
    note(format_args!("Restored {} into {}.", count(jobs), data.display()));
    Ok(())
}

fn count(jobs: u64) -> String {
    format!("{jobs} {}", if jobs == 1 { "job" } else { "jobs" })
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
