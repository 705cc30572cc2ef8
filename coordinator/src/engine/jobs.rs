//! A job's life: found, paused, resumed, ended and deleted.

use std::mem;
use std::time::SystemTime;

use plymill_proto::v1::{self, JobState, job_selector::Selector, job_spec};
use tokio::sync::watch;
use tonic::Status;

use super::Engine;
use crate::ids::JobId;
use crate::planner::{self, Failure};
use crate::run::Run;
use crate::scheduler::Terms;
use crate::store::JobRecord;

pub(super) struct JobEntry {
    pub(super) record: JobRecord,
    /// The job as it stands on disk. Watchers see nothing newer.
    pub(super) durable: watch::Sender<v1::Job>,
}

impl JobEntry {
    pub(super) fn new(record: JobRecord) -> Self {
        Self { durable: watch::Sender::new(record.job.clone()), record }
    }
}

impl Engine {
    pub(crate) fn pause_job(&mut self, id: JobId) -> Result<v1::Job, Status> {
        refuse_if_ended(self.job(id)?)?;
        self.scheduler.set_paused(id, true);
        self.change_job(id, |job| job.set_state(JobState::Paused))
    }

    pub(crate) fn resume_job(&mut self, id: JobId) -> Result<v1::Job, Status> {
        let job = self.job(id)?;
        if matches!(job.state(), JobState::Done | JobState::Failed) {
            return Ok(job.clone());
        }
        refuse_if_ended(job)?;
        self.start_run(id)?;
        self.scheduler.set_paused(id, false);
        self.change_job(id, |job| job.set_state(JobState::Running))
    }

    pub(crate) fn cancel_job(&mut self, id: JobId) -> Result<v1::Job, Status> {
        let job = self.job(id)?;
        if job.state() == JobState::Cancelled {
            return Ok(job.clone());
        }
        refuse_if_ended(job)?;
        self.change_job(id, |job| end(job, JobState::Cancelled))
    }

    pub(crate) fn delete_job(&mut self, id: JobId) -> Result<(), Status> {
        if !self.job(id)?.has_ended() {
            return Err(Status::failed_precondition(format!("job {} has not ended; cancel it first", id.0)));
        }
        self.jobs.remove(&id);
        self.changes.delete_job(id);
        tracing::info!(job = id.0, "deleted");
        Ok(())
    }

    pub(crate) fn select(&self, selector: &v1::JobSelector, owner: &str) -> Result<JobId, Status> {
        match selector.selector {
            Some(Selector::Id(id)) => Ok(JobId(id)),
            Some(Selector::Last(_)) => self
                .jobs_of(owner)
                .next_back()
                .map(|job| JobId(job.id))
                .ok_or_else(|| Status::not_found("you have no job here")),
            None => Err(Status::invalid_argument("no job is selected")),
        }
    }

    pub(crate) fn job(&self, id: JobId) -> Result<&v1::Job, Status> {
        Ok(&self.entry(id)?.record.job)
    }

    pub(crate) fn jobs_of(&self, owner: &str) -> impl DoubleEndedIterator<Item = &v1::Job> {
        self.jobs().filter(move |job| job.owner == owner)
    }

    pub(crate) fn job_with_key(&self, key: &str, owner: &str) -> Option<&v1::Job> {
        let mut records = self.jobs.values().map(|entry| &entry.record);
        records.rfind(|record| record.key == key && record.job.owner == owner).map(|record| &record.job)
    }

    pub(crate) fn watch_job(&self, id: JobId) -> Result<watch::Receiver<v1::Job>, Status> {
        Ok(self.entry(id)?.durable.subscribe())
    }

    /// The oldest first.
    pub(crate) fn jobs(&self) -> impl DoubleEndedIterator<Item = &v1::Job> + Clone {
        self.jobs.values().map(|entry| &entry.record.job)
    }

    /// An embedded coordinator leaves the jobs of other commands alone until they are resumed.
    pub(crate) fn serves(&self, job: &v1::Job) -> bool {
        self.runs.contains_key(&JobId(job.id))
    }

    pub(super) fn start_run(&mut self, id: JobId) -> Result<(), Status> {
        if !self.runs.contains_key(&id) {
            let job = self.job(id)?;
            let run =
                Run::new(job, planner::for_job(job).map_err(Status::failed_precondition)?, fastrand::u64(..));
            let capabilities = job.kind().map_or_else(Vec::new, job_spec::Kind::capabilities);
            self.scheduler
                .add_job(id, Terms { capabilities, owner: job.owner.clone(), priority: job.priority });
            self.runs.insert(id, run);
        }
        Ok(())
    }

    /// Brings each changed job up to date with its run, ends it if it is finished, and stores it.
    pub(super) fn record_changed_jobs(&mut self) {
        for id in mem::take(&mut self.changed_jobs) {
            let Some(JobEntry { record, durable }) = self.jobs.get_mut(&id) else { continue };
            let job = &mut record.job;
            if let Some(run) = self.runs.get(&id) {
                run.report(job);
                if let Some(Failure { cause, ends_job }) = run.planner.failure() {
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
                self.runs.remove(&id);
                self.scheduler.remove_job(id);
            }
            self.changes.put_job(record);
            let (durable, job) = (durable.clone(), record.job.clone());
            self.changes.when_durable(move || drop(durable.send_replace(job)));
        }
    }

    pub(super) fn change_job(
        &mut self,
        id: JobId,
        change: impl FnOnce(&mut v1::Job),
    ) -> Result<v1::Job, Status> {
        change(&mut self.jobs.get_mut(&id).ok_or_else(|| no_such_job(id))?.record.job);
        self.changed_jobs.insert(id);
        self.record_changed_jobs();
        self.job(id).cloned()
    }

    fn entry(&self, id: JobId) -> Result<&JobEntry, Status> {
        self.jobs.get(&id).ok_or_else(|| no_such_job(id))
    }
}

fn end(job: &mut v1::Job, state: JobState) {
    job.set_state(state);
    job.ended_unix_ms = Some(unix_ms());
    tracing::info!(job = job.id, state = state.name(), "ended");
}

pub(super) fn refuse_if_ended(job: &v1::Job) -> Result<(), Status> {
    if job.has_ended() {
        return Err(Status::failed_precondition(format!(
            "job {} has ended: it is {}",
            job.id,
            job.state().name()
        )));
    }
    Ok(())
}

fn no_such_job(id: JobId) -> Status {
    Status::not_found(format!("there is no job {}", id.0))
}

pub(super) fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
