//! Plain files for what open items set aside, such as the parts of a large tree. None outlasts a restart.
//!
//! sled would take many times their size in memory to write and remove them, and hold up every commit meanwhile.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use plymill_job_api::JobId;

const FOLDER: &str = "plymill-aside";

pub(super) struct AsideFolder(PathBuf);

pub(super) enum AsideChange {
    Append(Vec<u8>),
    Remove,
}

impl AsideFolder {
    /// The store must be locked.
    pub(super) fn emptied(store: &Path) -> io::Result<Self> {
        let folder = store.join(FOLDER);
        match fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(Self(folder)),
        }
    }

    pub(super) fn change(&self, job: JobId, item: u64, change: AsideChange) -> io::Result<()> {
        match change {
            AsideChange::Append(bytes) => {
                fs::create_dir_all(&self.0)?;
                File::options().append(true).create(true).open(self.file(job, item))?.write_all(&bytes)
            }
            // One that is left goes at the next start.
            AsideChange::Remove => fs::remove_file(self.file(job, item)).or(Ok(())),
        }
    }

    pub(super) fn read(&self, job: JobId, item: u64) -> io::Result<Vec<u8>> {
        fs::read(self.file(job, item))
    }

    fn file(&self, job: JobId, item: u64) -> PathBuf {
        self.0.join(format!("{job}-{item}"))
    }
}
