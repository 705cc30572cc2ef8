//! Proof and disproof numbers, and how a node chooses among its edges by them.

use std::num::NonZeroU32;

use super::graph::Edge;

/// Sums over transpositions count a position many times, and must stay finite.
const LARGEST: f32 = 1e30;
/// Added for each attack on the way, so that an endless series of checks loses its appeal.
const STEP: f32 = 0.05;
/// How far a move may fall behind the next best before the search leaves it. Coming back has a cost.
const ATTACK_MARGIN: f32 = 1.15;
const DEFENCE_MARGIN: f32 = 2.8;

/// Where the proof of a node stands.
#[derive(Clone, Copy)]
pub(super) enum Status {
    Open(Numbers),
    Solved(Solved),
}

// Edges fill half of a graph. `Numbers` has one spare value, so the two ways to be solved share one variant.
const _: () = assert!(size_of::<Status>() == 8);

impl Status {
    pub(super) const DISPROVED: Self = Self::Solved(Solved::Disproved);

    pub(super) fn proved(moves: u8) -> Self {
        Self::Solved(Solved::Proved { moves })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Solved {
    /// There is a mate within so many moves.
    Proved {
        moves: u8,
    },
    Disproved,
}

/// Estimates of the work that is left to prove a mate, and to disprove it. Both are positive and finite.
#[derive(Clone, Copy)]
pub(super) struct Numbers {
    proof_bits: NonZeroU32,
    disproof: f32,
}

impl Numbers {
    pub(super) fn new(proof: f32, disproof: f32) -> Self {
        Self { proof_bits: NonZeroU32::new(proof.to_bits()).expect("an open node has work left"), disproof }
    }

    pub(super) fn proof(self) -> f32 {
        f32::from_bits(self.proof_bits.get())
    }

    pub(super) fn disproof(self) -> f32 {
        self.disproof
    }

    pub(super) fn harder(self, factor: f32) -> Self {
        Self::new((self.proof() * factor).min(LARGEST), self.disproof)
    }

    pub(super) fn is_below(self, thresholds: Thresholds) -> bool {
        self.proof() < thresholds.proof && self.disproof < thresholds.disproof
    }
}

/// The numbers at which the search leaves a node.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    proof: f32,
    disproof: f32,
}

impl Thresholds {
    pub(super) const UNLIMITED: Self = Self { proof: f32::INFINITY, disproof: f32::INFINITY };

    /// Leaves room to grow, whatever rounding has done.
    fn above(self, now: Numbers) -> Self {
        Self { proof: self.proof.max(now.proof() * 1.001), disproof: self.disproof.max(now.disproof * 1.001) }
    }
}

/// What a node's edges say of it.
pub(super) enum Choice {
    /// The edge is the most proving, until its numbers reach the thresholds.
    Open { numbers: Numbers, edge: usize, thresholds: Thresholds },
    /// The edge is there if the side to move wins by it.
    Solved { solved: Solved, edge: Option<usize> },
}

pub(super) fn choose_attack(edges: &[Edge], thresholds: Thresholds) -> Choice {
    let mut best = 0;
    let (mut least, mut second) = (f32::INFINITY, f32::INFINITY);
    let mut disproof = 0.0;
    for (index, edge) in edges.iter().enumerate() {
        match edge.status {
            Status::Open(numbers) => {
                second = second.min(numbers.proof().max(least));
                if numbers.proof() < least {
                    best = index;
                    least = numbers.proof();
                }
                disproof += numbers.disproof;
            }
            Status::Solved(Solved::Proved { moves }) => {
                return Choice::Solved { solved: Solved::Proved { moves: moves + 1 }, edge: Some(index) };
            }
            Status::Solved(Solved::Disproved) => {}
        }
    }
    let Some(Status::Open(child)) = edges.get(best).map(|edge| edge.status) else {
        return Choice::Solved { solved: Solved::Disproved, edge: None };
    };
    let thresholds = Thresholds {
        proof: (thresholds.proof - STEP).min(second * ATTACK_MARGIN),
        disproof: thresholds.disproof - (disproof - child.disproof),
    };
    let numbers = Numbers::new((least + STEP).min(LARGEST), disproof.min(LARGEST));
    Choice::Open { numbers, edge: best, thresholds: thresholds.above(child) }
}

/// `settled` is the longest mate after a defence that has no edge.
pub(super) fn choose_defence(edges: &[Edge], settled: u8, thresholds: Thresholds) -> Choice {
    let mut best = 0;
    let (mut least, mut second) = (f32::INFINITY, f32::INFINITY);
    let mut proof = 0.0;
    let mut longest = settled;
    for (index, edge) in edges.iter().enumerate() {
        match edge.status {
            Status::Open(numbers) => {
                second = second.min(numbers.disproof.max(least));
                if numbers.disproof < least {
                    best = index;
                    least = numbers.disproof;
                }
                proof += numbers.proof();
            }
            Status::Solved(Solved::Proved { moves }) => longest = longest.max(moves),
            Status::Solved(Solved::Disproved) => {
                return Choice::Solved { solved: Solved::Disproved, edge: Some(index) };
            }
        }
    }
    let Some(Status::Open(child)) = edges.get(best).map(|edge| edge.status) else {
        return Choice::Solved { solved: Solved::Proved { moves: longest }, edge: None };
    };
    let thresholds = Thresholds {
        proof: thresholds.proof - (proof - child.proof()),
        disproof: thresholds.disproof.min(second * DEFENCE_MARGIN),
    };
    let numbers = Numbers::new(proof.min(LARGEST), least);
    Choice::Open { numbers, edge: best, thresholds: thresholds.above(child) }
}
