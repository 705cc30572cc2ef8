//! Every job, with the indexes that spare a call from looking through them all.

use std::collections::{BTreeMap, BTreeSet};

use plymill_job_api::{Job, JobId};
use tokio::sync::watch;

use crate::store::JobRecord;

pub(super) struct JobEntry {
    pub record: JobRecord,
    /// The job as it stands on disk. Watchers see nothing newer.
    pub durable: watch::Sender<Job>,
    /// What it adds to [`JobBook::load`].
    load: Load,
}

/// Of the jobs that are running.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub jobs: usize,
    pub unfinished_items: u64,
}

#[derive(Default)]
struct Owned {
    jobs: BTreeSet<JobId>,
    unfinished: BTreeSet<JobId>,
    by_key: BTreeMap<String, JobId>,
}

#[derive(Default)]
pub(super) struct JobBook {
    entries: BTreeMap<JobId, JobEntry>,
    owners: BTreeMap<String, Owned>,
    load: Load,
}

impl JobBook {
    pub(super) fn insert(&mut self, record: JobRecord) {
        let JobRecord { job, key } = &record;
        let owned = self.owners.entry(job.owner.clone()).or_default();
        owned.jobs.insert(job.id);
        owned.unfinished.extend((!job.has_ended()).then_some(job.id));
        owned.by_key.insert(key.clone(), job.id);
        let durable = watch::Sender::new(job.clone());
        self.entries.insert(job.id, JobEntry { record, durable, load: Load::default() });
    }

    /// The job must not be running.
    pub(super) fn remove(&mut self, id: JobId) {
        let Some(JobEntry { record: JobRecord { job, key }, .. }) = self.entries.remove(&id) else { return };
        let owned = self.owners.get_mut(&job.owner).expect("a job has an owner");
        owned.jobs.remove(&id);
        owned.unfinished.remove(&id);
        owned.by_key.remove(&key);
        if owned.jobs.is_empty() {
            self.owners.remove(&job.owner);
        }
    }

    /// Brings the indexes up to date with a job that has changed.
    pub(super) fn note_change(&mut self, id: JobId, is_running: bool) {
        let Some(JobEntry { record: JobRecord { job, .. }, load, .. }) = self.entries.get_mut(&id) else {
            return;
        };
        let now = if is_running {
            Load { jobs: 1, unfinished_items: job.total.saturating_sub(job.done) }
        } else {
            Load::default()
        };
        self.load = Load {
            jobs: self.load.jobs - load.jobs + now.jobs,
            unfinished_items: self.load.unfinished_items - load.unfinished_items + now.unfinished_items,
        };
        *load = now;
        if job.has_ended() {
            self.owners.get_mut(&job.owner).expect("a job has an owner").unfinished.remove(&id);
        }
    }

    pub(super) fn get(&self, id: JobId) -> Option<&JobEntry> {
        self.entries.get(&id)
    }

    pub(super) fn job_mut(&mut self, id: JobId) -> Option<&mut Job> {
        self.entries.get_mut(&id).map(|entry| &mut entry.record.job)
    }

    /// The oldest first.
    pub(super) fn jobs(&self) -> impl DoubleEndedIterator<Item = &Job> + Clone {
        self.entries.values().map(|entry| &entry.record.job)
    }

    pub(super) fn last_of(&self, owner: &str) -> Option<JobId> {
        self.owners.get(owner)?.jobs.last().copied()
    }

    pub(super) fn with_key(&self, key: &str, owner: &str) -> Option<&Job> {
        Some(&self.get(*self.owners.get(owner)?.by_key.get(key)?)?.record.job)
    }

    pub(super) fn unfinished_of(&self, owner: &str) -> usize {
        self.owners.get(owner).map_or(0, |owned| owned.unfinished.len())
    }

    pub(super) fn load(&self) -> Load {
        self.load
    }
}
