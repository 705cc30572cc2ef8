//! What a network is asked about one position, and what it answers.

use arrayvec::ArrayVec;

/// No position has more legal moves: four for each of eight pawns, and eight for the king.
pub const MOST_MOVES: usize = 40;

pub(crate) const SQUARES: usize = 64;
pub(crate) const PLANES: usize = 10;
/// A move's index is its direction and then its origin.
pub(crate) const DIRECTIONS: usize = 9;
pub const MOVE_INDICES: usize = DIRECTIONS * SQUARES;

/// One position in the mover's view. The caller fills `planes` and `moves`, and the network the rest.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// Bit `8 * row + column`, with row 0 the far rank. The last four planes mark whole files.
    pub planes: [u64; PLANES],
    /// The indices of the legal moves, each below 576.
    pub moves: ArrayVec<u16, MOST_MOVES>,
    /// One for each move, always finite.
    pub logits: ArrayVec<f32, MOST_MOVES>,
    /// From -1 to 1, for the mover.
    pub value: f32,
}

/// Absurd weights can overflow a float, and a search must still get numbers that it can compare.
#[inline]
pub(crate) fn finite(output: f32) -> f32 {
    const LARGEST: f32 = 1e30;
    if output.is_nan() { 0.0 } else { output.clamp(-LARGEST, LARGEST) }
}

/// The platform's own `tanh` differs from machine to machine, and games must not.
#[inline]
pub(crate) fn squash(output: f32) -> f32 {
    libm::tanhf(finite(output))
}
