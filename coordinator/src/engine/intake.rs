//! How a job comes in: created, filled and sealed.

use std::mem;

use plymill_job_api::{Chunk, Contents, Intake, Job, JobId, NewJob, Refusal, Table};
use plymill_proto::PRIORITIES;

use super::jobs::{JobEntry, refuse_if_ended, unix_ms};
use super::{Engine, EngineError};
use crate::store::{FileSlot, JobRecord};

impl Engine {
    /// Creates a job in the way that its kind says.
    pub(crate) fn admit_job(&mut self, mut new: NewJob, owner: String) -> Result<Job, EngineError> {
        let kind = self.kinds.of(&new.spec).ok_or(EngineError::UnknownKind)?;
        let spec_of = |id| self.job(id).ok().map(|job| job.spec.clone());
        match kind.admit(&mut new.spec, &spec_of)? {
            Intake::InChunks => self.create_job(new, owner),
            Intake::Whole(contents) => self.create_whole_job(new, owner, &contents),
        }
    }

    pub(crate) fn create_whole_job(
        &mut self,
        new: NewJob,
        owner: String,
        contents: &Contents,
    ) -> Result<Job, EngineError> {
        let job = self.create_job(new, owner)?;
        if job.sealed {
            return Ok(job);
        }
        for (slot, file) in FileSlot::ALL.into_iter().zip(&contents.files) {
            self.changes.add_file(job.id, slot, file);
        }
        self.add_inputs(job.id, &contents.inputs, contents.items)?;
        self.seal_job(job.id, false)
    }

    pub(crate) fn append(&mut self, chunk: &Chunk) -> Result<Job, EngineError> {
        let job = self.job(chunk.job)?;
        if chunk.number < job.chunks {
            return Ok(job.clone());
        }
        self.check_room_for_chunk(job, chunk)?;
        refuse_if_ended(job)?;
        if job.sealed {
            return Err(EngineError::Sealed(job.id));
        }
        if chunk.number > job.chunks {
            return Err(EngineError::ChunkLeftOut { job: job.id, expected: job.chunks, given: chunk.number });
        }
        self.add_inputs(job.id, &chunk.inputs, chunk.inputs.len() as u64)
    }

    pub(crate) fn seal_job(&mut self, id: JobId, incomplete: bool) -> Result<Job, EngineError> {
        self.change_job(id, |job| {
            if !mem::replace(&mut job.sealed, true) && incomplete {
                job.failure = Some(format!("its input was cut off after {} records", job.total));
            }
        })
    }

    fn create_job(&mut self, new: NewJob, owner: String) -> Result<Job, EngineError> {
        let NewJob { key, title, spec, priority, recheck } = new;
        if let Some(job) = self.job_with_key(&key, &owner) {
            return if job.spec == spec { Ok(job.clone()) } else { Err(EngineError::KeyTaken(job.id)) };
        }
        self.check_room_for_job(&owner)?;
        if !PRIORITIES.contains(&priority) || !(0.0..=1.0).contains(&recheck) {
            return Err(EngineError::PriorityOrRecheck);
        }
        let kind = self.kinds.of(&spec).ok_or(EngineError::UnknownKind)?;
        let summary = Some(kind.planner(&spec, None).map_err(Refusal::Settings)?.summary());
        let id = JobId(self.last_job.0 + 1);
        let created_unix_ms = unix_ms();
        let job =
            Job { id, title, owner, spec, priority, recheck, created_unix_ms, summary, ..Job::default() };
        tracing::info!(job = id.0, title = job.title, owner = job.owner, "created");
        self.last_job = id;
        self.changes.set_last_job(id);
        self.jobs.insert(id, JobEntry::new(JobRecord { job, key }));
        self.resume_job(id)
    }

    fn add_inputs(&mut self, id: JobId, inputs: &[Vec<u8>], items: u64) -> Result<Job, EngineError> {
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
}
