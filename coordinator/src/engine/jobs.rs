//! A job's life: found, paused, resumed, ended and deleted.

use std::mem;
use std::time::SystemTime;

use plymill_job_api::{
    BadSettings, Job, JobFailure, JobId, JobSelector, JobState, Planner, Spec, Summary, guarded,
};
use plymill_scheduler::{JobTracker, Terms};
use tokio::sync::watch;

use super::book::JobEntry;
use super::window::ServedJob;
use super::{Engine, EngineError};
use crate::store::JobRecord;

impl Engine {
    /// Takes up a job from the store. Whatever is wrong with it, the other jobs go on.
    pub(super) fn inherit(&mut self, record: JobRecord, resume: bool) {
        let Job { id, state, ref spec, .. } = record.job;
        let is_fleeting = self.kinds.of(spec).map(|kind| kind.is_fleeting(&record.job));
        if is_fleeting == Some(true) {
            return self.changes.delete_job(id);
        }
        self.book.insert(record);
        if state != JobState::Running || !resume {
            return;
        }
        match self.start_tracker(id) {
            Ok(()) => tracing::info!(job = id.0, "resuming"),
            // Its record is left as it is, for the release that made it.
            Err(cause) if is_fleeting.is_none() => tracing::error!(job = id.0, %cause, "cannot resume"),
            Err(cause) => {
                let fail = |job: &mut Job| {
                    job.failure = Some(format!("it cannot be resumed: {cause}"));
                    end(job, JobState::Failed);
                };
                self.change_job(id, fail).ok();
            }
        }
    }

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
        self.book.remove(id);
        self.changes.delete_job(id);
        tracing::info!(job = id.0, "deleted");
        Ok(())
    }

    pub(crate) fn select(&self, selector: JobSelector, owner: &str) -> Result<&Job, EngineError> {
        match selector {
            JobSelector::Id(id) => self.job(id),
            JobSelector::Last => self.job(self.book.last_of(owner).ok_or(EngineError::NoOwnJob)?),
        }
    }

    pub(crate) fn job(&self, id: JobId) -> Result<&Job, EngineError> {
        Ok(&self.entry(id)?.record.job)
    }

    pub(crate) fn watch_job(&self, id: JobId) -> Result<watch::Receiver<Job>, EngineError> {
        Ok(self.entry(id)?.durable.subscribe())
    }

    /// The oldest first.
    pub(crate) fn jobs(&self) -> impl DoubleEndedIterator<Item = &Job> + Clone {
        self.book.jobs()
    }

    pub(crate) fn serves(&self, id: JobId) -> bool {
        self.served.contains_key(&id)
    }

    pub(super) fn start_tracker(&mut self, id: JobId) -> Result<(), EngineError> {
        if self.serves(id) {
            return Ok(());
        }
        let job = self.job(id)?;
        let planner = self.planner(&job.spec, job.summary.as_ref()).map_err(EngineError::Unplannable)?;
        let tracker = JobTracker::new(job, planner, fastrand::u64(..));
        let capabilities = self.kinds.capabilities_for(&job.spec);
        let keeps_inputs = self.kinds.keep_inputs(&job.spec);
        self.scheduler.add_job(id, Terms { capabilities, owner: job.owner.clone(), priority: job.priority });
        self.served.insert(id, ServedJob::new(tracker, keeps_inputs));
        self.window.hungry.insert(id);
        self.book.note_change(id, true);
        Ok(())
    }

    pub(super) fn planner(
        &self,
        spec: &Spec,
        summary: Option<&Summary>,
    ) -> Result<Box<dyn Planner>, BadSettings> {
        let kind = self.kinds.of(spec).ok_or_else(|| BadSettings::new(EngineError::UnknownKind))?;
        guarded(|| kind.planner(spec, summary)).map_err(BadSettings::new)?
    }

    /// Brings each changed job up to date with its tracker, ends it if it is finished, and stores it.
    pub(super) fn record_changed_jobs(&mut self) {
        for id in mem::take(&mut self.changed_jobs) {
            let Some(job) = self.book.job_mut(id) else { continue };
            if let Some(JobFailure { cause, ends_job }) =
                self.served.get(&id).and_then(|served| served.tracker.report(job))
            {
                job.failure = Some(cause);
                if ends_job && !job.has_ended() {
                    end(job, JobState::Failed);
                }
            }
            let is_settled = self.served.get(&id).is_some_and(|served| served.tracker.is_settled());
            if !job.has_ended() && job.sealed && (job.done == job.total || is_settled) {
                end(job, if job.failure.is_some() { JobState::Failed } else { JobState::Done });
            }
            let job = job.clone();
            if job.has_ended() {
                self.stop_serving(id);
            }
            self.book.note_change(id, job.state == JobState::Running && self.serves(id));
            let JobEntry { record, durable, .. } = self.book.get(id).expect("the job was just found");
            self.changes.put_job(record);
            let durable = durable.clone();
            self.changes.when_durable(move || drop(durable.send_replace(job)));
        }
    }

    pub(super) fn change_job(
        &mut self,
        id: JobId,
        change: impl FnOnce(&mut Job),
    ) -> Result<Job, EngineError> {
        change(self.book.job_mut(id).ok_or(EngineError::NoSuchJob(id))?);
        self.window.hungry.insert(id);
        self.changed_jobs.insert(id);
        self.record_changed_jobs();
        self.job(id).cloned()
    }

    fn entry(&self, id: JobId) -> Result<&JobEntry, EngineError> {
        self.book.get(id).ok_or(EngineError::NoSuchJob(id))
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

pub(crate) fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
