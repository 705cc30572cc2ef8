//! A job of any kind, and its messages.

use plymill_proto::v1::{self, job_selector};

use crate::{JobId, JobStamp, Spec, Summary};

/// What a client asks for.
#[derive(Clone, Debug, Default)]
pub struct NewJob {
    /// Chosen by the client. A repeated key gives the job that it made.
    pub key: String,
    pub title: String,
    pub spec: Spec,
    pub priority: i32,
    /// The share of items whose units a second worker repeats.
    pub recheck: f64,
    /// What the client needs to send the rest of the input after an interruption, in a form of its own.
    pub origin: Option<String>,
}

/// All that a job holds if it is whole from the start.
pub struct Contents {
    pub items: u64,
    /// Several items may start from one.
    pub inputs: Vec<Vec<u8>>,
    /// Those of its [files](crate::Kind::files) that are its own.
    pub files: Vec<Vec<u8>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    pub id: JobId,
    pub title: String,
    pub owner: String,
    pub spec: Spec,
    pub priority: i32,
    pub recheck: f64,
    pub state: JobState,
    /// Why it failed, or will.
    pub failure: Option<String>,
    /// Of input, received so far.
    pub chunks: u64,
    /// No more input will come.
    pub sealed: bool,
    /// Items received so far.
    pub total: u64,
    /// Items finished.
    pub done: u64,
    /// Every item up to this one is finished.
    pub ready: u64,
    pub created_unix_ms: u64,
    pub ended_unix_ms: Option<u64>,
    pub summary: Option<Summary>,
    pub rechecks: Rechecks,
    /// As it was created with, until it is sealed.
    pub origin: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JobState {
    #[default]
    Running,
    Paused,
    Done,
    Cancelled,
    Failed,
}

/// What came of the units that were sampled to be repeated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rechecks {
    pub agreed: u64,
    pub contradicted: u64,
    /// No other worker could repeat the unit.
    pub unchecked: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum JobSelector {
    Id(JobId),
    /// The caller's own latest job.
    Last,
}

impl Job {
    pub fn stamp(&self) -> JobStamp {
        JobStamp { id: self.id, created_unix_ms: self.created_unix_ms }
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.state, JobState::Running | JobState::Paused)
    }

    /// The last item to read: no gaps while the job runs, and all that was finished once it has ended.
    pub fn last_readable(&self) -> u64 {
        if self.has_ended() { self.total } else { self.ready }
    }

    /// From its creation to its end.
    pub fn seconds(&self) -> Option<f64> {
        self.ended_unix_ms.map(|ended| ended.saturating_sub(self.created_unix_ms) as f64 / 1000.0)
    }
}

impl JobState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Done => "done",
            Self::Cancelled => "cancelled",
            Self::Failed => "failed",
        }
    }
}

impl From<NewJob> for v1::CreateJobRequest {
    fn from(NewJob { key, title, spec, priority, recheck, origin }: NewJob) -> Self {
        Self { key, title, spec: Some(spec), priority, recheck, origin }
    }
}

impl From<v1::CreateJobRequest> for NewJob {
    fn from(
        v1::CreateJobRequest { key, title, spec, priority, recheck, origin }: v1::CreateJobRequest,
    ) -> Self {
        Self { key, title, spec: spec.unwrap_or_default(), priority, recheck, origin }
    }
}

impl From<JobSelector> for v1::JobSelector {
    fn from(selector: JobSelector) -> Self {
        let selector = match selector {
            JobSelector::Id(id) => job_selector::Selector::Id(id.0),
            JobSelector::Last => job_selector::Selector::Last(job_selector::Last {}),
        };
        Self { selector: Some(selector) }
    }
}

impl From<Job> for v1::Job {
    fn from(job: Job) -> Self {
        let state = match job.state {
            JobState::Running => v1::JobState::Running,
            JobState::Paused => v1::JobState::Paused,
            JobState::Done => v1::JobState::Done,
            JobState::Cancelled => v1::JobState::Cancelled,
            JobState::Failed => v1::JobState::Failed,
        };
        let Rechecks { agreed, contradicted, unchecked } = job.rechecks;
        Self {
            id: job.id.0,
            title: job.title,
            owner: job.owner,
            spec: Some(job.spec),
            priority: job.priority,
            recheck: job.recheck,
            state: state.into(),
            failure: job.failure,
            chunks: job.chunks,
            sealed: job.sealed,
            total: job.total,
            done: job.done,
            ready: job.ready,
            created_unix_ms: job.created_unix_ms,
            ended_unix_ms: job.ended_unix_ms,
            origin: job.origin,
            summary: job.summary,
            rechecks: Some(v1::Rechecks { agreed, contradicted, unchecked }),
        }
    }
}

impl From<v1::Job> for Job {
    fn from(job: v1::Job) -> Self {
        let state = match job.state() {
            v1::JobState::Running => JobState::Running,
            v1::JobState::Paused => JobState::Paused,
            v1::JobState::Done => JobState::Done,
            v1::JobState::Cancelled => JobState::Cancelled,
            v1::JobState::Failed => JobState::Failed,
        };
        let v1::Rechecks { agreed, contradicted, unchecked } = job.rechecks.unwrap_or_default();
        Self {
            id: JobId(job.id),
            title: job.title,
            owner: job.owner,
            spec: job.spec.unwrap_or_default(),
            priority: job.priority,
            recheck: job.recheck,
            state,
            failure: job.failure,
            chunks: job.chunks,
            sealed: job.sealed,
            total: job.total,
            done: job.done,
            ready: job.ready,
            created_unix_ms: job.created_unix_ms,
            ended_unix_ms: job.ended_unix_ms,
            origin: job.origin,
            summary: job.summary,
            rechecks: Rechecks { agreed, contradicted, unchecked },
        }
    }
}
