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

impl Evaluation {
    /// From every move's logit, and a value that should be from -1 to 1.
    pub fn set_outputs(&mut self, logits: &[f32; MOVE_INDICES], value: f32) {
        self.logits = self.moves.iter().map(|&index| finite(logits[usize::from(index)])).collect();
        self.value = finite(value).clamp(-1.0, 1.0);
    }
}

/// The index of the same move with the files in the opposite order.
#[inline]
pub fn mirrored_move(index: u16) -> u16 {
    /// Clockwise from north, and then the double push.
    const MIRRORED: [u16; DIRECTIONS] = [0, 7, 6, 5, 4, 3, 2, 1, 8];
    64 * MIRRORED[usize::from(index / 64)] + ((index % 64) ^ 7)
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
