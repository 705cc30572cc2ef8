//! Reads the store as it stood between two commits, while later ones go on. sled has no such thing.
//!
//! Most records are never replaced, so it is enough to leave out those that came [since](super::since).
//! Progress is the exception: a snapshot gives any whole version of it from then on, or none.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::{Mutex, MutexGuard, PoisonError};

use plymill_job_api::{JobId, Table};
use sled::IVec;

use super::changes::pieces_of;
use super::keys::{self, RecordId, StoreKey};
use super::since::{ProgressChange, Since, WatchedProgress};
use super::spool::Spooled;
use super::{Store, StoreError, packs};

/// How often progress is read, if it is replaced each time, before it is left out.
const PROGRESS_TRIES: usize = 3;

/// The snapshots that are being read.
#[derive(Default)]
pub(super) struct Snapshots(Mutex<BTreeMap<u64, Since>>);

impl Snapshots {
    /// The writer holds this from its first note of a commit until the commit is in the store.
    pub(super) fn lock(&self) -> MutexGuard<'_, BTreeMap<u64, Since>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a snapshot has this job, which was deleted after it was taken.
    pub(super) fn still_need(&self, job: JobId) -> bool {
        let key = keys::of_job(keys::JOBS, job);
        self.lock().values().any(|since| since.old_jobs.contains_key(&key[..]))
    }
}

pub(crate) struct Snapshot {
    store: Store,
    id: u64,
    /// Jobs that were deleted already, and whose records may be half removed.
    deleted: BTreeSet<JobId>,
    spooled: Vec<Spooled>,
}

impl Store {
    pub(crate) fn snapshot(&self) -> Result<Snapshot, StoreError> {
        let mut snapshots = self.snapshots.lock();
        let mut deleted = BTreeSet::new();
        for marker in self.db.scan_prefix([keys::DELETED]).keys() {
            deleted.extend(keys::job_in(&marker?));
        }
        let mut spooled = self.spool.list()?;
        spooled.retain(|(job, _)| !deleted.contains(job));
        let id = snapshots.last_key_value().map_or(0, |(last, _)| last + 1);
        snapshots.insert(id, Since::new(self.last_job()?));
        Ok(Snapshot { store: self.clone(), id, deleted, spooled })
    }
}

impl Snapshot {
    /// Passes on each key and value in order, but for the count of commits and what is left of deleted jobs.
    /// Spooled inputs and packs come as plain records. Nothing is locked while `take` runs, so it may take any time.
    pub(super) fn read<E: From<StoreError>>(
        &self,
        mut take: impl FnMut(&[u8], &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let key_of =
            |(job, item): Spooled, piece| keys::piece(job, RecordId::Item(Table::Inputs, item), piece);
        let mut spooled = self.spooled.iter().copied().peekable();
        // Without an entry, it passes on the spooled inputs that are left.
        let mut merge = |entry: Option<(&[u8], &[u8])>| {
            while let Some(input) =
                spooled.next_if(|&input| entry.is_none_or(|(key, _)| key_of(input, 0)[..] < *key))
            {
                // One that is gone was finished before the snapshot.
                let bytes = self.store.spool.read(input).map_err(StoreError::from)?;
                for (at, piece) in (0..).zip(bytes.iter().flat_map(|bytes| pieces_of(bytes))) {
                    take(&key_of(input, at), piece)?;
                }
            }
            entry.map_or(Ok(()), |(key, value)| take(key, value))
        };
        self.read_entries(|key, value| merge(Some((key, value))))?;
        merge(None)
    }

    fn read_entries<E: From<StoreError>>(
        &self,
        mut take: impl FnMut(&[u8], &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let records = IVec::from(keys::records_of(JobId(0)));
        let mut after = Bound::Unbounded;
        while let Some((key, value)) = self.entry_after(&after)?.filter(|(key, _)| *key < records) {
            match StoreKey::parse(&key) {
                Some(StoreKey::Deleted | StoreKey::Commits) => {}
                Some(StoreKey::Job(job)) if self.since(|since| since.is_new_job(job)) => {}
                _ => take(&key, &value)?,
            }
            after = Bound::Excluded(key);
        }

        let mut entries = self.store.db.range(records..);
        while let Some((key, value)) = entries.next().transpose().map_err(StoreError::from)? {
            match StoreKey::parse(&key) {
                Some(StoreKey::Piece { job, record, .. }) if !self.has(job, record) => {}
                // A pack comes with one commit, so any of its items speaks for it.
                Some(StoreKey::Pack { job, table, items })
                    if !self.has(job, RecordId::Item(table, *items.end())) => {}
                Some(StoreKey::Piece {
                    job, record: record @ RecordId::Item(Table::Progress, _), ..
                }) => {
                    for (key, value) in self.whole_progress(job, record)? {
                        take(&key, &value)?;
                    }
                    let end = keys::piece(job, record, u32::MAX);
                    entries = self.store.db.range((Bound::Excluded(end), Bound::Unbounded));
                }
                _ => packs::as_plain(&key, &value, &mut take)?,
            }
        }
        Ok(())
    }

    /// With a job's record as it was.
    fn entry_after(&self, after: &Bound<IVec>) -> Result<Option<(IVec, IVec)>, StoreError> {
        let range = (after.clone(), Bound::Unbounded);
        let stored = self.store.db.range(range.clone()).next().transpose()?;
        let old = self
            .since(|since| since.old_jobs.range(range).next().map(|(key, old)| (key.clone(), old.clone())));
        // Of equal keys, this takes the first.
        Ok(old.into_iter().chain(stored).min_by(|a, b| a.0.cmp(&b.0)))
    }

    fn has(&self, job: JobId, record: RecordId) -> bool {
        !self.deleted.contains(&job) && !self.since(|since| since.is_new_record(job, record))
    }

    /// The pieces are held in memory, because a later commit may yet show the first of them to be useless.
    fn whole_progress(&self, job: JobId, record: RecordId) -> Result<Vec<(IVec, IVec)>, StoreError> {
        let key = |piece| keys::piece(job, record, piece);
        for _ in 0..PROGRESS_TRIES {
            self.since(|since| {
                since.watched = Some(WatchedProgress { job, record, change: ProgressChange::None })
            });
            let mut pieces = self.store.db.range(key(0)..=key(u32::MAX)).collect::<Result<Vec<_>, _>>()?;
            match self.since(|since| since.watched.take()).map(|watched| watched.change) {
                Some(ProgressChange::Replaced) => continue,
                Some(ProgressChange::AppendedFrom(first)) => {
                    let first = key(first);
                    pieces.retain(|(key, _)| key[..] < first[..]);
                }
                Some(ProgressChange::None) | None => {}
            }
            return Ok(pieces);
        }
        Ok(Vec::new())
    }

    fn since<T>(&self, look: impl FnOnce(&mut Since) -> T) -> T {
        look(self.store.snapshots.lock().get_mut(&self.id).expect("a snapshot is listed until it is dropped"))
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        self.store.snapshots.lock().remove(&self.id);
    }
}

#[cfg(test)]
mod tests;
