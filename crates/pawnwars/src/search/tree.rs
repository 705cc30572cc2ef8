//! The search tree: PUCT on the way down, and values and proofs on the way up.

use std::ops::Range;

use plymill_net::Evaluation;

use super::softmax;
use crate::rules::{Line, MoveIndex};
use crate::{Position, SearchSettings};

/// What is certain about a move, for the side that makes it. The numbers are plies to the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Proof {
    Open,
    Wins(u16),
    Loses(u16),
    /// The game ends with it. A first repetition counts.
    Draws,
}

pub(super) struct Edge {
    pub index: MoveIndex,
    pub proof: Proof,
    /// 0 until the position after the move has been evaluated.
    child: u32,
    pub visits: u32,
    /// For the side that makes the move.
    pub mean: f32,
    /// A logit until the search first leaves the node. Most nodes are never left.
    pub prior: f32,
}

impl Edge {
    pub(super) fn is_lost(&self) -> bool {
        matches!(self.proof, Proof::Loses(_))
    }
}

struct Node {
    edges: Range<usize>,
    /// Its own evaluation is the first.
    visits: u32,
    /// For the side to move.
    sum: f32,
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The nodes and edges of the simulation under way.
    path: Vec<(usize, usize)>,
    is_solved: bool,
}

impl Tree {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.is_solved = false;
    }

    pub(super) fn has_root(&self) -> bool {
        !self.nodes.is_empty()
    }

    /// Whether a move of the root is proved to win, or all to lose.
    pub(super) fn is_solved(&self) -> bool {
        self.is_solved
    }

    pub(super) fn root_edges(&self) -> &[Edge] {
        &self.edges[self.nodes[0].edges.clone()]
    }

    pub(super) fn root_edges_mut(&mut self) -> &mut [Edge] {
        &mut self.edges[self.nodes[0].edges.clone()]
    }

    pub(super) fn root_mean(&self) -> f32 {
        self.nodes[0].sum / self.nodes[0].visits as f32
    }

    /// The root's edge that PUCT would follow.
    pub(super) fn best_at_root(&self, settings: &SearchSettings) -> usize {
        self.best_edge(0, settings)
    }

    #[inline]
    fn best_edge(&self, node: usize, settings: &SearchSettings) -> usize {
        let Node { edges, visits, sum } = &self.nodes[node];
        let unvisited = sum / *visits as f32 - settings.first_play_reduction;
        let exploration = settings.exploration * (*visits as f32).sqrt();
        // Positive floats sort as their bits do. With the place in the lowest bits, one integer maximum finds it.
        const INDEX_MASK: u32 = 63;
        let keys = (0..).zip(&self.edges[edges.clone()]).map(|(at, edge)| {
            let mean =
                std::hint::select_unpredictable(edge.visits == 0, unvisited.to_bits(), edge.mean.to_bits());
            let score =
                4.0 + f32::from_bits(mean) + exploration * edge.prior / (1 + edge.visits as i32) as f32;
            std::hint::select_unpredictable(edge.is_lost(), 0, (score.to_bits() | INDEX_MASK) - at)
        });
        edges.start + (!keys.fold(0, u32::max) & INDEX_MASK) as usize
    }

    /// Starts a simulation with the root's edge `first`. Returns the position to evaluate for [`Self::expand`],
    /// unless the rules have given its value.
    #[inline]
    pub(super) fn descend(
        &mut self,
        first: usize,
        line: &mut Line,
        settings: &SearchSettings,
    ) -> Option<Position> {
        let root = *line.position();
        let mut node = 0;
        let mut edge = first;
        loop {
            self.path.push((node, edge));
            line.play(line.position().move_of(self.edges[edge].index));
            node = self.edges[edge].child as usize;
            if node == 0 {
                break;
            }
            if self.nodes[node].visits == 1 {
                softmax(&mut self.edges[self.nodes[node].edges.clone()], |edge| &mut edge.prior);
            }
            edge = self.best_edge(node, settings);
        }
        let leaf = *line.position();
        let certain = match leaf.ending() {
            Some(ending) if ending.is_decisive() => Some((1.0, Proof::Wins(1))),
            Some(_) => Some((0.0, Proof::Draws)),
            None if leaf.can_promote() => Some((-1.0, Proof::Loses(2))),
            None => (line.repetitions() > 0).then_some((0.0, Proof::Draws)),
        };
        line.take_back(self.path.len(), root);
        let Some((value, proof)) = certain else { return Some(leaf) };
        self.back_up(value, proof);
        None
    }

    /// Adds the root, or the leaf of the simulation under way.
    #[inline]
    pub(super) fn expand(&mut self, evaluation: &Evaluation) {
        let first = self.edges.len();
        self.edges.extend(evaluation.moves.iter().zip(&evaluation.logits).map(|(&index, &prior)| Edge {
            index: MoveIndex(index),
            proof: Proof::Open,
            child: 0,
            visits: 0,
            mean: 0.0,
            prior,
        }));
        if let Some(&(_, edge)) = self.path.last() {
            self.edges[edge].child = self.nodes.len() as u32;
        }
        self.nodes.push(Node { edges: first..self.edges.len(), visits: 1, sum: evaluation.value });
        self.back_up(-evaluation.value, Proof::Open);
    }

    /// `value` and `proof` are for the side that made the path's last move.
    #[inline]
    fn back_up(&mut self, mut value: f32, mut proof: Proof) {
        while let Some((node, edge)) = self.path.pop() {
            let node = &mut self.nodes[node];
            let edge = &mut self.edges[edge];
            node.visits += 1;
            node.sum += value;
            edge.visits += 1;
            edge.mean += (value - edge.mean) / edge.visits as f32;
            if proof != Proof::Open {
                edge.proof = proof;
                edge.mean = value;
                proof = proof_of_move_into(&self.edges[node.edges.clone()], proof);
            }
            value = -value;
        }
        self.is_solved = proof != Proof::Open;
    }
}

/// What follows for the move into a node, now that one of its edges has the proof `newest`.
fn proof_of_move_into(edges: &[Edge], newest: Proof) -> Proof {
    if let Proof::Wins(plies) = newest {
        return Proof::Loses(plies + 1);
    }
    let longest = edges.iter().try_fold(0, |longest, edge| match edge.proof {
        Proof::Loses(plies) => Some(plies.max(longest)),
        _ => None,
    });
    longest.map_or(Proof::Open, |plies| Proof::Wins(plies + 1))
}
