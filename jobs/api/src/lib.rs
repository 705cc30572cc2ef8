//! What a kind of job supplies to the coordinator, the worker and the listings, none of which knows any kind.
//!
//! A [`Kind`] leads to the rest: a [`Planner`] that turns items into units, a [`Runner`] that answers them,
//! a [`Checker`] for what was stored, and the [`Call`]s that carry its own messages.

mod calls;
mod checker;
mod error;
pub mod fields;
mod ids;
mod job;
mod kind;
mod parts;
mod planner;
mod records;
mod report;
pub mod run;
mod runner;
pub mod words;

pub use calls::{Batch, Call, Chunk, Handler, ResultsQuery, Upload};
pub use checker::{Checker, FinishedItem};
pub use error::{BadAnswer, BadRecord, BadSettings, Panicked, Refusal, RunError, guarded};
pub use ids::{BadStamp, JobId, JobStamp, PartId, UnitId, WorkerId};
pub use job::{Contents, Job, JobSelector, JobState, NewJob, Rechecks};
pub use kind::{FileSource, Headway, Intake, JobFile, Kind, Kinds, Nouns};
pub use parts::Parts;
pub use planner::{
    BackgroundTask, Capacity, Comparison, Finished, JobFailure, Offer, Planner, Progress, Source, Step,
};
pub use plymill_control::Control;
/// The protocol's four unions, which only a kind looks into.
pub use plymill_proto::v1::{JobSpec as Spec, job::Summary, unit::Question, unit_result::Outcome as Answer};
pub use records::{ReadError, RecordIter, Records, Table};
pub use report::{Effort, Report};
pub use runner::{Answers, BUNDLE_TIME, Files, Lease, LoadedFile, Resources, Runner, RunnerFactory};
