//! Syncs the log, and counts how often in a file of its own.
//!
//! sled takes damage in its log for the end of the log, and starts without all that follows.
//! The log holds the same count, so such a loss shows when the store is opened.

use std::fs::File;
use std::io::{ErrorKind, Read, Result, Seek, Write};
use std::path::Path;

use super::folder;

pub(super) struct CommitCounter {
    /// sled's own flush does not fully sync it.
    log: File,
    /// It is not synced, so after a power cut it may lag. It is never ahead of the log.
    count: File,
}

impl CommitCounter {
    pub(super) fn open(store: &Path) -> Result<Self> {
        let open =
            |name| File::options().read(true).write(true).create(true).truncate(false).open(store.join(name));
        Ok(Self { log: open(folder::LOG)?, count: open(folder::COMMITS)? })
    }

    pub(super) fn commits(&self) -> Result<u64> {
        let mut count = [0; 8];
        match self.rewound()?.read_exact(&mut count) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(0),
            read => read.map(|()| u64::from_be_bytes(count)),
        }
    }

    /// The log must have been flushed with this count in it.
    pub(super) fn sync(&self, commits: u64) -> Result<()> {
        self.log.sync_data()?;
        self.rewound()?.write_all(&commits.to_be_bytes())
    }

    fn rewound(&self) -> Result<&File> {
        (&self.count).rewind().map(|()| &self.count)
    }
}
