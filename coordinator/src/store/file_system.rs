//! Finds out whether a folder's file system can hold a store, before sled fails on it in words of its own.

use std::fmt::{self, Display, Formatter};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use plymill_system::is_unsupported;

const PROBE: &str = ".plymill-probe";

#[derive(Clone, Copy, Debug)]
pub enum Lack {
    Locks,
    Syncs,
}

impl Display for Lack {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Locks => "has no locks, so two processes could write to it at once",
            Self::Syncs => "refuses to sync, so a power cut could lose what was acknowledged",
        })
    }
}

/// Makes the folder if it is missing.
pub(super) fn lack(folder: &Path) -> io::Result<Option<Lack>> {
    fs::create_dir_all(folder)?;
    let path = folder.join(PROBE);
    let lack = try_out(&File::create(&path)?);
    fs::remove_file(path).ok();
    lack
}

fn try_out(probe: &File) -> io::Result<Option<Lack>> {
    // A lock that someone else holds shows as well as our own that there are locks.
    let failure = match probe.try_lock() {
        Err(TryLockError::Error(error)) => Some((error, Lack::Locks)),
        Ok(()) | Err(TryLockError::WouldBlock) => probe.sync_all().err().map(|error| (error, Lack::Syncs)),
    };
    failure.map(|(error, lack)| if is_unsupported(&error) { Ok(lack) } else { Err(error) }).transpose()
}
