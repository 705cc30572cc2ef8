//! A kind of job, and the list of those that a program has.

use std::sync::Arc;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    Answer, BadAnswer, BadSettings, Call, Checker, Contents, Effort, Job, JobId, LoadedFile, Planner,
    Refusal, Report, Resources, RunError, RunnerFactory, Spec, Summary,
};

/// All that is particular to one kind of job.
pub trait Kind: Send + Sync {
    /// As listings show it. It is also the capability that a worker announces.
    fn name(&self) -> &'static str;

    fn nouns(&self) -> Nouns;

    /// Whether these are the settings of a job of this kind. The other methods are given no others.
    fn owns(&self, spec: &Spec) -> bool;

    /// The gRPC calls that carry its own messages.
    fn calls(&self) -> Vec<Call> {
        Vec::new()
    }

    /// Takes a job that `CreateJob` asks for. It may complete the settings from those of other jobs.
    fn admit(&self, _spec: &mut Spec, _spec_of: &dyn Fn(JobId) -> Option<Spec>) -> Result<Intake, Refusal> {
        Ok(Intake::InChunks)
    }

    /// The capabilities, beside the kind's name, that a worker needs for this job. A job that asks a new
    /// sort of question must need a new one, so that no worker of an earlier release is given it.
    fn needs(&self, _spec: &Spec) -> Vec<String> {
        Vec::new()
    }

    /// The capabilities, beside the kind's name, that stand for what this release's runner understands.
    fn skills(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether the job served only a request that ends with the coordinator, and so is deleted at a restart.
    fn is_fleeting(&self, _job: &Job) -> bool {
        false
    }

    /// If not, an item's input leaves the store once the item is finished, so no two items may share one.
    fn keeps_inputs(&self) -> bool {
        true
    }

    /// What every unit of the job needs, such as a network. There are at most two.
    fn files(&self, _spec: &Spec) -> Vec<JobFile> {
        Vec::new()
    }

    /// `summary` is where the job's last planner left off.
    fn planner(&self, spec: &Spec, summary: Option<&Summary>) -> Result<Box<dyn Planner>, BadSettings>;

    /// What it takes to [`verify`](Self::verify) the answer. `None` if no unit of this kind is answered so.
    fn effort_to_verify(&self, answer: &Answer) -> Option<Effort>;

    /// Checks an answer as far as that can be done without knowing the question. The engine serves every
    /// job on one thread, so slow checks belong here and not in the planner.
    fn verify(&self, answer: Answer) -> Result<Report, BadAnswer>;

    /// For `store check`.
    fn checker<'a>(&self, job: &'a Job) -> Result<Box<dyn Checker + 'a>, BadSettings>;

    /// The capabilities that stand for what this worker's operator has given it, such as another program.
    fn equipment(&self) -> Vec<String> {
        Vec::new()
    }

    /// Readies one of a job's files for the runners. A worker does so once, and keeps it by its hash.
    fn load_file(&self, bytes: Vec<u8>) -> Result<LoadedFile, RunError> {
        Ok(Arc::new(bytes))
    }

    /// Called once for a worker. What its threads are to share is made here.
    fn runners(&self, resources: Resources) -> RunnerFactory;

    /// How far the job has come, as people count it.
    fn headway(&self, job: &Job) -> Headway {
        Headway::in_items(job, self.nouns())
    }

    /// The job's settings, as the fields of a listing.
    fn settings_fields(&self, spec: &Spec) -> Value;

    /// What the job has found so far, as the fields of a listing.
    fn summary_fields(&self, summary: &Summary) -> Value;

    /// The same in a few phrases, such as "11 mate, 1 no_mate". Empty ones are left out.
    fn summary_phrases(&self, job: &Job) -> Vec<String>;

    /// How far the job's long items have come, a phrase for each.
    fn standing_phrases(&self, _summary: &Summary) -> Vec<String> {
        Vec::new()
    }
}

/// What messages call a job's things, in the singular.
#[derive(Clone, Copy)]
pub struct Nouns {
    pub item: &'static str,
    /// What is stored beside an item's result.
    pub blob: &'static str,
    pub file: &'static str,
}

impl Nouns {
    pub const PLAIN: Self = Self { item: "item", blob: "blob", file: "file" };
}

#[derive(Clone, Copy)]
pub struct Headway {
    pub done: u64,
    /// It may be an estimate until the job has ended.
    pub total: u64,
    /// In the singular.
    pub noun: &'static str,
}

impl Headway {
    fn in_items(job: &Job, nouns: Nouns) -> Self {
        Self { done: job.done, total: job.total, noun: nouns.item }
    }
}

/// How a job gets its items.
pub enum Intake {
    /// The client appends them, and then seals the job.
    InChunks,
    Whole(Contents),
}

pub struct JobFile {
    /// Its SHA-256, in lower-case hex.
    pub hash: String,
    pub source: FileSource,
    /// A worker stops fetching it past this size.
    pub most_bytes: usize,
}

/// Where the coordinator finds a job's file.
#[derive(Clone, Copy, PartialEq)]
pub enum FileSource {
    /// It is stored with the job.
    Own,
    /// It has the same place among the files of another job.
    Job(JobId),
    BuiltIn(&'static [u8]),
}

impl JobFile {
    pub fn matches(&self, bytes: &[u8]) -> bool {
        let digits = Sha256::digest(bytes).into_iter().map(|byte| format!("{byte:02x}"));
        digits.collect::<String>() == self.hash
    }
}

#[derive(Clone)]
pub struct Kinds(Arc<[Arc<dyn Kind>]>);

impl Kinds {
    pub fn new(kinds: Vec<Arc<dyn Kind>>) -> Self {
        Self(kinds.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<dyn Kind>> {
        self.0.iter()
    }

    /// `None` for a job that a later release made.
    pub fn of(&self, spec: &Spec) -> Option<&Arc<dyn Kind>> {
        self.iter().find(|kind| kind.owns(spec))
    }

    pub fn nouns(&self, spec: &Spec) -> Nouns {
        self.of(spec).map_or(Nouns::PLAIN, |kind| kind.nouns())
    }

    pub fn keep_inputs(&self, spec: &Spec) -> bool {
        self.of(spec).is_none_or(|kind| kind.keeps_inputs())
    }

    pub fn headway(&self, job: &Job) -> Headway {
        self.of(&job.spec).map_or_else(|| Headway::in_items(job, Nouns::PLAIN), |kind| kind.headway(job))
    }

    /// What a worker must have announced, all of it, to be given the job's units.
    pub fn capabilities_for(&self, spec: &Spec) -> Vec<String> {
        self.of(spec).map_or_else(Vec::new, |kind| [vec![kind.name().into()], kind.needs(spec)].concat())
    }
}
