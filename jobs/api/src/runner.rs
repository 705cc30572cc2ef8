//! The worker's side of a kind: answering the units of a lease.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::{Answer, Control, JobStamp, Question, RunError, Spec};

/// What is left of a bundle after this long is handed back, for other threads to share.
pub const BUNDLE_TIME: Duration = Duration::from_millis(50);

/// What one thread keeps from lease to lease, whichever jobs they belong to.
///
/// Nothing interrupts it, so it gives the thread back by itself: within about a second, and at once if the
/// lease's control is cancelled. Meanwhile it reports progress there, or the coordinator takes it for hung.
/// What another worker has said in one job must have no bearing on any other job.
pub trait Runner {
    /// Units without an answer are handed back. An error or a panic fails the first of them, keeps the
    /// answers so far, and drops this runner.
    fn run(&mut self, lease: &Lease, answers: &mut Answers) -> Result<(), RunError>;
}

/// Each thread calls it when it first needs a runner of the kind.
pub type RunnerFactory = Box<dyn Fn() -> Box<dyn Runner> + Send + Sync>;

/// What a worker's operator has granted it.
#[derive(Clone)]
pub struct Resources {
    pub threads: usize,
    /// The most bytes for tables, over all threads.
    pub memory: usize,
    shared: Arc<Mutex<BTreeMap<TypeId, Arc<dyn Any + Send + Sync>>>>,
}

impl Resources {
    pub fn new(threads: usize, memory: usize) -> Self {
        Self { threads, memory, shared: Arc::default() }
    }

    /// The worker's one value of this type, so that kinds which need the same table do not each take the memory.
    pub fn shared<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let value = shared.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(make()));
        value.clone().downcast().expect("it is kept under its type")
    }
}

/// A job's file, in the form that [`Kind::load_file`](crate::Kind::load_file) gave it.
pub type LoadedFile = Arc<dyn Any + Send + Sync>;

/// By their hashes.
pub type Files = BTreeMap<String, LoadedFile>;

/// Each with the place of its question in the lease.
pub type Answers = Vec<(usize, Answer)>;

/// Work for one thread: one unit, or a bundle of easy ones.
pub struct Lease<'a> {
    pub job: JobStamp,
    pub spec: &'a Spec,
    pub questions: &'a [Question],
    pub files: &'a Files,
    pub control: &'a Control,
    pub began: Instant,
    /// Whether the worker has been told to start no more units.
    pub is_draining: &'a dyn Fn() -> bool,
}

impl Lease<'_> {
    /// Whether another unit may follow so many, if the lease is to take no longer than `time`.
    pub fn may_start(&self, started: usize, time: Duration) -> bool {
        (started == 0 || self.began.elapsed() < time) && !self.control.is_cancelled() && !(self.is_draining)()
    }

    /// Answers one question after another for [`BUNDLE_TIME`]. `answer` gives `None` if it was cancelled.
    pub fn answer_in_order(
        &self,
        answers: &mut Answers,
        mut answer: impl FnMut(&Question) -> Result<Option<Answer>, RunError>,
    ) -> Result<(), RunError> {
        let questions = self.questions.iter().enumerate();
        for (place, question) in questions.take_while(|(place, _)| self.may_start(*place, BUNDLE_TIME)) {
            let Some(answer) = answer(question)? else { break };
            answers.push((place, answer));
        }
        Ok(())
    }

    pub fn file<T: Any + Send + Sync>(&self, hash: &str) -> Option<Arc<T>> {
        self.files.get(hash)?.clone().downcast().ok()
    }
}
