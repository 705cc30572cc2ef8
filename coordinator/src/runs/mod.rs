//! The runs that clients report. A run lives in its client, so what is kept here is only a copy to be shown.

mod book;
mod files;
mod limits;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use plymill_proto::v1::Run;
use tokio::sync::Mutex;
use tonic::Status;

use self::book::RunBook;
use self::limits::{BadReport, MOST_RUNS};
use crate::{Identity, off_runtime};

/// However long the leases are, a killed client shows within this time.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
enum RunError {
    #[error(transparent)]
    Bad(#[from] BadReport),
    #[error("run {id} belongs to {owner:?}, and only its owner or an admin may report it")]
    NotOwner { id: String, owner: String },
    #[error("this coordinator keeps {MOST_RUNS} runs, and all of them are running")]
    TooMany,
    #[error("the coordinator cannot keep the report: {}", plymill_disk::explain(.0))]
    Unwritten(#[from] io::Error),
}

impl From<RunError> for Status {
    fn from(error: RunError) -> Self {
        let status = match error {
            RunError::Bad(_) => Self::invalid_argument,
            RunError::NotOwner { .. } => Self::permission_denied,
            RunError::TooMany => Self::resource_exhausted,
            RunError::Unwritten(_) => Self::unavailable,
        };
        status(error.to_string())
    }
}

#[derive(Clone)]
pub struct RunService {
    book: Arc<Mutex<RunBook>>,
    heartbeat: Duration,
}

impl RunService {
    /// The store must be open, which keeps other processes out of its folder.
    pub(crate) fn open(store: &Path, lease: Duration) -> Self {
        let silence = lease.min(LONGEST_SILENCE);
        Self { book: Arc::new(Mutex::new(RunBook::open(store, silence))), heartbeat: silence / 3 }
    }

    /// Gives the time within which the next report is due.
    pub(crate) async fn report(&self, caller: Identity, run: Run) -> Result<Duration, Status> {
        let mut book = self.book.clone().lock_owned().await;
        off_runtime(move || book.take(&caller, run, Instant::now())).await??;
        Ok(self.heartbeat)
    }

    /// The unfinished runs first, and then the newest.
    pub async fn all(&self) -> Vec<Arc<Run>> {
        self.book.lock().await.list(Instant::now())
    }
}
