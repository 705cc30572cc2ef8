//! Conveniences on the job messages.

use crate::v1::{Job, JobSelector, JobState, SelfPlaySpec, SolveSpec, job_selector, job_spec};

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

impl job_spec::Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Solve(_) => crate::SOLVE,
            Self::SelfPlay(_) => crate::SELF_PLAY,
        }
    }
}

impl Job {
    pub fn kind(&self) -> Option<&job_spec::Kind> {
        self.spec.as_ref()?.kind.as_ref()
    }

    pub fn solve_spec(&self) -> Option<&SolveSpec> {
        if let job_spec::Kind::Solve(spec) = self.kind()? { Some(spec) } else { None }
    }

    pub fn self_play_spec(&self) -> Option<&SelfPlaySpec> {
        if let job_spec::Kind::SelfPlay(spec) = self.kind()? { Some(spec) } else { None }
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
