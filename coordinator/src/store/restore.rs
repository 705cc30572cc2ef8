//! Builds a store from a backup in a hidden folder, and moves it into place once it is complete.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, ErrorKind};
use std::path::{Path, PathBuf};

use super::backup::{BackupError, BackupReader};
use super::keys::StoreKey;
use super::{Store, StoreError, folder};

const DRAFT: &str = ".restoring";
/// A new volume has this folder, and still counts as empty.
const LOST_AND_FOUND: &str = "lost+found";
/// sled queues its writes in memory without bound.
const BYTES_PER_FLUSH: usize = 1 << 20;

/// Makes a store in a folder that is missing or empty. Returns the number of jobs.
pub fn restore_store(backup: impl BufRead, target: &Path) -> Result<u64, BackupError> {
    let backup = BackupReader::start(backup)?;
    let restore = || {
        let draft = Draft::start(target)?;
        let store = Store::open(&draft.path, false)?;
        let mut jobs = 0;
        let mut unflushed = 0;
        backup.read_all(|key, value| {
            jobs += u64::from(matches!(StoreKey::parse(&key), Some(StoreKey::Job(_))));
            unflushed += key.len() + value.len();
            store.db.insert(key, value)?;
            if unflushed >= BYTES_PER_FLUSH {
                unflushed = 0;
                store.db.flush()?;
            }
            Ok(())
        })?;
        store.sync()?;
        draft.publish(target).map_err(StoreError::from)?;
        Ok(jobs)
    };
    restore().map_err(|error| match error {
        BackupError::Store(StoreError::Full(disk)) => BackupError::Full(disk.cause),
        BackupError::Store(StoreError::Unfit { lack, temporary, .. }) => {
            StoreError::Unfit { folder: target.into(), lack, temporary }.into()
        }
        BackupError::Store(error) => error.while_opening(target).into(),
        other => other,
    })
}

/// A folder that is removed unless it is published. If the process is killed, the next restore clears it.
struct Draft {
    path: PathBuf,
    /// A target that exists may be a mount point, which cannot be replaced, so the draft lies inside it.
    inside_target: bool,
    _lock: Option<File>,
}

impl Draft {
    fn start(target: &Path) -> Result<Self, BackupError> {
        let (path, inside_target) = match names_in(target) {
            Ok(names) => match names.iter().find(|name| *name != DRAFT && *name != LOST_AND_FOUND) {
                Some(name) => return Err(BackupError::NotEmpty(target.into(), name.display().to_string())),
                None => (target.join(DRAFT), true),
            },
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let name = target.file_name().unwrap_or_default().display();
                (target.with_file_name(format!(".{name}{DRAFT}")), false)
            }
            Err(error) => return Err(StoreError::from(error).into()),
        };
        Ok(Self { _lock: claim(&path, target)?, path, inside_target })
    }

    fn publish(self, target: &Path) -> io::Result<()> {
        if self.inside_target || !plymill_system::RENAMES_FOLDERS_IN_USE {
            fs::create_dir_all(target)?;
            // The log makes the folder a store, and two files vouch for the log.
            let mut names = names_in(&self.path)?;
            names.sort_by_key(|name| (name == folder::LABEL || name == folder::COMMITS, name == folder::LOG));
            for name in names {
                fs::rename(self.path.join(&name), target.join(&name))?;
                plymill_disk::sync_folder(target)?;
            }
        } else {
            fs::rename(&self.path, target)?;
        }
        folder::sync_parents(target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.path).ok();
    }
}

/// Makes the folder or empties it, and keeps other restores out of it.
fn claim(path: &Path, target: &Path) -> Result<Option<File>, StoreError> {
    fs::create_dir_all(path)?;
    let lock = plymill_system::open_folder(path)?;
    // Windows and some network file systems cannot lock a folder. There, sled's own lock has to do.
    for file in lock.iter().chain(&File::open(path.join(folder::LOG)).ok()) {
        if let Err(locked @ StoreError::Locked(_)) = folder::lock(file, target) {
            return Err(locked);
        }
    }
    for name in names_in(path)? {
        let left = path.join(name);
        if left.is_dir() { fs::remove_dir_all(left) } else { fs::remove_file(left) }?;
    }
    Ok(lock)
}

fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}
