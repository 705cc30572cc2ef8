//! Files that take their name only when they are complete.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use plymill_disk::{at_path, explain};
use plymill_system::Readers;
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
    /// If it cannot take the name, as on Windows while a spreadsheet has that file open, it stays under its own.
    pub fn publish(self) -> io::Result<()> {
        let Self { written: NamedFile { file, path }, mut temporary, target } = self;
        plymill_disk::sync_file(&file, &path).map_err(|error| at_path(&path, error))?;
        temporary.disable_cleanup(true);
        fs::rename(&temporary, target).map_err(|error| {
            let kept = if temporary.exists() {
                format!("; it is kept as {}", temporary.display())
            } else {
                String::new()
            };
            at_path(&path, io::Error::other(explain(&error) + &kept))
        })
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
        let readers = fs::metadata(&target).map_or(Readers::Usual, |old| Readers::Like(old.permissions()));
        let folder = target.parent().ok_or(io::ErrorKind::InvalidFilename)?;
        fs::metadata(folder)?;
        let (file, temporary) = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .make_in(folder, |draft| plymill_system::create_new(draft, &readers))?
            .into_parts();
        Ok((named(file.try_clone()?), Some(Draft { written: named(file), temporary, target })))
    };
    open().map_err(|error| InputError::Unwritable(path.into(), error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finished_work_is_kept_if_its_name_cannot_be_had() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows.csv");
        let (mut file, draft) = create(&path).unwrap();
        file.write_all(b"rows").unwrap();
        fs::create_dir(&path).unwrap();
        let message = draft.unwrap().publish().unwrap_err().to_string();
        assert_eq!(fs::read(message.split_once("it is kept as ").unwrap().1).unwrap(), b"rows");
    }
}
