//! A solve job's settings, checked, and the plan that they give for a puzzle.

use std::time::Duration;

use plymill_mate::{Goal, Limits, MAX_DISTANCE, Mover, Plan, Problem, Split};
use plymill_proto::v1;
use shakmaty::Chess;

const DEFAULT_SECONDS: f64 = 60.0;

pub(super) struct Settings {
    mate: Option<i32>,
    goal: Goal,
    limits: Limits,
    split: Split,
}

impl Settings {
    pub(super) fn new(spec: &v1::SolveSpec) -> Result<Self, String> {
        if spec.mate.is_some_and(|moves| !(1..=MAX_DISTANCE.into()).contains(&moves.unsigned_abs())) {
            return Err(format!("the distance must be from 1 to {MAX_DISTANCE} moves"));
        }
        if spec.nodes == Some(0) {
            return Err("the node limit must be at least 1".into());
        }
        let time = Duration::try_from_secs_f64(spec.seconds.unwrap_or(DEFAULT_SECONDS))
            .map_err(|_| "the time limit must be a number of seconds, or 0 for none")?;
        let goal = v1::Goal::try_from(spec.goal).map_err(|_| "this coordinator does not know that goal")?;
        let limits = Limits { time: (!time.is_zero()).then_some(time), nodes: spec.nodes };
        Ok(Self { mate: spec.mate, goal: goal.into(), limits, split: spec.split().into() })
    }

    pub(super) fn plan(&self, position: Chess, claimed: Option<i32>) -> Plan {
        let gets_mated = [self.mate, claimed].into_iter().flatten().any(i32::is_negative);
        let mover = if gets_mated { Mover::GetsMated } else { Mover::Attacks };
        let within =
            self.mate.or(claimed).map(|moves| u8::try_from(moves.unsigned_abs()).unwrap_or(MAX_DISTANCE));
        Plan::new(Problem::new(position, mover, within, self.goal), self.limits, self.split)
    }
}
