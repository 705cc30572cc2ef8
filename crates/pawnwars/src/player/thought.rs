//! What a search has found: the move to play, and why.

use arrayvec::ArrayVec;
use plymill_net::MOST_MOVES;

use super::graph::{Edge, Graph, NodeId};
use crate::{Move, Position};

const LONGEST_MAIN_LINE: usize = 64;
/// A move's value is discounted by this, over the square root of its visits.
const UNCERTAINTY_PENALTY: f32 = 1.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Thought {
    pub best: Move,
    /// From -1 to 1, for the mover.
    pub value: f32,
    /// The share of each move, in the order of [`Position::moves`].
    pub policy: ArrayVec<f32, MOST_MOVES>,
    /// Of this move alone.
    pub simulations: u64,
    /// It starts with `best`.
    pub main_line: Vec<Move>,
    pub proven: Option<Proven>,
}

/// For the mover. The winner needs at most so many plies, and may have a faster way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proven {
    Win { plies: u16 },
    Loss { plies: u16 },
}

fn promotion(position: &Position) -> Option<Move> {
    position.moves().into_iter().find(|candidate| candidate.is_promotion())
}

impl Thought {
    pub(super) fn of_promotion(position: &Position) -> Option<Self> {
        let best = promotion(position)?;
        let policy = position.moves().iter().map(|&candidate| f32::from(candidate == best)).collect();
        let proven = Some(Proven::Win { plies: 1 });
        Some(Self { best, value: 1.0, policy, simulations: 0, main_line: vec![best], proven })
    }
}

impl Graph {
    /// The root has moves.
    pub(super) fn thought(&self, root: NodeId, position: &Position, simulations: u64) -> Thought {
        let best = self.best_edge(root, position).expect("a position that is searched has moves");
        let proof = self[root].proof;
        let visits = |edge: &Edge| if self[edge.child].proof.is_open() { edge.visits as f32 } else { 0.0 };
        let total: f32 = self.edges_of(root).iter().map(visits).sum();
        let is_by_visits = proof.is_open() && total > 0.0;
        let share =
            |candidate: &Move| match self.edges_of(root).iter().find(|edge| edge.index == candidate.index) {
                Some(edge) if is_by_visits => visits(edge) / total,
                _ => f32::from(candidate.index == best.index),
            };
        let value = match proof.is_open() {
            true if best.visits == 0 => self[root].value,
            true => self.value_of(best, position),
            false => proof.value(),
        };
        let plies = self[best.child].proof.before().plies();
        let proven = if proof.is_loss() { Proven::Loss { plies } } else { Proven::Win { plies } };
        Thought {
            best: position.move_of(best.index),
            value,
            policy: position.moves().iter().map(share).collect(),
            simulations,
            main_line: self.main_line(root, *position),
            proven: (!proof.is_open()).then_some(proven),
        }
    }

    /// Visits alone would mislead: most may date from before the game made a move a repetition.
    fn best_edge(&self, node: NodeId, position: &Position) -> Option<Edge> {
        let merit = |edge: &Edge| match edge.visits {
            _ if !self[edge.child].proof.is_open() => f32::MIN,
            0 => edge.prior() - 2.0 - UNCERTAINTY_PENALTY,
            visits => self.value_of(*edge, position) - UNCERTAINTY_PENALTY / (visits as f32).sqrt(),
        };
        let edges = self.edges_of(node).iter().copied().rev();
        self.proven_edge(node).or_else(|| edges.max_by(|a, b| merit(a).total_cmp(&merit(b))))
    }

    fn main_line(&self, mut node: NodeId, mut position: Position) -> Vec<Move> {
        let mut moves = Vec::new();
        let mut nodes = ArrayVec::<_, LONGEST_MAIN_LINE>::new();
        while let Some(edge) = self.best_edge(node, &position) {
            if nodes.contains(&node) || nodes.try_push(node).is_err() {
                break;
            }
            moves.push(position.move_of(edge.index));
            node = edge.child;
            position = position.play(position.move_of(edge.index));
        }
        moves.extend(promotion(&position).filter(|_| node == NodeId::PROMOTES));
        moves
    }
}
