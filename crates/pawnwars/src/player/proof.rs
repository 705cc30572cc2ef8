//! Proven wins and losses.
//!
//! A stored proof knows nothing of the way to its position: no repetition or fifty-move draw ever enters one. Its
//! distance falls with every move, so following it makes progress. Whether the game's history spoils it is
//! checked before it is believed at the root.

use rustc_hash::FxHashSet;

use super::graph::{Edge, Graph, NodeId};
use crate::Line;
use crate::rules::CLOCK_LIMIT;

/// The most plies to the end of the game. The winner moves last, so the side to move wins if they are odd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Proof(u16);

impl Default for Proof {
    fn default() -> Self {
        Self::OPEN
    }
}

impl Proof {
    pub(super) const OPEN: Self = Self(u16::MAX);
    pub(super) const LOST: Self = Self(0);

    /// For the position one move earlier.
    pub(super) const fn before(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    pub(super) fn is_open(self) -> bool {
        self == Self::OPEN
    }

    pub(super) fn is_loss(self) -> bool {
        self.0.is_multiple_of(2)
    }

    pub(super) fn plies(self) -> u16 {
        self.0
    }

    pub(super) fn value(self) -> f32 {
        if self.is_loss() { -1.0 } else { 1.0 }
    }

    pub(super) fn may_outlast(self, clock: u8) -> bool {
        self.0 > CLOCK_LIMIT.saturating_sub(clock).into()
    }
}

impl Graph {
    /// The fastest known win, or the longest defence if every move is known to lose.
    pub(super) fn proven_edge(&self, node: NodeId) -> Option<Edge> {
        let edges = self.edges_of(node).iter().copied();
        let proof = |edge: &Edge| self[edge.child].proof;
        let win = edges.clone().filter(|edge| proof(edge).is_loss()).min_by_key(proof);
        win.or_else(|| edges.rev().max_by_key(proof).filter(|edge| !proof(edge).is_open()))
    }

    /// Whether no line of the proof at `root` runs into a third repetition or the fifty-move rule.
    pub(super) fn proof_holds(&self, root: NodeId, line: &mut Line) -> bool {
        self.holds(root, line, line.has_repeated(), &mut FxHashSet::default())
    }

    fn holds(
        &self,
        node: NodeId,
        line: &mut Line,
        may_repeat: bool,
        seen: &mut FxHashSet<(NodeId, u8)>,
    ) -> bool {
        let position = *line.position();
        let proof = self[node].proof;
        if !may_repeat && !proof.may_outlast(position.halfmoves) || !seen.insert((node, position.halfmoves)) {
            return true;
        }
        let mut holds_after = |edge: &Edge| {
            line.play(position.move_of(edge.index));
            let may_repeat = may_repeat && line.position().halfmoves > 0;
            let holds = match line.ending() {
                Some(ending) => ending.is_decisive(),
                None => self.holds(edge.child, line, may_repeat, seen),
            };
            line.take_back(1, position);
            holds
        };
        if proof.is_loss() {
            self.edges_of(node).iter().all(holds_after)
        } else {
            self.proven_edge(node).is_none_or(|edge| holds_after(&edge))
        }
    }
}
