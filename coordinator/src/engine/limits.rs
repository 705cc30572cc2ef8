//! How much one owner may ask of a coordinator. A call that is only repeated is never refused.

use plymill_job_api::{Chunk, Job};

use super::{Engine, EngineError};

#[derive(Clone, Copy)]
pub struct JobLimits {
    /// Appended to one job.
    pub items: u64,
    /// Of one owner.
    pub unfinished_jobs: u64,
}

impl JobLimits {
    pub const NONE: Self = Self { items: u64::MAX, unfinished_jobs: u64::MAX };
}

impl Engine {
    pub(super) fn check_room_for_job(&self, owner: &str) -> Result<(), EngineError> {
        let limit = self.limits.unfinished_jobs;
        let unfinished = self.book.unfinished_of(owner) as u64;
        if unfinished >= limit { Err(EngineError::TooManyJobs(limit)) } else { Ok(()) }
    }

    pub(super) fn check_room_for_chunk(&self, job: &Job, chunk: &Chunk) -> Result<(), EngineError> {
        let limit = self.limits.items;
        if job.total + chunk.inputs.len() as u64 > limit {
            return Err(EngineError::TooManyItems {
                job: job.id,
                limit,
                noun: self.kinds.nouns(&job.spec).item,
            });
        }
        Ok(())
    }
}
