//! The jobs that a simulation runs, and what their results should be.

use fastrand::Rng;
use plymill_job_api::{Finished, Job, JobId, Planner, Question, Report, WorkerId};
use plymill_scheduler::NoReport;

use crate::coordinator::StoredJob;

pub(crate) trait Cast: Sync {
    /// The storm takes up to so many steps.
    const LONGEST_STORM: u32;
    /// In the storm, a worker fails one unit in so many.
    const UNITS_PER_FAILURE: u32;

    fn jobs(&self, rng: &mut Rng) -> Vec<Job>;

    fn planner(&self, job: &Job) -> Box<dyn Planner>;

    fn input(&self, job: JobId, number: u64) -> Vec<u8>;

    /// What a new worker answers with.
    fn hands(&self, worker: WorkerId) -> Hands;

    fn is_liar(&self, _worker: WorkerId) -> bool {
        false
    }

    /// It kills or hangs every worker that runs it.
    fn is_poison(&self, _job: JobId, _item: u64) -> bool {
        false
    }

    fn judge(&self, job: JobId, item: u64, finished: &Finished) -> Judgement;

    /// Panics unless a finished job's records fit together.
    fn check(&self, _stored: &StoredJob) {}
}

pub(crate) type Hands = Box<dyn FnMut(JobId, Question, &mut Rng) -> Result<Report, NoReport>>;

#[derive(PartialEq, Eq)]
pub(crate) enum Judgement {
    True,
    GivenUp,
    False,
}
