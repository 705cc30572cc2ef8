//! Proof and disproof numbers, and how a node chooses among its edges by them.

use super::graph::Edge;

/// Sums over transpositions count a position many times, and must stay finite.
const LARGEST: f32 = 1e30;
/// Added for each attack on the way, so that an endless series of checks loses its appeal.
const STEP: f32 = 0.1;
/// How far a move may fall behind the next best before the search leaves it. Coming back has a cost.
const ATTACK_MARGIN: f32 = 1.2;
const DEFENCE_MARGIN: f32 = 2.0;

/// Estimates of the work that is left to prove a mate, and to disprove it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Numbers {
    pub proof: f32,
    /// Once the mate is proved, its length.
    pub disproof: f32,
}

impl Numbers {
    pub(super) const ESCAPE: Self = Self { proof: f32::INFINITY, disproof: 0.0 };
    pub(super) const UNLIMITED: Self = Self { proof: f32::INFINITY, disproof: f32::INFINITY };

    pub(super) fn mate(moves: u8) -> Self {
        Self { proof: 0.0, disproof: moves.into() }
    }

    pub(super) fn mate_length(self) -> Option<u8> {
        (self.proof == 0.0).then_some(self.disproof as u8)
    }

    pub(super) fn is_escape(self) -> bool {
        self.proof == f32::INFINITY
    }

    /// Limits that leave room to grow, whatever rounding has done to them.
    pub(super) fn above(self, now: Self) -> Self {
        Self { proof: self.proof.max(now.proof * 1.001), disproof: self.disproof.max(now.disproof * 1.001) }
    }

    pub(super) fn is_open_within(self, limits: Self) -> bool {
        self.proof > 0.0 && self.proof < limits.proof && self.disproof < limits.disproof
    }
}

/// A node's numbers, the edge that matters most, and how far its numbers may grow before another does.
pub(super) struct Choice {
    pub numbers: Numbers,
    pub edge: usize,
    pub limits: Numbers,
}

impl Choice {
    fn decided(numbers: Numbers, edge: usize) -> Self {
        Self { numbers, edge, limits: Numbers::UNLIMITED }
    }
}

pub(super) fn choose_attack(edges: &[Edge], limits: Numbers) -> Choice {
    let (mut best, mut least, mut second, mut disproof) = (0, f32::INFINITY, f32::INFINITY, 0.0);
    for (index, edge) in edges.iter().enumerate() {
        let proof = edge.numbers.proof;
        second = second.min(proof.max(least));
        (best, least) = if proof < least { (index, proof) } else { (best, least) };
        disproof += edge.numbers.disproof;
    }
    if least == f32::INFINITY {
        return Choice::decided(Numbers::ESCAPE, best);
    }
    let numbers = edges[best].numbers;
    if let Some(moves) = numbers.mate_length() {
        return Choice::decided(Numbers::mate(moves + 1), best);
    }
    Choice {
        numbers: Numbers { proof: (least + STEP).min(LARGEST), disproof: disproof.min(LARGEST) },
        edge: best,
        limits: Numbers {
            proof: (limits.proof - STEP).min(second * ATTACK_MARGIN),
            disproof: limits.disproof - (disproof - numbers.disproof),
        },
    }
}

/// `settled` is the longest mate after a defence that has no edge.
pub(super) fn choose_defence(edges: &[Edge], settled: u8, limits: Numbers) -> Choice {
    let (mut best, mut least, mut second) = (0, f32::INFINITY, f32::INFINITY);
    let (mut proof, mut longest) = (0.0, settled);
    for (index, Edge { numbers, .. }) in edges.iter().enumerate() {
        if let Some(moves) = numbers.mate_length() {
            longest = longest.max(moves);
            continue;
        }
        second = second.min(numbers.disproof.max(least));
        (best, least) = if numbers.disproof < least { (index, numbers.disproof) } else { (best, least) };
        proof += numbers.proof;
    }
    if proof == 0.0 {
        return Choice::decided(Numbers::mate(longest), best);
    } else if proof == f32::INFINITY {
        return Choice::decided(Numbers::ESCAPE, best);
    }
    Choice {
        numbers: Numbers { proof: proof.min(LARGEST), disproof: least },
        edge: best,
        limits: Numbers {
            proof: limits.proof - (proof - edges[best].numbers.proof),
            disproof: limits.disproof.min(second * DEFENCE_MARGIN),
        },
    }
}
