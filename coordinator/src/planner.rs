//! What the engine needs from a kind of job.

use plymill_mate::Crew;
use plymill_proto::v1::{self, job, job_spec, unit};

use crate::best_move::MovePlanner;
use crate::games::GamesPlanner;
use crate::ids::{UnitId, WorkerId};
use crate::report::Report;
use crate::scheduler::Offer;
use crate::solve::SolvePlanner;
use crate::store::StoreError;

/// Turns a job's items into units, and their answers into results. It does no I/O.
pub(crate) trait Planner: Send {
    /// Which of the job's stored inputs an item starts from.
    fn input_of(&self, item: u64) -> u64;

    /// Starts on an item, from its stored input and any stored progress.
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, StoreError>;

    /// The question that a wanted unit asks now.
    fn question(&mut self, unit: UnitId, worker: WorkerId) -> unit::Question;

    /// Takes what a worker made of a wanted unit, or what came of the item's chore.
    /// If that cannot be true, it changes nothing and gives the cause.
    fn accept(&mut self, unit: UnitId, report: Report, source: Source) -> Result<Step, String>;

    /// Sets two workers' reports on one unit side by side.
    fn compare(&self, unit: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison;

    /// Finishes an item as failed.
    fn give_up(&mut self, item: u64, cause: &str) -> Step;

    /// Counts over every finished item.
    fn summary(&self) -> job::Summary;

    /// What makes the whole job a failure, if anything does.
    fn failure(&self) -> Option<Failure> {
        None
    }
}

/// Where a report comes from, and who could take up what follows from it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Source {
    /// `None` for a chore, and in a job whose workers check each other and so must not pool their results.
    pub worker: Option<WorkerId>,
    pub crew: Crew,
}

pub(crate) struct Failure {
    pub cause: String,
    /// The open items are not worth finishing.
    pub ends_job: bool,
}

/// Where an item stands.
pub(crate) enum Step {
    Open {
        /// Every unit that matters now.
        offers: Vec<Offer>,
        /// What to resume from after a restart, if it is worth a write.
        progress: Option<Vec<u8>>,
    },
    /// Work too slow for the engine's thread. The item has no units until it is done.
    Chore(Chore),
    Finished {
        result: Vec<u8>,
        /// Such as a tree.
        blob: Option<Vec<u8>>,
    },
}

pub(crate) enum Comparison {
    /// With what both reports vouch for.
    Agreed(Report),
    Contradiction,
    /// They may differ although both are right.
    Incomparable,
}

pub(crate) type Chore = Box<dyn FnOnce() -> Report + Send>;

/// Fails with the reason if the job's settings are impossible.
pub(crate) fn for_job(job: &v1::Job) -> Result<Box<dyn Planner>, String> {
    match job.kind() {
        Some(job_spec::Kind::Solve(spec)) => Ok(Box::new(SolvePlanner::new(spec, job.summary.clone())?)),
        Some(job_spec::Kind::BestMove(spec)) => Ok(Box::new(MovePlanner::new(spec, job.summary.clone())?)),
        Some(kind) => Ok(Box::new(GamesPlanner::new(kind, job.summary.clone())?)),
        None => Err("the job is of no kind that this coordinator knows".into()),
    }
}
