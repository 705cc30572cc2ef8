//! Why the coordinator does not do what it is asked.

use plymill_job_api::{BadSettings, JobId, JobState, Refusal};
use plymill_proto::{LONGEST_NAME, PROTOCOL};
use plymill_scheduler::UnknownWorker;

use super::RELEASE;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("the coordinator is stopping")]
    Stopping,

    #[error("a job needs a key, so that this call can be repeated")]
    NoKey,
    #[error("the {0} is longer than {LONGEST_NAME} bytes")]
    NameTooLong(&'static str),
    #[error("a priority is from -100 to 100, and a recheck from 0 to 1")]
    PriorityOrRecheck,
    #[error("the job is of no kind that this coordinator knows")]
    UnknownKind,
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("job {0} has this key and other settings")]
    KeyTaken(JobId),
    #[error(
        "you are at this coordinator's limit of {0} unfinished jobs (--max-jobs); wait for one, or cancel one"
    )]
    TooManyJobs(u64),
    #[error("job {job} would pass this coordinator's limit of {limit} {noun}s in a job (--max-puzzles)")]
    TooManyItems { job: JobId, limit: u64, noun: &'static str },

    #[error("there is no job {0}")]
    NoSuchJob(JobId),
    #[error("job {0} is gone: it was deleted, or the coordinator's store was restored or replaced")]
    JobGone(JobId),
    #[error("you have no job here")]
    NoOwnJob,
    #[error("job {job} belongs to {owner:?}, and only its owner or an admin may change it")]
    NotOwner { job: JobId, owner: String },
    #[error("job {} has ended: it is {}", .0, .1.name())]
    Ended(JobId, JobState),
    #[error("job {0} has not ended; cancel it first")]
    NotEnded(JobId),
    #[error("job {0} is sealed, and takes no more input")]
    Sealed(JobId),
    #[error("job {job} expects chunk {expected}, not {given}; the store may have been restored")]
    ChunkLeftOut { job: JobId, expected: u64, given: u64 },
    #[error("job {job} holds {held} chunks of input, but {sent} were sent; the store may have been restored")]
    ChunksDiffer { job: JobId, held: u64, sent: u64 },
    /// The job is in the store, but this coordinator cannot plan it.
    #[error(transparent)]
    Unplannable(BadSettings),

    #[error(transparent)]
    UnknownWorker(#[from] UnknownWorker),
    #[error(
        "its version {version:?} follows protocol {protocol}, but the coordinator's version {RELEASE} follows \
         protocol {PROTOCOL}; run the same release on both"
    )]
    OtherProtocol { version: String, protocol: u32 },
    #[error("it was shut out for bad results: {0}")]
    ShutOut(String),
}
