//! What the commits since a [snapshot](super::snapshot) have changed. The writer notes each change before it
//! makes it, so whoever reads the store first and these notes second can tell what is new.
//!
//! The notes grow with the jobs that the snapshot has and with their open items, and not with time.

use std::collections::BTreeMap;

use plymill_job_api::{JobId, Table};
use sled::IVec;

use super::StoreError;
use super::keys::{RecordId, StoreKey};
use super::runs::Runs;

pub(super) struct Since {
    /// As it was.
    last_job: JobId,
    new_jobs: Runs,
    /// The records of jobs that have been changed or deleted, as they were, by their keys.
    pub(super) old_jobs: BTreeMap<IVec, IVec>,
    items: BTreeMap<JobId, NewItems>,
    pub(super) watched: Option<WatchedProgress>,
}

#[derive(Default)]
struct NewItems {
    added: Runs,
    finished: Runs,
}

/// The progress that the snapshot's reader is reading.
pub(super) struct WatchedProgress {
    pub job: JobId,
    pub record: RecordId,
    pub change: ProgressChange,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ProgressChange {
    None,
    /// The pieces before this one are still the whole that they were.
    AppendedFrom(u32),
    Replaced,
}

impl Since {
    pub(super) fn new(last_job: JobId) -> Self {
        let (old_jobs, items) = Default::default();
        Self { last_job, new_jobs: Runs::default(), old_jobs, items, watched: None }
    }

    /// This key is about to be written or removed.
    pub(super) fn note(&mut self, key: &[u8], db: &sled::Db) -> Result<(), StoreError> {
        match StoreKey::parse(key) {
            Some(StoreKey::Job(job)) if job > self.last_job => self.new_jobs.insert(job.0),
            Some(StoreKey::Job(_)) if !self.old_jobs.contains_key(key) => {
                self.old_jobs.extend(db.get(key)?.map(|old| (key.into(), old)));
            }
            Some(StoreKey::Piece { job, record, piece }) if job <= self.last_job => match record {
                RecordId::Item(Table::Inputs, item) => self.items.entry(job).or_default().added.insert(item),
                RecordId::Item(Table::Results, item) => {
                    self.items.entry(job).or_default().finished.insert(item)
                }
                _ => {
                    if let Some(watched) = &mut self.watched
                        && (watched.job, watched.record) == (job, record)
                    {
                        watched.change = match watched.change {
                            ProgressChange::Replaced => return Ok(()),
                            _ if db.contains_key(key)? => ProgressChange::Replaced,
                            ProgressChange::AppendedFrom(first) => {
                                ProgressChange::AppendedFrom(first.min(piece))
                            }
                            ProgressChange::None => ProgressChange::AppendedFrom(piece),
                        };
                    }
                }
            },
            Some(StoreKey::Pack { job, table, items }) if job <= self.last_job => {
                let NewItems { added, finished } = self.items.entry(job).or_default();
                let new = if table == Table::Inputs { added } else { finished };
                items.for_each(|item| new.insert(item));
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn is_new_job(&self, job: JobId) -> bool {
        self.new_jobs.contains(job.0)
    }

    /// Progress is new only if its item is. A blob comes with its result, and a file with its job.
    pub(super) fn is_new_record(&self, job: JobId, record: RecordId) -> bool {
        self.is_new_job(job)
            || self.items.get(&job).is_some_and(|items| match record {
                RecordId::Item(Table::Inputs | Table::Progress, item) => items.added.contains(item),
                RecordId::Item(Table::Results | Table::Blobs, item) => items.finished.contains(item),
                RecordId::File(_) => false,
            })
    }
}
