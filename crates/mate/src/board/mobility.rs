//! Tells what single men attack and take, for estimates. No answer rests on these.

use plymill_chess::worth;
use shakmaty::{Bitboard, Role, Square};

use super::{Board, Move, geometry};

impl Board {
    /// Whether the waiting side guards its man on `square`.
    pub(crate) fn is_guarded(&self, square: Square) -> bool {
        self.they_attack(square, self.occupied())
    }

    /// What a man of the waiting side attacks.
    pub(crate) fn reach_of(&self, role: Role, square: Square) -> Bitboard {
        geometry::reach(!self.turn, role, square, self.occupied())
    }

    /// What a man of ours would attack from `square`.
    #[inline(always)]
    pub(crate) fn our_reach(&self, role: Role, square: Square) -> Bitboard {
        geometry::reach(self.turn, role, square, self.occupied())
    }

    /// Of the man on the move's target, so en passant counts for nothing.
    #[inline(always)]
    pub(crate) fn worth_taken(&self, m: Move) -> i32 {
        if self.them.contains(m.to) { worth(self.role_at(m.to)) } else { 0 }
    }

    pub(crate) fn their_king(&self) -> Square {
        self.their_king
    }
}
