//! Has a solved puzzle's tree built. Its subtrees wait in the store, so an open puzzle takes little memory.

use std::time::Duration;

use plymill_job_api::{BackgroundTask, BadAnswer, BadRecord, Question, Report};
use plymill_mate::{Limits, TreePlan, slice_after};
use prost::Message;

use super::journal::{self, Entry, TreeEntry};
use super::puzzle::Cost;
use crate::report::{Subtree, SubtreeSlice};
use crate::wire;

pub(super) struct Gathering {
    pub plan: TreePlan,
    pub cost: Cost,
    time_limit: Option<Duration>,
    /// A worker has found a subtree too large for the room that is left.
    has_overflowed: bool,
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
        Self { plan, cost: Cost::default(), time_limit, has_overflowed: false }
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

    /// Gives what is to be stored of the slice, unless the tree is now known to be too large.
    pub(super) fn accept(
        &mut self,
        root_move: usize,
        slice: SubtreeSlice,
    ) -> Result<Option<Entry>, BadAnswer> {
        let SubtreeSlice { outcome, nodes, time } = slice;
        let mut entry = TreeEntry {
            root_move: root_move as u32,
            nodes,
            nanoseconds: wire::nanoseconds(time),
            ..TreeEntry::default()
        };
        match outcome {
            Subtree::Verified(built, tree) => {
                self.plan.check(root_move, &built).map_err(BadAnswer::new)?;
                if let Some(size) = built.size() {
                    entry.size = Some(wire::encode_size(size));
                    entry.tree = tree;
                }
            }
            Subtree::Paused(reached) => entry.paused = Some(wire::encode_bookmark(&reached)),
            Subtree::TooLarge => {
                self.has_overflowed = true;
                return Ok(None);
            }
        }
        self.replay(&entry)?;
        Ok(Some(Entry::Tree(entry)))
    }

    pub(super) fn replay(&mut self, entry: &TreeEntry) -> Result<(), wire::Malformed> {
        let root_move = entry.root_move as usize;
        match &entry.paused {
            Some(reached) => self.plan.advance(root_move, &wire::decode_bookmark(reached)?),
            None => self.plan.settle(root_move, entry.size.map(wire::decode_size)),
        }
        self.cost.add(Duration::from_nanos(entry.nanoseconds), entry.nodes);
        Ok(())
    }

    /// It gives a [`MergedTree`].
    pub(super) fn merge(&self) -> BackgroundTask {
        let plan = self.plan.clone();
        Box::new(move |progress| {
            let subtree =
                |entry| if let Entry::Tree(entry) = entry { entry.size.map(|_| entry) } else { None };
            let mut subtrees: Vec<_> =
                journal::entries_in(progress)?.into_iter().filter_map(subtree).collect();
            subtrees.sort_by_key(|entry| entry.root_move);
            if subtrees.len() != plan.subtrees_kept() {
                return Err(BadRecord::new("a stored subtree is missing"));
            }
            let decode =
                |entry: TreeEntry| wire::tree_in(&entry.tree).map(|tree| (entry.root_move as usize, tree));
            let tree = wire::encode_tree(&plan.merge(subtrees.into_iter().map(decode))?);
            Ok(Report::conclusive(MergedTree(tree.encode_to_vec())))
        })
    }
}
