//! The coordinator's side of a kind: from items to units, and from their answers to results.

use crate::{BadAnswer, BadRecord, PartId, Question, Report, Summary, UnitId, WorkerId};

/// One job's state machine. It does no I/O and reads no clock, so a seeded simulation can drive it.
///
/// Its methods run on the one thread that serves every job, so each must be quick, whatever the size of the
/// item. An error or a panic is about one item, and must leave the others as they were. Unless a limit cuts it short,
/// a result must not depend on which workers answered, in what order or how often.
pub trait Planner: Send {
    /// Which of the job's stored inputs an item starts from.
    fn input_of(&self, item: u64) -> u64 {
        item
    }

    /// Starts on an item, from its stored input and any stored progress.
    fn open(&mut self, item: u64, input: &[u8], progress: Option<&[u8]>) -> Result<Step, BadRecord>;

    /// Whether an open item has taken findings from its input on trust. No worker is blamed for contradicting those.
    fn has_head_start(&self, _item: u64) -> bool {
        false
    }

    /// The question that an offered unit asks now. It should take a runner no more than about a second:
    /// longer work is asked for in slices, whose answers say how far they came.
    fn question(&mut self, unit: UnitId, worker: WorkerId) -> Question;

    /// Takes what a worker made of an offered unit. If that cannot be true, it changes nothing.
    fn accept(&mut self, unit: UnitId, report: Report, source: Source) -> Result<Step, BadAnswer>;

    /// Takes what came of the item's [`Step::Background`].
    fn accept_background(&mut self, _item: u64, _report: Report) -> Result<Step, BadAnswer> {
        Err(BadAnswer::wrong_kind())
    }

    /// What is to be stored after a step of an open item, so that [`open`](Self::open) can resume it.
    fn progress(&mut self, _item: u64) -> Option<Progress> {
        None
    }

    /// What a step of an open item adds for its [`Step::Background`]. The coordinator keeps that out of memory
    /// if it is large, but not through a restart.
    fn set_aside(&mut self, _item: u64) -> Option<Vec<u8>> {
        None
    }

    /// Sets two workers' reports on one unit side by side.
    fn compare(&self, unit: UnitId, reports: [&Report; 2], same_release: bool) -> Comparison;

    /// Finishes an item as failed, even one that could not be opened.
    fn give_up(&mut self, item: u64, cause: &str) -> Finished;

    /// Counts over every finished item. It is stored with each change, so it must stay small.
    fn summary(&self) -> Summary;

    /// Whether the finished items have settled the job's question, so that it is done without the others.
    fn is_settled(&self) -> bool {
        false
    }

    /// What makes the whole job a failure, if anything does.
    fn failure(&self) -> Option<JobFailure> {
        None
    }
}

/// Where an item stands.
pub enum Step {
    /// With every unit that matters now. Those that were offered before and are left out are cancelled.
    Open(Vec<Offer>),
    /// The units that were offered stand, but for one that is over. A large item need not list them all each time.
    Unchanged {
        except: Option<PartId>,
    },
    /// Work too slow for the engine's thread. The item has no units until it is done.
    Background(BackgroundTask),
    Finished(Finished),
}

/// It is given all that the item has set aside. Nothing large belongs in the task itself, which may have to wait.
pub type BackgroundTask = Box<dyn FnOnce(Vec<u8>) -> Result<Report, BadRecord> + Send>;

/// A change to an item's stored progress, which may be of any size.
pub enum Progress {
    Replace(Vec<u8>),
    /// So that a step need not write more than it has changed.
    Append(Vec<u8>),
}

/// What is stored of an item, once. Both may be of any size.
#[derive(Clone)]
pub struct Finished {
    pub result: Vec<u8>,
    /// What is too large to be read with the result, such as a tree.
    pub blob: Option<Vec<u8>>,
}

/// A unit that a planner wants run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offer {
    pub part: PartId,
    /// Orders the units of one item. Lower goes first.
    pub rank: u64,
    /// It is likely to be quick, so it may travel in a bundle.
    pub easy: bool,
}

/// Where a report comes from, and who could take up what follows from it.
#[derive(Clone, Copy)]
pub struct Source {
    /// `None` in a job whose workers check each other. What one of them says must not be passed to another.
    pub worker: Option<WorkerId>,
    pub capacity: Capacity,
}

/// The threads that the cluster has.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub threads: usize,
    /// The processes that they are in.
    pub workers: usize,
    pub has_idle: bool,
}

pub enum Comparison {
    /// With what both reports vouch for.
    Agreed(Report),
    Contradiction,
    /// They may differ although both are right.
    Incomparable,
}

pub struct JobFailure {
    pub cause: String,
    /// The open items are not worth finishing.
    pub ends_job: bool,
}
