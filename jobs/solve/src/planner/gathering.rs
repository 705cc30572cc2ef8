//! Has a solved puzzle's tree built. Its subtrees are set aside as they come, so an open puzzle takes little memory.

use std::collections::BTreeMap;
use std::time::Duration;

use plymill_job_api::{BackgroundTask, BadAnswer, BadRecord, Question, Report};
use plymill_mate::{Limits, TreePlan, slice_after};
use plymill_proto::v1;
use prost::Message;
use prost::bytes::Bytes;

use super::puzzle::Cost;
use crate::report::Subtree;
use crate::wire;

pub(super) struct Gathering {
    pub plan: TreePlan,
    pub cost: Cost,
    time_limit: Option<Duration>,
    /// A worker has found a subtree too large for the room that is left.
    has_overflowed: bool,
    /// The latest subtree, as [`Subtrees`], until the coordinator has taken it.
    pub to_set_aside: Option<Vec<u8>>,
}

/// Several of these, one after another, decode as one.
#[derive(Message)]
struct Subtrees {
    #[prost(uint32, repeated, tag = 1)]
    root_moves: Vec<u32>,
    /// An encoded `Tree` for each.
    #[prost(bytes = "bytes", repeated, tag = 2)]
    trees: Vec<Bytes>,
}

/// Why a tree is not built.
pub(super) enum Obstacle {
    Size,
    Time(Duration),
}

/// A whole tree, encoded.
#[derive(Clone)]
pub(super) struct MergedTree(pub Vec<u8>);

impl Gathering {
    pub(super) fn new(plan: TreePlan, time_limit: Option<Duration>) -> Self {
        Self { plan, cost: Cost::default(), time_limit, has_overflowed: false, to_set_aside: None }
    }

    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        if self.has_overflowed || self.plan.is_too_large() {
            return Some(Obstacle::Size);
        }
        self.time_limit
            .filter(|&limit| self.cost.time >= limit && self.plan.wanted().next().is_some())
            .map(Obstacle::Time)
    }

    pub(super) fn question(&self, root_move: usize) -> Question {
        let left = self.time_limit.map_or(Duration::MAX, |limit| limit.saturating_sub(self.cost.time));
        let slice = Limits { time: Some(slice_after(self.cost.time).min(left)), nodes: None };
        Question::Subtree(wire::encode_subtree_question(&self.plan.question(root_move, slice)))
    }

    pub(super) fn accept(
        &mut self,
        root_move: usize,
        outcome: Subtree,
        answer: &v1::SubtreeAnswer,
    ) -> Result<(), BadAnswer> {
        if let Subtree::Verified(built, _) = &outcome {
            self.plan.check(root_move, built).map_err(BadAnswer::new)?;
        }
        self.take_notes(root_move, answer)?;
        match outcome {
            Subtree::Verified(built, tree) => {
                self.plan.settle(root_move, built.size());
                let subtrees = Subtrees { root_moves: vec![root_move as u32], trees: vec![tree.into()] };
                self.to_set_aside = built.size().map(|_| subtrees.encode_to_vec());
            }
            Subtree::Paused => {}
            Subtree::TooLarge => self.has_overflowed = true,
        }
        Ok(())
    }

    /// All that a restart keeps of a slice.
    pub(super) fn take_notes(
        &mut self,
        root_move: usize,
        answer: &v1::SubtreeAnswer,
    ) -> Result<(), wire::Malformed> {
        if let Some(reached) = &answer.reached {
            self.plan.advance(root_move, &wire::decode_bookmark(reached)?);
        }
        self.cost.add(Duration::from_nanos(answer.nanoseconds), answer.nodes);
        Ok(())
    }

    /// It gives a [`MergedTree`].
    pub(super) fn merge(&self) -> BackgroundTask {
        let plan = self.plan.clone();
        Box::new(move |aside| {
            let Subtrees { root_moves, trees } = Subtrees::decode(Bytes::from(aside))?;
            let subtrees = BTreeMap::from_iter(root_moves.into_iter().zip(trees));
            if subtrees.len() != plan.subtrees_kept() {
                return Err(BadRecord::new("a subtree that was set aside is missing"));
            }
            let decode =
                |(root_move, tree): (u32, Bytes)| wire::tree_in(&tree).map(|tree| (root_move as usize, tree));
            let tree = wire::encode_tree(&plan.merge(subtrees.into_iter().map(decode))?);
            Ok(Report::conclusive(MergedTree(tree.encode_to_vec())))
        })
    }
}
