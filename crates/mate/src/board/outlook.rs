//! Describes what the side to move can do, for the networks that guess. No answer rests on this.

use shakmaty::{Bitboard, Role, attacks};

use super::{Board, Targets, geometry};

pub(crate) struct Outlook {
    pub moves: usize,
    pub flights: usize,
    /// Direct checks only.
    pub checks: usize,
    pub checking_squares: Bitboard,
    /// The squares on which it could take a man, more or less.
    pub reached: Bitboard,
    pub promotes: bool,
}

impl Board {
    #[inline(always)]
    pub(crate) fn outlook(&self) -> Outlook {
        let checking = geometry::origins(self.turn, self.their_king, self.occupied());
        let flights = self.flights();
        let mut outlook = Outlook {
            moves: self.king_moves_with(flights).size(),
            flights: flights.count(),
            checks: 0,
            checking_squares: Bitboard::EMPTY,
            reached: flights | geometry::pawn_attacks(self.turn, self.us & self.pawns),
            promotes: false,
        };
        self.visit_other_moves(
            &Targets::ALL,
            #[inline(always)]
            |set| {
                let checks = set.targets & checking[set.role];
                outlook.moves += set.size();
                outlook.checks += checks.count();
                outlook.checking_squares |= checks;
                outlook.promotes |= set.promotes();
                if set.role != Role::Pawn {
                    outlook.reached |= set.targets;
                }
            },
        );
        outlook
    }

    /// How many squares our king could reach within two steps, if nothing else moved.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        let free = !(self.us | self.danger());
        (geometry::spread(attacks::king_attacks(self.our_king) & free) & free).count()
    }

    /// About the worth of these men, without the pawns.
    #[inline(always)]
    pub(crate) fn force(&self, men: Bitboard) -> usize {
        3 * (men & (self.knights | self.diagonal)).count() + 5 * (men & self.straight).count()
    }

    /// The greatest man on these squares, from 1 for a pawn to 5 for a queen. A king counts as none, which is 0.
    #[inline(always)]
    pub(crate) fn greatest_among(&self, squares: Bitboard) -> usize {
        let by_role = [self.pawns, self.knights, self.diagonal, self.straight, self.diagonal & self.straight];
        by_role
            .into_iter()
            .zip(1..)
            .map(|(men, role)| role * usize::from((men & squares).any()))
            .fold(0, usize::max)
    }
}
