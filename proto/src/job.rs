//! Conveniences on the job messages.

use std::ops::RangeInclusive;

use plymill_export::Players;

use crate::v1::{
    Job, JobSelector, JobState, MatchSpec, MoveSpec, SelfPlaySpec, SolveSpec, job_selector, job_spec,
};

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
            Self::MatchPlay(_) => crate::MATCH,
            Self::BestMove(_) => crate::MOVE,
        }
    }

    /// What a worker must have announced, all of it, to be given the job's units.
    pub fn capabilities(&self) -> Vec<String> {
        let mut needed = vec![self.name().to_owned()];
        if let Self::MatchPlay(spec) = self {
            needed.extend(spec.engines().map(crate::engine_capability));
        }
        needed
    }

    /// The hashes of the job's different networks, in the order in which they are sent and fetched.
    pub fn networks(&self) -> Vec<&str> {
        let mut hashes: Vec<&str> = match self {
            Self::Solve(_) => Vec::new(),
            Self::SelfPlay(SelfPlaySpec { network, .. }) | Self::BestMove(MoveSpec { network, .. }) => {
                [&**network].into_iter().filter(|hash| !hash.is_empty()).collect()
            }
            Self::MatchPlay(spec) => spec.sides().filter_map(|side| side.network()).collect(),
        };
        hashes.dedup();
        hashes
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

    pub fn match_spec(&self) -> Option<&MatchSpec> {
        if let job_spec::Kind::MatchPlay(spec) = self.kind()? { Some(spec) } else { None }
    }

    pub fn move_spec(&self) -> Option<&MoveSpec> {
        if let job_spec::Kind::BestMove(spec) = self.kind()? { Some(spec) } else { None }
    }

    /// `None` if the job plays no games.
    pub fn players(&self) -> Option<Players> {
        let self_play = |spec: &SelfPlaySpec| Players::SelfPlay { network: spec.network_name().into() };
        self.self_play_spec().map(self_play).or_else(|| self.match_spec().map(MatchSpec::players))
    }

    /// `None` if the job plays no games.
    pub fn game_numbers(&self) -> Option<RangeInclusive<u64>> {
        match self.kind()? {
            job_spec::Kind::Solve(_) | job_spec::Kind::BestMove(_) => None,
            job_spec::Kind::SelfPlay(spec) => Some(spec.first_game..=spec.first_game + spec.games - 1),
            job_spec::Kind::MatchPlay(spec) => Some(1..=spec.games),
        }
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.state(), JobState::Running | JobState::Paused)
    }
}

impl SelfPlaySpec {
    pub fn network_name(&self) -> &str {
        if self.network.is_empty() { crate::NO_NETWORK } else { &self.network }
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
