//! Keeps jobs and their records in sled. Anyone may read; only the [`Writer`] writes.

mod backup;
mod changes;
mod check;
mod error;
mod folder;
mod keys;
mod ledger;
mod restore;
#[cfg(test)]
pub(crate) mod tests;
mod watchdog;
mod writer;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use plymill_proto::v1;
use prost::Message;

pub use self::backup::{BackupError, back_up_store};
pub(crate) use self::changes::Changes;
pub use self::check::{Findings, check_store};
pub use self::error::StoreError;
pub use self::folder::holds_store;
pub(crate) use self::keys::{NETWORK_BLOBS, Table};
use self::ledger::Ledger;
pub use self::restore::restore_store;
use self::watchdog::Watchdog;
pub(crate) use self::writer::Writer;
use crate::ids::JobId;

const FORMAT_VERSION: u64 = 1;
/// sled holds several times this in memory.
const CACHE_BYTES: u64 = 16 << 20;

#[derive(Clone, PartialEq, Message)]
pub(crate) struct JobRecord {
    #[prost(message, required, tag = 1)]
    pub job: v1::Job,
    /// The key that the client created the job under.
    #[prost(string, tag = 2)]
    pub key: String,
}

#[derive(Clone)]
pub(crate) struct Store {
    db: sled::Db,
    /// A temporary store has none, as nothing need reach the disk.
    ledger: Option<Arc<Ledger>>,
    _watchdog: Watchdog,
}

impl Store {
    /// Makes the store if it is missing.
    pub(crate) fn open(path: &Path, temporary: bool) -> Result<Self, StoreError> {
        let open = || -> Result<Self, StoreError> {
            let labelled = folder::prepare(path)?;
            let db = sled::Config::new().path(path).cache_capacity(CACHE_BYTES).open()?;
            let ledger = (!temporary).then(|| Ledger::open(path).map(Arc::new)).transpose()?;
            let store = Self { _watchdog: Watchdog::start(db.clone())?, db, ledger };
            match store.number(keys::VERSION)? {
                Some(FORMAT_VERSION) => {}
                Some(version) => return Err(StoreError::Newer(path.into(), version)),
                // Or else a store whose log was wiped would pass for a new one.
                None if labelled => return Err(StoreError::Broken("the log has lost its contents".into())),
                None => drop(store.db.insert(keys::VERSION, &FORMAT_VERSION.to_be_bytes())?),
            }
            if let Some(ledger) = &store.ledger {
                if let lost @ 1.. = ledger.commits()?.saturating_sub(store.commits()?) {
                    return Err(StoreError::Lost(lost));
                }
                if !labelled {
                    store.sync()?;
                    folder::label(path)?;
                }
                // It has a new snapshot or a new label.
                folder::sync(path)?;
            }
            Ok(store)
        };
        open().map_err(|error| error.while_opening(path))
    }

    fn open_existing(path: &Path) -> Result<Self, StoreError> {
        if holds_store(path) { Self::open(path, false) } else { Err(StoreError::Missing(path.into())) }
    }

    /// Returns once all that was written is on disk.
    fn sync(&self) -> Result<(), StoreError> {
        if let Some(ledger) = &self.ledger {
            let commits = self.commits()?.saturating_add(1);
            self.db.insert(keys::COMMITS, &commits.to_be_bytes())?;
            self.db.flush()?;
            ledger.sync(commits)?;
        }
        Ok(())
    }

    /// The greatest id that any job has had, or 0.
    pub(crate) fn last_job(&self) -> Result<JobId, StoreError> {
        Ok(JobId(self.number(keys::LAST_JOB)?.unwrap_or(0)))
    }

    pub(crate) fn jobs(&self) -> impl Iterator<Item = Result<JobRecord, StoreError>> {
        self.db.scan_prefix([keys::JOBS]).values().map(|value| Ok(JobRecord::decode(&*value?)?))
    }

    /// The records that exist for these items, in order, with their indices.
    pub(crate) fn records(
        &self,
        job: JobId,
        table: Table,
        items: RangeInclusive<u64>,
    ) -> impl Iterator<Item = Result<(u64, Vec<u8>), StoreError>> + use<> {
        let range =
            keys::piece(job, table, *items.start(), 0)..=keys::piece(job, table, *items.end(), u32::MAX);
        let mut pieces = self.db.range(range).peekable();
        std::iter::from_fn(move || {
            let first = pieces.next()?;
            Some(first.map_err(StoreError::from).and_then(|(key, value)| {
                let item = keys::item_in(&key).ok_or(StoreError::Damaged)?;
                let mut record = value.to_vec();
                let ends_record = |next: &sled::Result<(sled::IVec, _)>| {
                    next.as_ref().is_ok_and(|(key, _)| keys::item_in(key) != Some(item))
                };
                while let Some(piece) = pieces.next_if(|next| !ends_record(next)) {
                    record.extend_from_slice(&piece?.1);
                }
                Ok((item, record))
            }))
        })
    }

    pub(crate) fn record(&self, job: JobId, table: Table, item: u64) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.records(job, table, item..=item).next().transpose()?.map(|(_, record)| record))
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
