//! The ways in which the store fails.

use std::fmt::{self, Display, Formatter};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use plymill_disk::Full;
use plymill_job_api::ReadError;

use super::file_system::Lack;
use super::folder::COMMITS;
use super::label::FORMAT;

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
    #[error("the store in {0} has format {1}, and this release reads format {FORMAT}; use a newer Plymill")]
    Newer(PathBuf, u64),
    #[error(
        "a store cannot be in {folder}: its file system {lack}; {} a folder on a local disk",
        if *.temporary { "set TMPDIR to" } else { "give --data" }
    )]
    Unfit { folder: PathBuf, lack: Lack, temporary: bool },
    #[error("{0}; free some space and start again")]
    Full(FullDisk),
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

#[derive(Debug)]
pub struct FullDisk {
    pub(super) cause: Full,
    place: Place,
}

#[derive(Debug)]
enum Place {
    /// Callers over the network are not told.
    Untold,
    Kept(PathBuf),
    Temporary(PathBuf),
}

impl Display for FullDisk {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { cause, place } = self;
        match place {
            Place::Untold => write!(f, "the coordinator cannot write its store: {cause}"),
            Place::Kept(folder) => write!(
                f,
                "cannot write the store in {}: {cause}; nothing that was acknowledged is lost",
                folder.display()
            ),
            Place::Temporary(folder) => {
                write!(f, "cannot write the temporary store in {}: {cause}", folder.display())
            }
        }
    }
}

impl StoreError {
    pub(crate) fn in_folder(self, folder: &Path, temporary: bool) -> Self {
        let Self::Full(disk) = self else { return self };
        let place = if temporary { Place::Temporary } else { Place::Kept };
        Self::Full(FullDisk { place: place(folder.into()), ..disk })
    }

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

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Full::of(&error).map_or(Self::Io(error), |cause| Self::Full(FullDisk { cause, place: Place::Untold }))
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
