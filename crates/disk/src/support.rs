//! Syncs and locks, which some network file systems do not offer.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Once;

use plymill_system::{is_unsupported, open_folder, sync};

/// If the file system refuses, this succeeds, and warns once for the whole process.
pub fn sync_file(file: &File, path: &Path) -> io::Result<()> {
    static WARNING: Once = Once::new();
    match sync(file) {
        Err(error) if is_unsupported(&error) => {
            WARNING.call_once(|| {
                tracing::warn!(
                    "the file system refuses to sync {}, so a power cut may lose what is written there",
                    path.display()
                );
            });
            Ok(())
        }
        outcome => outcome,
    }
}

/// Makes the names in a folder last, as [`sync_file`] does a file's contents.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    open_folder(path)?.map_or(Ok(()), |folder| sync_file(&folder, path))
}

/// Takes the failure of a lock on `path`. If the file system has no locks, this warns and succeeds.
pub fn go_on_unlocked(path: &Path, error: io::Error) -> io::Result<()> {
    if !is_unsupported(&error) {
        return Err(error);
    }
    tracing::warn!(
        "the file system has no locks, so see to it yourself that one command at a time works on {}",
        path.display()
    );
    Ok(())
}
