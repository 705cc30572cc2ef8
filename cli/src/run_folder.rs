//! What the folders of `selfplay` and `train` share: a lock, files that appear whole, and a record
//! of settings that a later command must not contradict.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cluster::{Access, Location};
use crate::draft::{self, DRAFT_PREFIX, Draft};
use crate::exit::Exit;
use crate::{config, text_file};

/// A TOML file that says what a run is.
pub(crate) trait RunRecord: Serialize + DeserializeOwned + PartialEq {
    const FILE_NAME: &str;
    const VERSION: u32;

    /// Finds what parsing cannot.
    fn check(&self) -> Result<(), String>;

    /// `None` if the folder holds no such run.
    fn read(folder: &Path) -> Result<Option<Self>, Exit> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let path = folder.join(Self::FILE_NAME);
        if !path.try_exists().map_err(|error| Exit::of_file(folder, error))? {
            return Ok(None);
        }
        let text = text_file::read(&path)?;
        let Versioned { version } = config::parse(&path, &text)?;
        if version != Self::VERSION {
            let cause = format!("it has version {version}, and this release reads version {}", Self::VERSION);
            return Err(Exit::of_file(&path, cause));
        }
        let record: Self = config::parse(&path, &text)?;
        record.check().map_err(|cause| Exit::of_file(&path, cause))?;
        Ok(Some(record))
    }
}

/// Where a run's jobs are. With neither, they are in the folder's own store.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Home {
    pub server: Option<String>,
    pub data: Option<PathBuf>,
}

impl Home {
    /// With what the flags say in place of its own.
    pub(crate) fn or_flags(self, flags: &Location) -> Result<Self, Exit> {
        let data = flags.data.as_deref().map(absolute).transpose()?;
        Ok(Self {
            server: flags.server.as_ref().map(ToString::to_string).or(self.server),
            data: data.or(self.data),
        })
    }

    /// What a later command must not change, with these settings.
    pub(crate) fn fields(&self, settings: &impl Serialize) -> Value {
        let mut fields = plymill_proto::fields::of_settings(settings);
        (fields["server"], fields["data"]) = (json!(self.server), json!(self.data));
        fields
    }

    pub(crate) fn location(&self, folder: &Path, access: &Access) -> Result<Location, Exit> {
        let server = self.server.as_deref().map(str::parse).transpose();
        let server =
            server.map_err(|cause| Exit::of_file(folder, format_args!("the run's server: {cause}")))?;
        let data = server.is_none().then(|| self.data.clone().unwrap_or_else(|| folder.join("store")));
        Ok(Location { server, data, access: access.clone() })
    }
}

/// Without a trailing slash, which would count as a difference.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Exit> {
    let absolute = std::path::absolute(path).map_err(|error| Exit::of_file(path, error))?;
    let cannot_be_kept = || Exit::of_file(path, "a run cannot keep a path that is not UTF-8");
    absolute.to_str().map(|_| absolute.components().collect()).ok_or_else(cannot_be_kept)
}

pub(crate) struct RunFolder {
    path: PathBuf,
    /// The system frees it when the process ends, however that happens.
    _lock: File,
}

impl RunFolder {
    /// Makes the folder if it is missing, and keeps other commands out of it. `seen` is the record that it held before.
    pub(crate) fn lock<R: RunRecord>(path: &Path, seen: Option<&R>) -> Result<Self, Exit> {
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join("lock")));
        let lock = lock.map_err(|error| Exit::of_file(path, error))?;
        match lock.try_lock() {
            Ok(()) if R::read(path)?.as_ref() == seen => {
                let folder = Self { path: path.into(), _lock: lock };
                // A killed command leaves its drafts behind.
                folder.remove_where(|name| name.starts_with(DRAFT_PREFIX));
                Ok(folder)
            }
            Ok(()) | Err(TryLockError::WouldBlock) => {
                Err(Exit::of_file(path, "another command is working on this run"))
            }
            Err(TryLockError::Error(error)) => Err(Exit::of_file(path, error)),
        }
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// For the titles of its jobs.
    pub(crate) fn name(&self) -> String {
        format!("{:.50}", self.path.file_name().unwrap_or_default().to_string_lossy())
    }

    pub(crate) fn save<R: RunRecord>(&self, record: &R) -> Result<(), Exit> {
        let text = toml::to_string(record).map_err(|error| Exit::of_file(&self.file(R::FILE_NAME), error))?;
        self.write(R::FILE_NAME, text.as_bytes())
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Exit> {
        let path = self.file(name);
        let (mut file, draft) = draft::create(&path)?;
        let publish = || -> io::Result<()> {
            file.write_all(bytes)?;
            draft.map_or(Ok(()), Draft::publish)?;
            File::open(&self.path)?.sync_all()
        };
        publish().map_err(|error| Exit::Failed(format!("cannot write {}: {error}", path.display())))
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
