//! Counts what the side to move can do, for estimates. No answer rests on these.

use plymill_chess::worth;
use shakmaty::{Bitboard, Role, Square};

use super::{Board, Move, Targets, geometry};

pub(crate) struct Mobility {
    pub moves: usize,
    pub flights: usize,
    /// Direct checks only.
    pub checks: usize,
    pub can_take: bool,
}

impl Board {
    /// `can_take` is about the man on `square`.
    #[inline(always)]
    pub(crate) fn mobility(&self, square: Square) -> Mobility {
        let checking = geometry::origins(self.turn, self.their_king, self.occupied());
        let king = self.king_moves();
        let mut moves = king.size();
        let mut checks = 0;
        let mut reached = king.targets;
        self.visit_other_moves(&Targets::ALL, |set| {
            moves += set.size();
            checks += (set.targets & checking[set.role]).count();
            reached |= set.targets;
        });
        Mobility { moves, flights: king.size(), checks, can_take: reached.contains(square) }
    }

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
