//! Files that take their name only when they are complete.

use std::fs::{self, File, Permissions};
use std::io::{self};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::InputError;

pub const DRAFT_PREFIX: &str = ".plymill-";

/// A file under a temporary name, which is removed unless it is published.
pub struct Draft {
    temporary: TempPath,
    target: PathBuf,
}

impl Draft {
    pub fn publish(self) -> io::Result<()> {
        File::open(&self.temporary)?.sync_all()?;
        Ok(self.temporary.persist(&self.target)?)
    }
}

/// A device or a pipe is written directly, and has no draft.
pub fn create(path: &Path) -> Result<(File, Option<Draft>), InputError> {
    let open = || -> io::Result<_> {
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return Ok((File::create(path)?, None));
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let permissions =
            fs::metadata(&target).map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let folder = target.parent().ok_or(io::ErrorKind::InvalidFilename)?;
        fs::metadata(folder)?;
        let (file, temporary) = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .permissions(permissions)
            .tempfile_in(folder)?
            .into_parts();
        Ok((file, Some(Draft { temporary, target })))
    };
    open().map_err(|error| InputError::Unwritable(path.into(), error))
}
