//! The ways in which the store fails.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use plymill_job_api::ReadError;

use super::FORMAT_VERSION;
use super::folder::COMMITS;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no store in {0}")]
    Missing(PathBuf),
    #[error(
        "the store in {0} is in use by another process; if that is a coordinator, reach it with --server"
    )]
    Locked(PathBuf),
    #[error("cannot open the store in {0}: {1}")]
    Open(PathBuf, io::Error),
    #[error(
        "the store in {0} has format {1}, and this release reads format {FORMAT_VERSION}; use a newer Plymill"
    )]
    Newer(PathBuf, u64),
    #[error(
        "the store's disk is full ({0}); nothing that was acknowledged is lost; free some space and start again"
    )]
    Full(ErrorKind),
    #[error("the store failed: {0}")]
    Io(io::Error),
    #[error("the store's files are damaged: {0}; restore a backup")]
    Broken(String),
    #[error(
        "the store's log is damaged, and has lost its last {0} commits; restore a backup, \
         or remove the file {COMMITS} to go on with what is left"
    )]
    Lost(u64),
    #[error("{}", ReadError::Damaged)]
    Damaged,
}

impl StoreError {
    pub(super) fn while_opening(self, folder: &Path) -> Self {
        match self {
            // sled has no kind of error for this.
            Self::Io(error) if error.to_string().contains("could not acquire lock") => {
                Self::Locked(folder.into())
            }
            Self::Io(error) => Self::Open(folder.into(), error),
            other => other,
        }
    }
}

/// A quota, or a limit on the size of files, is a full disk to whoever meets it.
pub(super) fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        if is_full(&error) { Self::Full(error.kind()) } else { Self::Io(error) }
    }
}

impl From<sled::Error> for StoreError {
    fn from(error: sled::Error) -> Self {
        match error {
            sled::Error::Io(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Self::Broken("the log is cut short".into())
            }
            sled::Error::Io(error) => error.into(),
            sled::Error::Corruption { .. } => Self::Broken("a part fails its checksum".into()),
            other => Self::Broken(other.to_string()),
        }
    }
}

impl From<prost::DecodeError> for StoreError {
    fn from(_: prost::DecodeError) -> Self {
        Self::Damaged
    }
}
