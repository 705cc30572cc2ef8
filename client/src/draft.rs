//! Files that take their name only when they are complete.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use plymill_disk::at_path;
use tempfile::TempPath;

use crate::InputError;

pub const DRAFT_PREFIX: &str = ".plymill-";

/// A file under a temporary name, which is removed unless it is published.
pub struct Draft {
    written: NamedFile,
    temporary: TempPath,
    target: PathBuf,
}

impl Draft {
    pub fn publish(self) -> io::Result<()> {
        let Self { written: NamedFile { file, path }, temporary, target } = self;
        plymill_disk::sync_file(&file, &path)
            .and_then(|()| Ok(temporary.persist(target)?))
            .map_err(|error| at_path(&path, error))
    }
}

/// A file whose errors hold the path that was asked for.
pub struct NamedFile {
    file: File,
    path: PathBuf,
}

impl Write for NamedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| at_path(&self.path, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Whether it is a device or a pipe, which is written directly and has no draft. Opening one may block.
pub fn is_written_directly(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file())
}

pub fn create(path: &Path) -> Result<(NamedFile, Option<Draft>), InputError> {
    let named = |file| NamedFile { file, path: path.into() };
    let open = || -> io::Result<_> {
        if is_written_directly(path) {
            return Ok((named(File::create(path)?), None));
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
        Ok((named(file.try_clone()?), Some(Draft { written: named(file), temporary, target })))
    };
    open().map_err(|error| InputError::Unwritable(path.into(), error))
}
