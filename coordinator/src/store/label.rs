//! The file that says which releases can read a store. A store gets it once it is complete.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::StoreError;
use super::folder::LABEL;

/// Format 1 has no packs, and a release that knows only that would take their records for missing.
pub(super) const FORMAT: u64 = 2;

pub(super) struct Label {
    folder: PathBuf,
    is_outdated: AtomicBool,
}

impl Label {
    /// Refuses a newer store.
    pub(super) fn read(folder: &Path) -> Result<Option<Self>, StoreError> {
        let text = match fs::read(folder.join(LABEL)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read?,
        };
        match String::from_utf8_lossy(&text).trim().parse() {
            Ok(format @ 1..=FORMAT) => {
                Ok(Some(Self { folder: folder.into(), is_outdated: (format < FORMAT).into() }))
            }
            Ok(format) if format > FORMAT => Err(StoreError::Newer(folder.into(), format)),
            _ => Err(StoreError::Broken(format!("the file {LABEL} names no format"))),
        }
    }

    /// The caller is to sync the folder.
    pub(super) fn write(folder: &Path) -> io::Result<()> {
        let draft = folder.join(LABEL).with_extension("part");
        let mut file = File::create(&draft)?;
        writeln!(file, "{FORMAT}")?;
        file.sync_all()?;
        fs::rename(draft, folder.join(LABEL))
    }

    /// Until this is called, an older store can still be opened by the release that made it.
    pub(super) fn admit_packs(&self) -> io::Result<()> {
        if self.is_outdated.load(Relaxed) {
            Self::write(&self.folder)?;
            plymill_disk::sync_folder(&self.folder)?;
            self.is_outdated.store(false, Relaxed);
        }
        Ok(())
    }
}
