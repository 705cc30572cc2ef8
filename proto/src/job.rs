//! Conveniences on the job messages.

use crate::v1::{Job, JobSelector, JobState, SolveSpec, job_selector, job_spec};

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

impl Job {
    pub fn solve_spec(&self) -> Option<&SolveSpec> {
        self.spec.as_ref()?.kind.as_ref().map(|job_spec::Kind::Solve(spec)| spec)
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.state(), JobState::Running | JobState::Paused)
    }
}

impl JobSelector {
    pub fn id(id: u64) -> Self {
        Self { selector: Some(job_selector::Selector::Id(id)) }
    }

    pub fn last() -> Self {
        Self { selector: Some(job_selector::Selector::Last(job_selector::Last {})) }
    }
}
