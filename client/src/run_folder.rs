//! What the folders of `selfplay`, `train` and `compare` share: a lock, files that appear whole, and a record
//! of settings that a later command must not contradict.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use plymill_job_api::fields;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::draft::{self, DRAFT_PREFIX, Draft};
use crate::{Error, InputError, Location, checksum_line, config, text_file};

/// A TOML file that says what a run is.
pub trait RunRecord: Serialize + DeserializeOwned + PartialEq {
    const FILE_NAME: &str;
    const VERSION: u32;
    const HAS_CHECKSUM: bool = false;

    /// Finds what parsing cannot.
    fn check(&self) -> Result<(), impl std::error::Error>;

    /// `None` if the folder holds no such run.
    fn read(folder: &Path) -> Result<Option<Self>, InputError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let path = folder.join(Self::FILE_NAME);
        if !path.try_exists().map_err(|error| InputError::of_file(folder, error))? {
            return Ok(None);
        }
        let text = text_file::read(&path)?;
        checksum_line::check(&text).map_err(|cause| InputError::of_file(&path, cause))?;
        let Versioned { version } = config::parse(&path, &text)?;
        if version != Self::VERSION {
            let cause = format!("it has version {version}, and this release reads version {}", Self::VERSION);
            return Err(InputError::of_file(&path, cause));
        }
        let record: Self = config::parse(&path, &text)?;
        record.check().map_err(|cause| InputError::of_file(&path, cause))?;
        Ok(Some(record))
    }
}

/// Where a run's jobs are, as its record has it. With neither, they are in the folder's own store.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedLocation {
    server: Option<String>,
    data: Option<PathBuf>,
}

impl SavedLocation {
    /// A temporary location is none in particular, and changes nothing.
    pub(crate) fn set(&mut self, location: &Location) -> Result<(), InputError> {
        match location {
            Location::Server(server) => self.server = Some(server.to_string()),
            Location::Store(data) => self.data = Some(absolute(data)?),
            Location::Temporary => {}
        }
        Ok(())
    }

    /// What a later command must not change, with these settings.
    pub(crate) fn fields(&self, settings: &impl Serialize) -> Value {
        let mut fields = fields::of_settings(settings);
        fields["server"] = json!(self.server);
        fields["data"] = json!(self.data);
        fields
    }

    pub(crate) fn resolve(&self, folder: &Path) -> Result<Location, InputError> {
        let unreadable = |cause| InputError::of_file(folder, format_args!("the run's server: {cause}"));
        match &self.server {
            Some(server) => server.parse().map(Location::Server).map_err(unreadable),
            None => Ok(Location::Store(self.data.clone().unwrap_or_else(|| folder.join("store")))),
        }
    }
}

/// Without a trailing slash, which would count as a difference.
pub fn absolute(path: &Path) -> Result<PathBuf, InputError> {
    let absolute = std::path::absolute(path).map_err(|error| InputError::of_file(path, error))?;
    let cannot_be_kept = || InputError::of_file(path, "a run cannot keep a path that is not UTF-8");
    absolute.to_str().map(|_| absolute.components().collect()).ok_or_else(cannot_be_kept)
}

pub struct RunFolder {
    path: PathBuf,
    /// The system frees it when the process ends, however that happens.
    _lock: File,
}

impl RunFolder {
    /// Makes the folder if it is missing, and keeps other commands out of it. `seen` is the record that it held before.
    pub fn lock<R: RunRecord>(path: &Path, seen: Option<&R>) -> Result<Self, InputError> {
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join("lock")));
        let failed = |error| InputError::of_file(path, plymill_disk::explain(&error));
        let in_use = || InputError::of_file(path, "another command is working on this run");
        let lock = lock.map_err(failed)?;
        let is_alone = match lock.try_lock() {
            Ok(()) => true,
            Err(TryLockError::WouldBlock) => return Err(in_use()),
            Err(TryLockError::Error(error)) => {
                plymill_disk::go_on_unlocked(path, error).map(|()| false).map_err(failed)?
            }
        };
        if R::read(path)?.as_ref() != seen {
            return Err(in_use());
        }
        let folder = Self { path: path.into(), _lock: lock };
        if is_alone {
            // A killed command leaves its drafts behind.
            folder.remove_where(|name| name.starts_with(DRAFT_PREFIX));
        }
        Ok(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// For the titles of its jobs.
    pub(crate) fn name(&self) -> String {
        format!("{:.50}", self.path.file_name().unwrap_or_default().to_string_lossy())
    }

    pub(crate) fn save<R: RunRecord>(&self, record: &R) -> Result<(), Error> {
        let text =
            toml::to_string(record).map_err(|error| InputError::of_file(&self.file(R::FILE_NAME), error))?;
        let text = if R::HAS_CHECKSUM { checksum_line::add(&text) } else { text };
        self.write(R::FILE_NAME, text.as_bytes())
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.file(name);
        let (mut file, draft) = draft::create(&path)?;
        let publish = || -> io::Result<()> {
            file.write_all(bytes)?;
            draft.map_or(Ok(()), Draft::publish)?;
            plymill_disk::sync_folder(&self.path)
        };
        publish().map_err(|error| Error::Write(path.clone(), error))
    }

    /// A file that cannot be removed does no harm, and stays.
    pub(crate) fn remove_where(&self, is_needless: impl Fn(&str) -> bool) {
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(&is_needless) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selfplay::Record;

    #[test]
    fn one_command_at_a_time_works_on_a_run_and_only_on_the_record_that_it_saw() {
        let path = tempfile::tempdir().unwrap();
        let lock = |seen: Option<&Record>| RunFolder::lock(path.path(), seen);
        let record = Record::default();
        let folder = lock(None).unwrap();
        assert!(lock(None).is_err());
        folder.save(&record).unwrap();
        drop(folder);
        assert!(lock(None).is_err());
        assert!(lock(Some(&record)).is_ok());
    }

    #[test]
    fn a_killed_commands_drafts_are_removed_and_nothing_else() {
        let path = tempfile::tempdir().unwrap();
        let [draft, own] = [".plymill-x", "notes.txt"].map(|name| path.path().join(name));
        for file in [&draft, &own] {
            fs::write(file, "").unwrap();
        }
        RunFolder::lock::<Record>(path.path(), None).unwrap();
        assert_eq!([draft.exists(), own.exists()], [false, true]);
    }

    #[test]
    fn a_record_of_a_later_version_is_refused_by_its_version() {
        let path = tempfile::tempdir().unwrap();
        fs::write(path.path().join(Record::FILE_NAME), "version = 2\n").unwrap();
        let error = Record::read(path.path()).err().unwrap().to_string();
        assert!(error.ends_with("it has version 2, and this release reads version 1"), "{error}");
    }
}
