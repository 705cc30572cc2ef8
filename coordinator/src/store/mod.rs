//! Keeps jobs and their records in sled. Anyone may read; only the [`Writer`] writes.

mod aside;
mod backup;
mod changes;
mod check;
mod commits;
mod error;
mod file_system;
mod folder;
mod input_reader;
mod keys;
mod label;
mod packs;
mod records;
mod restore;
mod runs;
mod since;
mod snapshot;
mod spool;
#[cfg(test)]
mod tests;
mod watchdog;
mod writer;

use std::path::Path;
use std::sync::Arc;

use plymill_job_api::JobId;

use self::aside::AsideFolder;
pub use self::backup::{BackupError, back_up_store};
pub(crate) use self::changes::Changes;
pub use self::check::{Findings, check_store};
use self::commits::CommitCounter;
pub use self::error::StoreError;
use self::file_system::Lack;
pub use self::folder::holds_store;
pub(crate) use self::input_reader::InputReader;
pub(crate) use self::keys::FileSlot;
use self::label::Label;
pub(crate) use self::records::JobRecord;
pub use self::restore::restore_store;
use self::snapshot::Snapshots;
use self::spool::Spool;
use self::watchdog::Watchdog;
pub(crate) use self::writer::Writer;

/// Of the plain keys and values, which are what a backup holds.
const RECORDS_VERSION: u64 = 1;
/// sled holds several times this in memory.
const CACHE_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub(crate) struct Store {
    db: sled::Db,
    /// A temporary store has none, as nothing need reach the disk.
    counter: Option<Arc<CommitCounter>>,
    /// The one that it had when it was opened.
    label: Option<Arc<Label>>,
    snapshots: Arc<Snapshots>,
    aside: Arc<AsideFolder>,
    spool: Arc<Spool>,
    _watchdog: Watchdog,
}

impl Store {
    /// Makes the store if it is missing.
    pub(crate) fn open(path: &Path, temporary: bool) -> Result<Self, StoreError> {
        let open = || -> Result<Self, StoreError> {
            let label = Label::read(path)?.map(Arc::new);
            let labelled = label.is_some();
            let skips_syncs = match file_system::lack(path)? {
                None => false,
                Some(Lack::Syncs) if temporary => true,
                Some(lack) => return Err(StoreError::Unfit { folder: path.into(), lack, temporary }),
            };
            folder::prepare(path, labelled)?;
            let db =
                sled::Config::new().path(path).cache_capacity(CACHE_BYTES).temporary(skips_syncs).open()?;
            let counter = (!temporary).then(|| CommitCounter::open(path).map(Arc::new)).transpose()?;
            let aside = Arc::new(AsideFolder::emptied(path)?);
            let store = Self {
                _watchdog: Watchdog::start(db.clone())?,
                db,
                counter,
                label,
                aside,
                spool: Arc::new(Spool::new(path, !temporary)),
                snapshots: Arc::default(),
            };
            match store.number(keys::VERSION)? {
                Some(RECORDS_VERSION) => {}
                Some(version) => return Err(StoreError::Newer(path.into(), version)),
                // Or else a store whose log was wiped would pass for a new one.
                None if labelled => return Err(StoreError::Broken("the log has lost its contents".into())),
                None => drop(store.db.insert(keys::VERSION, &RECORDS_VERSION.to_be_bytes())?),
            }
            if let Some(counter) = &store.counter {
                if let lost @ 1.. = counter.commits()?.saturating_sub(store.commits()?) {
                    return Err(StoreError::Lost(lost));
                }
                if !labelled {
                    store.sync()?;
                    folder::sync_new(path)?;
                    Label::write(path)?;
                }
                // It has a new snapshot or a new label.
                plymill_disk::sync_folder(path)?;
            }
            store.sweep_spool()?;
            Ok(store)
        };
        open().map_err(|error| error.while_opening(path).in_folder(path, temporary))
    }

    fn open_existing(path: &Path) -> Result<Self, StoreError> {
        if holds_store(path) { Self::open(path, false) } else { Err(StoreError::Missing(path.into())) }
    }

    /// Returns once all that was written is on disk.
    fn sync(&self) -> Result<(), StoreError> {
        if let Some(counter) = &self.counter {
            let commits = self.commits()?.saturating_add(1);
            self.db.insert(keys::COMMITS, &commits.to_be_bytes())?;
            self.db.flush()?;
            counter.sync(commits)?;
        }
        Ok(())
    }

    pub(crate) fn aside(&self, job: JobId, item: u64) -> Result<Vec<u8>, StoreError> {
        Ok(self.aside.read(job, item)?)
    }

    /// The greatest id that any job has had, or 0.
    pub(crate) fn last_job(&self) -> Result<JobId, StoreError> {
        Ok(JobId(self.number(keys::LAST_JOB)?.unwrap_or(0)))
    }

    /// Whether the job is deleted, and its records are still to be removed.
    fn is_deleted(&self, job: JobId) -> Result<bool, StoreError> {
        Ok(self.db.contains_key(keys::of_job(keys::DELETED, job))?)
    }

    fn commits(&self) -> Result<u64, StoreError> {
        Ok(self.number(keys::COMMITS)?.unwrap_or(0))
    }

    fn number(&self, key: &[u8]) -> Result<Option<u64>, StoreError> {
        self.db.get(key)?.map(|value| keys::number_at(&value, 0).ok_or(StoreError::Damaged)).transpose()
    }
}
