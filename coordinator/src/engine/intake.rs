//! How a job comes in: created, filled and sealed.

use std::fmt::Display;
use std::mem;

use plymill_job_api::{BadSettings, Chunk, Contents, Intake, Job, JobId, NewJob, Refusal, guarded};
use plymill_proto::PRIORITIES;
use prost::Message;

use super::jobs::{refuse_if_ended, unix_ms};
use super::{Engine, EngineError};
use crate::store::{FileSlot, JobRecord};

/// A job's own record is the only one that is not cut into pieces, and sled syncs only small ones.
const LARGEST_SETTINGS: usize = 6 << 10;

impl Engine {
    /// Creates a job in the way that its kind says.
    pub(crate) fn admit_job(&mut self, mut new: NewJob, owner: String) -> Result<Job, EngineError> {
        let kind = self.kinds.of(&new.spec).ok_or(EngineError::UnknownKind)?;
        let spec_of = |id| self.job(id).ok().map(|job| job.spec.clone());
        match guarded(|| kind.admit(&mut new.spec, &spec_of)).map_err(unplannable)?? {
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

    /// Fails unless the job has so many chunks. A store that was restored may have lost some.
    pub(crate) fn check_chunks(&self, id: JobId, sent: u64) -> Result<(), EngineError> {
        let held = self.job(id)?.chunks;
        if held == sent { Ok(()) } else { Err(EngineError::ChunksDiffer { job: id, held, sent }) }
    }

    pub(crate) fn seal_job(&mut self, id: JobId, incomplete: bool) -> Result<Job, EngineError> {
        self.change_job(id, |job| {
            job.origin = None;
            if !mem::replace(&mut job.sealed, true) && incomplete {
                job.failure = Some(format!("its input was cut off after {} records", job.total));
            }
        })
    }

    fn create_job(&mut self, new: NewJob, owner: String) -> Result<Job, EngineError> {
        let NewJob { key, title, spec, priority, recheck, origin } = new;
        if let Some(job) = self.book.with_key(&key, &owner) {
            return if job.spec == spec { Ok(job.clone()) } else { Err(EngineError::KeyTaken(job.id)) };
        }
        self.check_room_for_job(&owner)?;
        if !PRIORITIES.contains(&priority) || !(0.0..=1.0).contains(&recheck) {
            return Err(EngineError::PriorityOrRecheck);
        }
        if spec.encoded_len() > LARGEST_SETTINGS {
            return Err(unplannable(format!("a job's settings take at most {LARGEST_SETTINGS} bytes")).into());
        }
        let planner = self.planner(&spec, None).map_err(Refusal::Settings)?;
        let summary = Some(guarded(|| planner.summary()).map_err(unplannable)?);
        let id = JobId(self.last_job.0 + 1);
        let created_unix_ms = unix_ms();
        let job = Job {
            id,
            title,
            owner,
            spec,
            priority,
            recheck,
            created_unix_ms,
            summary,
            origin,
            ..Job::default()
        };
        tracing::info!(job = id.0, title = job.title, owner = job.owner, "created");
        self.last_job = id;
        self.changes.set_last_job(id);
        self.book.insert(JobRecord { job, key });
        self.resume_job(id)
    }

    fn add_inputs(&mut self, id: JobId, inputs: &[Vec<u8>], items: u64) -> Result<Job, EngineError> {
        let job = self.job(id)?;
        let keeps_inputs = self.kinds.keep_inputs(&job.spec);
        for (item, input) in (job.total + 1..).zip(inputs) {
            if keeps_inputs {
                self.changes.keep_input(id, item, input);
            } else {
                self.changes.spool_input(id, item, input);
            }
        }
        let handle = self.handle.clone();
        let job = self.change_job(id, |job| {
            job.chunks += 1;
            job.total += items;
        });
        self.changes.when_durable(move || handle.send(move |engine| engine.window.hungry.extend([id])));
        job
    }
}

fn unplannable(cause: impl Display) -> Refusal {
    Refusal::Settings(BadSettings::new(cause))
}
