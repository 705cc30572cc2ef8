//! A job's life: found, paused, resumed, ended and deleted.

use std::mem;
use std::time::SystemTime;

use plymill_job_api::{BadSettings, Job, JobFailure, JobId, JobSelector, JobState};
use plymill_scheduler::{JobTracker, Terms};
use tokio::sync::watch;

use super::{Engine, EngineError};
use crate::store::JobRecord;

pub(super) struct JobEntry {
    pub(super) record: JobRecord,
    /// The job as it stands on disk. Watchers see nothing newer.
    pub(super) durable: watch::Sender<Job>,
}

impl JobEntry {
    pub(super) fn new(record: JobRecord) -> Self {
        Self { durable: watch::Sender::new(record.job.clone()), record }
    }
}

impl Engine {
    pub(crate) fn pause_job(&mut self, id: JobId) -> Result<Job, EngineError> {
        refuse_if_ended(self.job(id)?)?;
        self.scheduler.set_paused(id, true);
        self.change_job(id, |job| job.state = JobState::Paused)
    }

    pub(crate) fn resume_job(&mut self, id: JobId) -> Result<Job, EngineError> {
        let job = self.job(id)?;
        if matches!(job.state, JobState::Done | JobState::Failed) {
            return Ok(job.clone());
        }
        refuse_if_ended(job)?;
        self.start_tracker(id)?;
        self.scheduler.set_paused(id, false);
        self.change_job(id, |job| job.state = JobState::Running)
    }

    pub(crate) fn cancel_job(&mut self, id: JobId) -> Result<Job, EngineError> {
        let job = self.job(id)?;
        if job.state == JobState::Cancelled {
            return Ok(job.clone());
        }
        refuse_if_ended(job)?;
        self.change_job(id, |job| end(job, JobState::Cancelled))
    }

    pub(crate) fn delete_job(&mut self, id: JobId) -> Result<(), EngineError> {
        if !self.job(id)?.has_ended() {
            return Err(EngineError::NotEnded(id));
        }
        self.jobs.remove(&id);
        self.changes.delete_job(id);
        tracing::info!(job = id.0, "deleted");
        Ok(())
    }

    pub(crate) fn select(&self, selector: JobSelector, owner: &str) -> Result<&Job, EngineError> {
        match selector {
            JobSelector::Id(id) => self.job(id),
            JobSelector::Last => self.jobs_of(owner).next_back().ok_or(EngineError::NoOwnJob),
        }
    }

    pub(crate) fn job(&self, id: JobId) -> Result<&Job, EngineError> {
        Ok(&self.entry(id)?.record.job)
    }

    pub(super) fn jobs_of(&self, owner: &str) -> impl DoubleEndedIterator<Item = &Job> {
        self.jobs().filter(move |job| job.owner == owner)
    }

    pub(super) fn job_with_key(&self, key: &str, owner: &str) -> Option<&Job> {
        let mut records = self.jobs.values().map(|entry| &entry.record);
        records.rfind(|record| record.key == key && record.job.owner == owner).map(|record| &record.job)
    }

    pub(crate) fn watch_job(&self, id: JobId) -> Result<watch::Receiver<Job>, EngineError> {
        Ok(self.entry(id)?.durable.subscribe())
    }

    /// The oldest first.
    pub(crate) fn jobs(&self) -> impl DoubleEndedIterator<Item = &Job> + Clone {
        self.jobs.values().map(|entry| &entry.record.job)
    }

    pub(crate) fn serves(&self, id: JobId) -> bool {
        self.trackers.contains_key(&id)
    }

    pub(super) fn start_tracker(&mut self, id: JobId) -> Result<(), EngineError> {
        if self.serves(id) {
            return Ok(());
        }
        let job = self.job(id)?;
        let kind = self.kinds.of(&job.spec).ok_or_else(|| BadSettings::new(EngineError::UnknownKind));
        let planner = kind.and_then(|kind| kind.planner(&job.spec, job.summary.as_ref()));
        let tracker = JobTracker::new(job, planner.map_err(EngineError::Unplannable)?, fastrand::u64(..));
        let capabilities = self.kinds.capabilities_for(&job.spec);
        self.scheduler.add_job(id, Terms { capabilities, owner: job.owner.clone(), priority: job.priority });
        self.trackers.insert(id, tracker);
        Ok(())
    }

    /// Brings each changed job up to date with its tracker, ends it if it is finished, and stores it.
    pub(super) fn record_changed_jobs(&mut self) {
        for id in mem::take(&mut self.changed_jobs) {
            let Some(JobEntry { record, durable }) = self.jobs.get_mut(&id) else { continue };
            let job = &mut record.job;
            if let Some(tracker) = self.trackers.get(&id) {
                tracker.report(job);
                if let Some(JobFailure { cause, ends_job }) = tracker.planner.failure() {
                    job.failure = Some(cause);
                    if ends_job && !job.has_ended() {
                        end(job, JobState::Failed);
                    }
                }
            }
            if !job.has_ended() && job.sealed && job.done == job.total {
                end(job, if job.failure.is_some() { JobState::Failed } else { JobState::Done });
            }
            if job.has_ended() {
                self.trackers.remove(&id);
                self.scheduler.remove_job(id);
            }
            self.changes.put_job(record);
            let durable = durable.clone();
            let job = record.job.clone();
            self.changes.when_durable(move || drop(durable.send_replace(job)));
        }
    }

    pub(super) fn change_job(
        &mut self,
        id: JobId,
        change: impl FnOnce(&mut Job),
    ) -> Result<Job, EngineError> {
        change(&mut self.jobs.get_mut(&id).ok_or(EngineError::NoSuchJob(id))?.record.job);
        self.changed_jobs.insert(id);
        self.record_changed_jobs();
        self.job(id).cloned()
    }

    fn entry(&self, id: JobId) -> Result<&JobEntry, EngineError> {
        self.jobs.get(&id).ok_or(EngineError::NoSuchJob(id))
    }
}

fn end(job: &mut Job, state: JobState) {
    job.state = state;
    job.ended_unix_ms = Some(unix_ms());
    tracing::info!(job = job.id.0, state = state.name(), "ended");
}

pub(super) fn refuse_if_ended(job: &Job) -> Result<(), EngineError> {
    if job.has_ended() { Err(EngineError::Ended(job.id, job.state)) } else { Ok(()) }
}

pub(super) fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
