//! The files in a store's folder, and what must be done to them before and after sled opens it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::StoreError;

/// sled's names for its log and its settings.
pub(super) const LOG: &str = "db";
const SETTINGS: &str = "conf";
/// Holds the format's version as text. sled writes to whatever it opens, so this is read first.
pub(super) const LABEL: &str = "plymill-format";
pub(super) const COMMITS: &str = "plymill-commits";

/// Whether a store has been made in this folder.
pub fn holds_store(folder: &Path) -> bool {
    [LABEL, LOG].iter().any(|name| folder.join(name).is_file())
}

/// Refuses a store that is in use, and clears away what an interrupted start left behind.
pub(super) fn prepare(folder: &Path, labelled: bool) -> Result<(), StoreError> {
    match File::options().write(true).open(folder.join(LOG)) {
        Ok(log) => {
            lock(&log, folder)?;
            forget_cut_snapshots(folder)?;
            // Closing frees it too, but not at once everywhere. Wine frees it and reports an error.
            log.unlock().ok();
        }
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
        Err(_) if labelled => return Err(StoreError::Broken(format!("the file {LOG} is missing"))),
        Err(_) => forget_cut_settings(folder),
    }
    Ok(())
}

/// The lock lasts until `file` is closed.
pub(super) fn lock(file: &File, store: &Path) -> Result<(), StoreError> {
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => StoreError::Locked(store.into()),
        TryLockError::Error(error) => error.into(),
    })
}

/// sled writes its settings piecemeal before it makes its log, and never recovers from a kill in between.
fn forget_cut_settings(folder: &Path) {
    let settings = folder.join(SETTINGS);
    if fs::read(&settings).is_ok_and(|text| text.starts_with(b"segment_size")) {
        fs::remove_file(settings).ok();
    }
}

/// sled writes a snapshot as it starts. If a kill or a full disk cuts that short, it takes the draft
/// for its newest snapshot ever after, and calls the store corrupt. The one before is still there.
fn forget_cut_snapshots(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with("snap.") && name.ends_with(".generating"))
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Syncs what sled does not of a new store: its settings, and the way to the folder.
pub(super) fn sync_new(folder: &Path) -> io::Result<()> {
    File::options().write(true).open(folder.join(SETTINGS))?.sync_all()?;
    plymill_disk::sync_folder(folder)?;
    sync_parents(folder)
}

/// Any of them may be as new as the folder. One that cannot be read or synced is not.
pub(super) fn sync_parents(folder: &Path) -> io::Result<()> {
    let is_foreign = |error: &io::Error| {
        plymill_system::is_unsupported(error)
            || matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
    };
    let sync = |parent| match sync_strictly(parent) {
        Err(error) if is_foreign(&error) => Ok(()),
        outcome => outcome,
    };
    let folder = folder.canonicalize()?;
    folder.ancestors().skip(1).try_for_each(sync)
}

fn sync_strictly(folder: &Path) -> io::Result<()> {
    plymill_system::open_folder(folder)?.map_or(Ok(()), |folder| folder.sync_all())
}
