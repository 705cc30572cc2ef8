//! Tells which moves give check without playing them.

use shakmaty::{Bitboard, Role, Square, attacks};

use super::{Board, Targets, geometry};

/// From where the side to move would check.
pub(crate) struct Checks {
    /// The squares from which a man of each role would attack the king.
    pub(crate) direct: Targets,
    /// Our men that uncover a check by leaving their line.
    pub(super) discoverers: Bitboard,
    king: Square,
}

impl Checks {
    #[inline(always)]
    pub(crate) fn new(board: &Board) -> Checks {
        let king = board.their_king;
        let occupied = board.occupied();
        let mut direct = geometry::origins(board.turn, king, occupied);
        direct[Role::King] = Bitboard::EMPTY;
        Checks { direct, discoverers: board.screens(king, board.us, occupied) & board.us, king }
    }

    /// The targets on which the man on `from` checks. Exact but for promotion, castling and en passant.
    #[inline(always)]
    pub(crate) fn targets(&self, role: Role, from: Square) -> Bitboard {
        let uncovering =
            if self.discoverers.contains(from) { !attacks::ray(self.king, from) } else { Bitboard::EMPTY };
        self.direct[role] | uncovering
    }
}
