//! Tells which moves give check without playing them.

use shakmaty::{Bitboard, Role, Square, attacks};

use super::Board;

/// From where the side to move would check.
pub(crate) struct Checks {
    /// By role, the squares from which a man attacks the king.
    direct: [Bitboard; 6],
    /// Our men that uncover a check by leaving their line.
    pub(super) discoverers: Bitboard,
    king: Square,
}

impl Checks {
    #[inline(always)]
    pub(crate) fn new(board: &Board) -> Checks {
        let (king, occupied) = (board.their_king, board.occupied());
        let diagonal = attacks::bishop_attacks(king, occupied);
        let straight = attacks::rook_attacks(king, occupied);
        let pawn = attacks::pawn_attacks(!board.turn, king);
        Checks {
            direct: [
                pawn,
                attacks::knight_attacks(king),
                diagonal,
                straight,
                diagonal | straight,
                Bitboard::EMPTY,
            ],
            discoverers: board.screens(king, board.us, occupied) & board.us,
            king,
        }
    }

    #[inline(always)]
    pub(super) fn direct(&self, role: Role) -> Bitboard {
        self.direct[role as usize - 1]
    }

    /// The targets on which the man on `from` checks. Exact but for promotion, castling and en passant.
    #[inline(always)]
    pub(crate) fn targets(&self, role: Role, from: Square) -> Bitboard {
        let uncovering =
            if self.discoverers.contains(from) { !attacks::ray(self.king, from) } else { Bitboard::EMPTY };
        self.direct(role) | uncovering
    }
}
