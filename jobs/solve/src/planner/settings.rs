//! A solve job's settings, checked, and the plan that they give for a puzzle.

use std::time::Duration;

use plymill_chess::{MAX_DISTANCE, MateIn, Mover};
use plymill_mate::{Detail, Goal, Limits, Plan, Problem, Split};
use plymill_proto::v1;
use plymill_puzzles::{SelectorError, Verdict};
use plymill_tree::Extent;
use shakmaty::Chess;

use crate::tree_choice::TreeChoice;
use crate::wire;

const DEFAULT_SECONDS: f64 = 60.0;

#[derive(Debug, thiserror::Error)]
pub(super) enum Impossible {
    #[error("the distance must be from 1 to {MAX_DISTANCE} moves")]
    Distance,
    #[error("the node limit must be at least 1")]
    Nodes,
    #[error("the time limit must be a number of seconds, or 0 for none")]
    Time,
    #[error("this coordinator does not know that goal")]
    Goal,
    #[error("this coordinator does not know that extent")]
    Extent,
    #[error("only a full tree can show a puzzle without a mate")]
    TreeWithoutMate,
    #[error(transparent)]
    Selector(#[from] SelectorError),
}

pub(super) struct Settings {
    mate: Option<MateIn>,
    pub(super) slack: u8,
    pub(super) study: Option<Detail>,
    goal: Goal,
    limits: Limits,
    split: Split,
    quiet_moves: Option<u8>,
    trees: Option<Extent>,
    trees_without_mate: bool,
    tree_choice: TreeChoice,
    pub(super) tree_time: Option<Duration>,
}

impl Settings {
    pub(super) fn new(spec: &v1::SolveSpec) -> Result<Self, Impossible> {
        let searchable = |moves| MateIn::from_signed(moves).filter(|mate| mate.distance().is_some());
        let mate = spec.mate.map(|moves| searchable(moves).ok_or(Impossible::Distance)).transpose()?;
        if spec.nodes == Some(0) {
            return Err(Impossible::Nodes);
        }
        let goal = v1::Goal::try_from(spec.goal).map_err(|_| Impossible::Goal)?;
        let limits = Limits { time: time_limit(spec.seconds.unwrap_or(DEFAULT_SECONDS))?, nodes: spec.nodes };
        let trees = spec.trees.map(v1::Extent::try_from).transpose().map_err(|_| Impossible::Extent)?;
        if spec.trees_without_mate && trees != Some(v1::Extent::Full) {
            return Err(Impossible::TreeWithoutMate);
        }
        Ok(Self {
            mate,
            slack: spec.slack.min(MAX_DISTANCE.into()) as u8,
            study: wire::decode_study(spec.study()),
            goal: wire::decode_goal(goal),
            limits,
            split: wire::decode_split(spec.split()),
            quiet_moves: spec.quiet_moves.map(|moves| moves.min(MAX_DISTANCE.into()) as u8),
            trees: trees.map(wire::decode_extent),
            trees_without_mate: spec.trees_without_mate,
            tree_choice: TreeChoice::of(spec)?,
            tree_time: time_limit(spec.tree_seconds)?,
        })
    }

    pub(super) fn extent(&self) -> Option<Extent> {
        self.trees
    }

    /// The extent of the tree that a finished search is to get, if any.
    pub(super) fn tree_for(&self, plan: &Plan, verdict: impl FnOnce() -> Verdict) -> Option<Extent> {
        self.trees
            .filter(|_| {
                plan.solution().mate_in.is_some() || (self.trees_without_mate && plan.limit().is_none())
            })
            .filter(|_| self.tree_choice.includes(verdict))
    }

    pub(super) fn plan(&self, position: Chess, claimed: Option<MateIn>) -> Plan {
        let gets_mated =
            [self.mate, claimed].into_iter().flatten().any(|mate| mate.mover == Mover::GetsMated);
        let mover = if gets_mated { Mover::GetsMated } else { Mover::Attacks };
        let within = self
            .mate
            .or(claimed)
            .map(|mate| mate.distance().unwrap_or(MAX_DISTANCE).saturating_add(self.slack));
        let problem = Problem::new(position, mover, within, self.goal).with_quiet_moves(self.quiet_moves);
        Plan::new(problem, self.limits, self.split)
    }
}

fn time_limit(seconds: f64) -> Result<Option<Duration>, Impossible> {
    let time = Duration::try_from_secs_f64(seconds).map_err(|_| Impossible::Time)?;
    Ok(Some(time).filter(|time| !time.is_zero()))
}
