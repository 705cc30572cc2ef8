//! Syncs and locks, which some network file systems do not offer.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Once;

/// Linux's own ENOTSUPP, which is not meant to reach programs, but does from some cluster file systems.
#[cfg(unix)]
const KERNEL_NOT_SUPPORTED: i32 = 524;
#[cfg(unix)]
const REFUSALS: &[i32] = &[libc::ENOTSUP, libc::ENOTTY, libc::ENOLCK, KERNEL_NOT_SUPPORTED];
/// `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
#[cfg(windows)]
const REFUSALS: &[i32] = &[1, 50];

/// Whether a sync or a lock failed because the file system has no such thing, and not by a fault.
pub fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
        || error.raw_os_error().is_some_and(|code| REFUSALS.contains(&code))
}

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

/// Makes the names in a folder last, as [`sync_file`] does a file's contents. Windows has no call for it.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(windows) { Ok(()) } else { sync_file(&File::open(path)?, path) }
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

fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On Apple's systems that asks for `F_FULLFSYNC`. Shares that refuse it may still take an `fsync`.
        #[cfg(target_vendor = "apple")]
        Err(error) if is_unsupported(&error) => {
            // SAFETY: the descriptor is open for as long as `file` is borrowed.
            let status = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        }
        outcome => outcome,
    }
}
