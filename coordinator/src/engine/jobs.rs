//! A job's life: created, filled, sealed, paused, ended and deleted.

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
use crate::store::{JobRecord, NETWORK_BLOBS, Table};
use plymill_proto::PRIORITIES;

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
    pub(crate) fn create_job(
        &mut self,
        request: v1::CreateJobRequest,
        owner: String,
    ) -> Result<v1::Job, Status> {
        if let Some(job) = self.job_with_key(&request.key, &owner) {
            if job.spec != request.spec {
                return Err(Status::already_exists(format!(
                    "job {} has this key and other settings",
                    job.id
                )));
            }
            return Ok(job.clone());
        }
        let v1::CreateJobRequest { key, title, spec, priority, recheck } = request;
        if !PRIORITIES.contains(&priority) || !(0.0..=1.0).contains(&recheck) {
            return Err(Status::invalid_argument(
                "a priority is from -100 to 100, and a recheck from 0 to 1",
            ));
        }
        let (id, created_unix_ms) = (JobId(self.last_job.0 + 1), unix_ms());
        let mut job = v1::Job {
            id: id.0,
            title,
            owner,
            spec,
            priority,
            recheck,
            created_unix_ms,
            ..v1::Job::default()
        };
        job.summary = Some(planner::for_job(&job).map_err(Status::invalid_argument)?.summary());
        tracing::info!(job = id.0, title = job.title, owner = job.owner, "created");
        self.last_job = id;
        self.changes.set_last_job(id);
        self.jobs.insert(id, JobEntry::new(JobRecord { job, key }));
        self.resume_job(id)
    }

    /// Creates a job that is whole from the start: its items are made from `inputs`, and not sent.
    pub(crate) fn create_sealed_job(
        &mut self,
        request: v1::CreateJobRequest,
        owner: String,
        items: u64,
        inputs: Vec<Vec<u8>>,
        networks: &[Vec<u8>],
    ) -> Result<v1::Job, Status> {
        let job = self.create_job(request, owner)?;
        if job.sealed {
            return Ok(job);
        }
        for (blob, network) in NETWORK_BLOBS.into_iter().zip(networks) {
            self.changes.add_record(JobId(job.id), Table::Blobs, blob, network);
        }
        self.add_inputs(JobId(job.id), &inputs, items)?;
        self.seal_job(JobId(job.id), false)
    }

    /// Adds a chunk of items, each already encoded.
    pub(crate) fn append(&mut self, id: JobId, chunk: u64, inputs: Vec<Vec<u8>>) -> Result<v1::Job, Status> {
        let job = self.job(id)?;
        if chunk < job.chunks {
            return Ok(job.clone());
        }
        refuse_if_ended(job)?;
        if job.sealed {
            return Err(Status::failed_precondition(format!(
                "job {} is sealed, and takes no more input",
                id.0
            )));
        }
        if chunk > job.chunks {
            return Err(Status::failed_precondition(format!(
                "job {} expects chunk {}, not {chunk}",
                id.0, job.chunks
            )));
        }
        self.add_inputs(id, &inputs, inputs.len() as u64)
    }

    fn add_inputs(&mut self, id: JobId, inputs: &[Vec<u8>], items: u64) -> Result<v1::Job, Status> {
        for (item, input) in (self.job(id)?.total + 1..).zip(inputs) {
            self.changes.add_record(id, Table::Inputs, item, input);
        }
        let handle = self.handle.clone();
        let job = self.change_job(id, |job| {
            job.chunks += 1;
            job.total += items;
        });
        self.changes.when_durable(move || handle.wake());
        job
    }

    pub(crate) fn seal_job(&mut self, id: JobId, incomplete: bool) -> Result<v1::Job, Status> {
        self.change_job(id, |job| {
            if !mem::replace(&mut job.sealed, true) && incomplete {
                job.failure = Some(format!("its input was cut off after {} records", job.total));
            }
        })
    }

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
        self.jobs.values().map(|entry| &entry.record.job).filter(move |job| job.owner == owner)
    }

    pub(crate) fn job_with_key(&self, key: &str, owner: &str) -> Option<&v1::Job> {
        let mut records = self.jobs.values().map(|entry| &entry.record);
        records.rfind(|record| record.key == key && record.job.owner == owner).map(|record| &record.job)
    }

    pub(crate) fn watch_job(&self, id: JobId) -> Result<watch::Receiver<v1::Job>, Status> {
        Ok(self.entry(id)?.durable.subscribe())
    }

    pub(crate) fn list_jobs(&self) -> Vec<v1::Job> {
        self.jobs.values().map(|entry| entry.record.job.clone()).collect()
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

    fn change_job(&mut self, id: JobId, change: impl FnOnce(&mut v1::Job)) -> Result<v1::Job, Status> {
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

fn refuse_if_ended(job: &v1::Job) -> Result<(), Status> {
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

fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}
