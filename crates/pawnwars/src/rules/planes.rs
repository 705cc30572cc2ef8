//! A position and its moves as a network sees them.

use arrayvec::ArrayVec;
use plymill_net::{Evaluation, MOST_MOVES};
use shakmaty::Color;

use super::geometry::{beside, passed, row, squares, whole_columns};
use super::{Move, Position, Side};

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
    #[inline(always)]
    pub fn planes(&self, view: View) -> [u64; 10] {
        let mover = self.movers_planes();
        let waiter = self.turned().movers_planes();
        let (near, far) = if view.is_movers(self.turn) { (mover, waiter) } else { (waiter, mover) };
        let [pawns, king, steps, captures, passers] = near;
        let [far_pawns, far_king, far_steps, far_captures, far_passers] = far.map(u64::swap_bytes);
        [pawns, king, far_pawns, far_king, steps, far_steps, captures, far_captures, passers, far_passers]
    }

    #[inline(always)]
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

    /// The unfinished position that has these planes and legal moves, and the view in which it has them.
    /// The moves' indices must rise.
    pub fn of_planes(planes: &[u64; 10], legal: &[u16], white_to_move: bool) -> Option<(Self, View)> {
        let side = |pawns: u64, king: u64| {
            let is_possible =
                king.is_power_of_two() && pawns.count_ones() <= 8 && pawns & (row(0) | row(7)) == 0;
            is_possible.then_some(Side { pawns, king: king.trailing_zeros() as u8 })
        };
        let (near, far) =
            (side(planes[0], planes[1])?, side(planes[2].swap_bytes(), planes[3].swap_bytes())?);
        let men = planes[0] | planes[1] | planes[2] | planes[3];
        let are_apart = men.count_ones() == planes[..4].iter().map(|plane| plane.count_ones()).sum::<u32>();
        let turn = Color::from_white(white_to_move);
        let readings = [
            (Self::of_sides(near, far, turn), View::Mover),
            (Self::of_sides(far, near, turn), View::Absolute),
        ];
        // Only the legal moves show the right to capture en passant.
        let mut candidates = readings.into_iter().flat_map(|(position, view)| {
            let rights = squares((position.enemy_pawns & beside(position.pawns) & row(3)) >> 8);
            std::iter::once(0).chain(rights).map(move |en_passant| (Self { en_passant, ..position }, view))
        });
        candidates.find(|&(position, view)| {
            let mut indices: ArrayVec<u16, MOST_MOVES> =
                position.moves().iter().map(|own| own.index_in(view)).collect();
            indices.sort_unstable();
            let is_playable = are_apart && position.turned().checkers() == 0 && position.ending().is_none();
            is_playable && position.planes(view) == *planes && indices == *legal
        })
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

    #[inline(always)]
    pub(crate) fn ask(&self, evaluation: &mut Evaluation) {
        evaluation.planes = self.planes(View::Mover);
        evaluation.moves.clear();
        self.for_each_move(|index| evaluation.moves.push(index.0));
    }
}
