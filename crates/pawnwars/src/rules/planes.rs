//! A position and its moves as a network sees them.

use plymill_net::Evaluation;
use shakmaty::Color;

use super::geometry::{passed, whole_columns};
use super::{Move, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// With Black to move, the ranks are mirrored and the colours swapped.
    Mover,
    Absolute,
}

impl View {
    pub(super) fn is_movers(self, mover: Color) -> bool {
        self == Self::Mover || mover.is_white()
    }
}

impl Position {
    /// Bit `8 * row + column` of each plane, with row 0 the eighth rank.
    #[inline]
    pub fn planes(&self, view: View) -> [u64; 10] {
        let mover = self.movers_planes();
        let waiter = self.turned().movers_planes();
        let (near, far) = if view.is_movers(self.turn) { (mover, waiter) } else { (waiter, mover) };
        let [pawns, king, steps, captures, passers] = near;
        let [far_pawns, far_king, far_steps, far_captures, far_passers] = far.map(u64::swap_bytes);
        [pawns, king, far_pawns, far_king, steps, far_steps, captures, far_captures, passers, far_passers]
    }

    #[inline]
    fn movers_planes(&self) -> [u64; 5] {
        let move_sets = self.move_sets();
        let capturing_king = u64::from(move_sets.king_targets & self.enemy_pawns != 0) << self.king;
        [
            self.pawns,
            1 << self.king,
            move_sets.king_targets,
            whole_columns(move_sets.west_capturers | move_sets.east_capturers | capturing_king),
            whole_columns(passed(self.pawns, self.enemy_pawns)),
        ]
    }

    /// Below 576.
    pub fn move_index(&self, candidate: Move, view: View) -> u16 {
        candidate.index_in(view)
    }

    /// What to ask a network, with the moves in the order of [`Self::moves`].
    pub fn evaluation(&self) -> Evaluation {
        let mut evaluation = Evaluation::default();
        self.ask(&mut evaluation);
        evaluation
    }

    #[inline]
    pub(crate) fn ask(&self, evaluation: &mut Evaluation) {
        evaluation.planes = self.planes(View::Mover);
        evaluation.moves.clear();
        self.for_each_move(|index| evaluation.moves.push(index.0));
    }
}
