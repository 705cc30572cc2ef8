//! Keeps jobs and their records in sled. Anyone may read; only the [`Writer`] writes.

mod changes;
mod keys;
#[cfg(test)]
mod tests;
mod writer;

use std::fs::{self, File};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use plymill_proto::v1;
use prost::Message;

pub(crate) use self::changes::Changes;
pub(crate) use self::keys::{NETWORK_BLOB, Table};
pub(crate) use self::writer::Writer;
use crate::ids::JobId;

const FORMAT_VERSION: u64 = 1;
/// sled's name for its log.
const LOG_FILE: &str = "db";
/// sled holds several times this in memory.
const CACHE_BYTES: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "the store in {0} is in use by another process; if that is a coordinator, reach it with --server"
    )]
    Locked(PathBuf),
    #[error("cannot open the store in {0}: {1}")]
    Open(PathBuf, sled::Error),
    #[error(
        "the store in {0} has format {1}, and this release reads format {FORMAT_VERSION}; use a newer Plymill"
    )]
    Newer(PathBuf, u64),
    #[error("the store failed: {0}")]
    Sled(#[from] sled::Error),
    #[error("the store failed: {0}")]
    Io(#[from] io::Error),
    #[error("the store holds a damaged record")]
    Damaged,
}

impl From<prost::DecodeError> for StoreError {
    fn from(_: prost::DecodeError) -> Self {
        Self::Damaged
    }
}

#[derive(Clone, PartialEq, Message)]
pub(crate) struct JobRecord {
    #[prost(message, required, tag = 1)]
    pub job: v1::Job,
    /// The key that the client created the job under.
    #[prost(string, tag = 2)]
    pub key: String,
}

/// Whether a store has been made in this folder.
pub fn holds_store(folder: &Path) -> bool {
    folder.join(LOG_FILE).is_file()
}

/// sled writes its settings piecemeal before it makes its log, and never recovers from a kill in between.
fn forget_cut_settings(folder: &Path) {
    let settings = folder.join("conf");
    if !holds_store(folder) && fs::read(&settings).is_ok_and(|text| text.starts_with(b"segment_size")) {
        fs::remove_file(settings).ok();
    }
}

#[derive(Clone)]
pub(crate) struct Store {
    db: sled::Db,
    /// sled's log, which its own flush does not fully sync. A temporary store has no need to.
    log: Option<Arc<File>>,
}

impl Store {
    pub(crate) fn open(folder: &Path, temporary: bool) -> Result<Self, StoreError> {
        forget_cut_settings(folder);
        let db = sled::Config::new().path(folder).cache_capacity(CACHE_BYTES).open().map_err(|error| {
            if error.to_string().contains("could not acquire lock") {
                StoreError::Locked(folder.into())
            } else {
                StoreError::Open(folder.into(), error)
            }
        })?;
        let log = if temporary {
            None
        } else {
            Some(Arc::new(File::options().write(true).open(folder.join(LOG_FILE))?))
        };
        let store = Self { db, log };
        match store.number(keys::VERSION)? {
            Some(FORMAT_VERSION) => {}
            Some(version) => return Err(StoreError::Newer(folder.into(), version)),
            None => drop(store.db.insert(keys::VERSION, &FORMAT_VERSION.to_be_bytes())?),
        }
        Ok(store)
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

    fn number(&self, key: &[u8]) -> Result<Option<u64>, StoreError> {
        self.db.get(key)?.map(|value| keys::number_at(&value, 0).ok_or(StoreError::Damaged)).transpose()
    }
}
