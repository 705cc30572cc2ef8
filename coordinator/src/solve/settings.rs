//! A solve job's settings, checked, and the plan that they give for a puzzle.

use std::time::Duration;

use plymill_mate::{Detail, Goal, Limits, MAX_DISTANCE, Mover, Plan, Problem, Split};
use plymill_proto::v1;
use plymill_tree::Extent;
use shakmaty::Chess;

const DEFAULT_SECONDS: f64 = 60.0;

pub(super) struct Settings {
    mate: Option<i32>,
    pub(super) slack: u8,
    pub(super) study: Option<Detail>,
    goal: Goal,
    limits: Limits,
    split: Split,
    quiet_moves: Option<u8>,
    trees: Option<Extent>,
    trees_without_mate: bool,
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
        let trees = spec
            .trees
            .map(v1::Extent::try_from)
            .transpose()
            .map_err(|_| "this coordinator does not know that extent")?;
        if spec.trees_without_mate && trees != Some(v1::Extent::Full) {
            return Err("only a full tree can show a puzzle without a mate".into());
        }
        Ok(Self {
            mate: spec.mate,
            slack: spec.slack.min(MAX_DISTANCE.into()) as u8,
            study: spec.study().detail(),
            goal: goal.into(),
            limits,
            split: spec.split().into(),
            quiet_moves: spec.quiet_moves.map(|moves| moves.min(MAX_DISTANCE.into()) as u8),
            trees: trees.map(Extent::from),
            trees_without_mate: spec.trees_without_mate,
        })
    }

    /// The extent of the tree that a finished search is to get, if any.
    pub(super) fn tree_for(&self, plan: &Plan) -> Option<Extent> {
        self.trees.filter(|_| {
            plan.solution().mate_in.is_some() || (self.trees_without_mate && plan.limit().is_none())
        })
    }

    pub(super) fn plan(&self, position: Chess, claimed: Option<i32>) -> Plan {
        let gets_mated = [self.mate, claimed].into_iter().flatten().any(i32::is_negative);
        let mover = if gets_mated { Mover::GetsMated } else { Mover::Attacks };
        let within = self.mate.or(claimed).map(|moves| {
            u8::try_from(moves.unsigned_abs()).unwrap_or(MAX_DISTANCE).saturating_add(self.slack)
        });
        let problem = Problem::new(position, mover, within, self.goal).with_quiet_moves(self.quiet_moves);
        Plan::new(problem, self.limits, self.split)
    }
}
