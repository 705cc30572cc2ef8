//! `plymill store backup`

use std::env;
use std::path::{Path, PathBuf};

use clap::Args;
use plymill_client::{Error, back_up_server, draft};
use plymill_coordinator::{BackupError, StoreError, back_up_store, holds_store};
use plymill_disk::at_path;
use plymill_job_api::words::count;
use plymill_transport::ServerUrl;

use super::{of_store, off_runtime};
use crate::exit::{Exit, note};
use crate::flags::AccessFlags;
use crate::signals::Signals;
use crate::sink::open_sink;

/// It is read here and not by clap, which would have it conflict with `--data`.
const SERVER_VARIABLE: &str = "PLYMILL_SERVER";

/// Write every job to one compressed file
#[derive(Args)]
#[command(after_help = "\
Examples:
  plymill store backup --data store --output store.backup
  plymill store backup --server localhost --output store.backup")]
pub(crate) struct Backup {
    /// The folder of a store that no coordinator is using
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The address of a running coordinator; this needs an admin's token [default: the one in PLYMILL_SERVER]
    #[arg(long, value_name = "URL", conflicts_with = "data")]
    server: Option<ServerUrl>,
    /// Write to this file, which appears once it is complete; - for standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    access: AccessFlags,
}

enum Source {
    Folder(PathBuf),
    Server(ServerUrl),
}

impl Backup {
    pub(super) async fn run(self) -> Result<(), Exit> {
        let source = self.source()?;
        let mut signals = Signals::catch()?;
        tokio::select! {
            jobs = self.write(source) => note(format_args!("Backed up {}.", count(jobs?, "job"))),
            _ = signals.next() => return Err(Exit::Interrupted),
        }
        Ok(())
    }

    fn source(&self) -> Result<Source, Exit> {
        // A backup named `db` would take the place of a store's log, and a server may be on this machine.
        let is_store = |folder: PathBuf| match &self.data {
            Some(data) => Some(folder) == data.canonicalize().ok(),
            None => holds_store(&folder),
        };
        if self.output_folder().is_some_and(is_store) {
            let cause = "it is among the store's own files; write the backup elsewhere";
            return Err(Exit::of_file(&self.output, cause));
        }
        if let Some(data) = &self.data {
            return Ok(Source::Folder(data.clone()));
        }
        let server = match (&self.server, env::var(SERVER_VARIABLE)) {
            (Some(server), _) => server.clone(),
            (None, Ok(url)) => {
                url.parse().map_err(|cause| Exit::Usage(format!("{SERVER_VARIABLE}: {cause}")))?
            }
            (None, Err(_)) => {
                return Err(Exit::usage(
                    "name a coordinator with --server or PLYMILL_SERVER, or a store with --data",
                ));
            }
        };
        Ok(Source::Server(server))
    }

    /// The draft belongs to this future and to no thread, so it is gone as soon as the future is dropped.
    async fn write(&self, source: Source) -> Result<u64, Exit> {
        let path = self.output.clone();
        let (sink, draft) = if draft::is_written_directly(&path) {
            off_runtime(move || open_sink(&path)).await?
        } else {
            open_sink(&path)
        }?;
        let jobs = match source {
            Source::Folder(data) => {
                off_runtime(move || back_up_store(&data, sink)).await?.map_err(of_folder)?
            }
            Source::Server(server) => {
                back_up_server(&server, &self.access.access(), sink).await.map_err(failed)?
            }
        };
        if let Some(draft) = draft {
            draft.publish().map_err(Exit::of_output)?;
            if let Some(folder) = self.output_folder() {
                plymill_disk::sync_folder(&folder)
                    .map_err(|error| Exit::of_output(at_path(&folder, error)))?;
            }
        }
        Ok(jobs)
    }

    fn output_folder(&self) -> Option<PathBuf> {
        if self.output == Path::new("-") {
            return None;
        }
        let target = self.output.canonicalize().or_else(|_| std::path::absolute(&self.output)).ok()?;
        target.parent()?.canonicalize().ok()
    }
}

fn of_folder(error: BackupError) -> Exit {
    match error {
        BackupError::Store(StoreError::Locked(folder)) => Exit::Failed(format!(
            "the store in {} is in use by another process; if that is a coordinator, use --server",
            folder.display()
        )),
        BackupError::Store(error) => of_store(error),
        BackupError::Io(error) => failed(Error::Output(error)),
        other => Exit::failed(other),
    }
}

/// Unlike rows, a backup is of no use in part, so a pipe that closes early is a failure.
fn failed(error: Error) -> Exit {
    match error {
        Error::Output(_) => Exit::failed(error),
        other => other.into(),
    }
}
