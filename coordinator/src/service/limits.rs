//! How much one owner may ask of a coordinator. A call that is only repeated is never refused.

use plymill_proto::v1;
use tonic::Status;

use crate::engine::Engine;

#[derive(Clone, Copy)]
pub struct JobLimits {
    /// In one job.
    pub puzzles: u64,
    /// Of one owner.
    pub unfinished_jobs: u64,
}

impl JobLimits {
    pub(crate) const NONE: Self = Self { puzzles: u64::MAX, unfinished_jobs: u64::MAX };

    pub(super) fn check_job(
        self,
        engine: &Engine,
        request: &v1::CreateJobRequest,
        owner: &str,
    ) -> Result<(), Status> {
        let unfinished = engine.jobs_of(owner).filter(|job| !job.has_ended()).count() as u64;
        if unfinished >= self.unfinished_jobs && engine.job_with_key(&request.key, owner).is_none() {
            return Err(Status::resource_exhausted(format!(
                "you are at this coordinator's limit of {} unfinished jobs (--max-jobs); wait for one, or cancel one",
                self.unfinished_jobs
            )));
        }
        Ok(())
    }

    pub(super) fn check_chunk(self, job: &v1::Job, chunk: u64, puzzles: usize) -> Result<(), Status> {
        if chunk >= job.chunks && job.total + puzzles as u64 > self.puzzles {
            return Err(Status::resource_exhausted(format!(
                "job {} would pass this coordinator's limit of {} puzzles in a job (--max-puzzles)",
                job.id, self.puzzles
            )));
        }
        Ok(())
    }
}
