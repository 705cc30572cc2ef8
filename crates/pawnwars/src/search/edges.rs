//! A node's moves, in groups whose fields are vectors, so that PUCT rates eight at a time.

use std::hint::{black_box, select_unpredictable};

use plymill_net::Evaluation;

use super::softmax::{LANES, softmax_of_groups};
use crate::rules::MoveIndex;

/// What is certain about a move, for the side that makes it. The numbers are plies to the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Proof {
    Open,
    Wins(u16),
    Loses(u16),
    /// The game ends with it. A first repetition counts.
    Draws,
}

/// A copy of what is known of one move.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub index: MoveIndex,
    pub proof: Proof,
    /// 0 until the position after the move has been evaluated.
    pub child: u32,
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

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Group {
    pub priors: [f32; LANES],
    means: [f32; LANES],
    visits: [u32; LANES],
    /// All ones for a move that is not known to lose, and 0 for the others and for lanes without a move.
    playable: [u32; LANES],
    pub children: [u32; LANES],
    proofs: [Proof; LANES],
    indices: [u16; LANES],
}

impl Group {
    /// The edges of a new node.
    #[inline(always)]
    pub(super) fn all(Evaluation { moves, logits, .. }: &Evaluation, groups: &mut Vec<Self>) {
        let first = groups.len();
        let blank = Self {
            priors: [f32::MIN; LANES],
            means: [0.0; LANES],
            visits: [0; LANES],
            playable: [0; LANES],
            children: [0; LANES],
            proofs: [Proof::Open; LANES],
            indices: [0; LANES],
        };
        groups.resize(first + moves.len().div_ceil(LANES), blank);
        for (at, (&index, &logit)) in moves.iter().zip(logits).enumerate() {
            let (group, lane) = (&mut groups[first + at / LANES], at % LANES);
            (group.indices[lane], group.priors[lane], group.playable[lane]) = (index, logit, u32::MAX);
        }
    }

    #[inline(always)]
    pub(super) fn logits_to_priors(groups: &mut [Self]) {
        softmax_of_groups(groups, |group| &mut group.priors);
    }

    #[inline(always)]
    pub(super) fn edge(&self, lane: usize) -> Edge {
        Edge {
            index: MoveIndex(self.indices[lane]),
            proof: self.proofs[lane],
            child: self.children[lane],
            visits: self.visits[lane],
            mean: self.means[lane],
            prior: self.priors[lane],
        }
    }

    #[inline(always)]
    pub(super) fn visit(&mut self, lane: usize, value: f32) {
        self.visits[lane] += 1;
        self.means[lane] += (value - self.means[lane]) / self.visits[lane] as f32;
    }

    pub(super) fn prove(&mut self, lane: usize, proof: Proof, value: f32) {
        self.proofs[lane] = proof;
        self.means[lane] = value;
        self.playable[lane] = if self.edge(lane).is_lost() { 0 } else { u32::MAX };
    }
}

/// All of one node's.
#[derive(Clone, Copy)]
pub(super) struct Edges<'a> {
    pub groups: &'a [Group],
    pub count: usize,
}

impl Edges<'_> {
    #[inline(always)]
    pub(super) fn at(self, at: usize) -> Edge {
        self.groups[at / LANES].edge(at % LANES)
    }

    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = Edge> + Clone {
        (0..self.count).map(move |at| self.at(at))
    }

    /// The place of the edge that PUCT follows. `unvisited` stands for the mean of an edge without a visit.
    #[inline(always)]
    pub(super) fn best(self, unvisited: f32, exploration: f32) -> usize {
        // Positive floats sort as their bits do. With the place in the lowest bits, one integer maximum finds it.
        const PLACE_MASK: u32 = 63;
        let mut keys = [0; LANES];
        for (first, group) in (0..).step_by(LANES).zip(self.groups) {
            for (lane, top) in keys.iter_mut().enumerate() {
                let visits = group.visits[lane] as i32;
                let mean = select_unpredictable(visits == 0, unvisited, group.means[lane]);
                let score = 4.0 + mean + exploration * group.priors[lane] / (1 + visits) as f32;
                let key = (score.to_bits() | PLACE_MASK) ^ (first + lane as u32);
                *top = (key & group.playable[lane]).max(*top);
            }
        }
        // Left to see the maximum across lanes, the compiler does not vectorise the loop.
        (!black_box(keys).into_iter().fold(0, u32::max) & PLACE_MASK) as usize
    }
}
