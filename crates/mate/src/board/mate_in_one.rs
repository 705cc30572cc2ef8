//! Decides mate in one without generating moves.
//!
//! A mating move checks and takes every flight from the king. Few moves pass both tests, which need
//! only bitboards, and those few are played.

use shakmaty::{Bitboard, Rank, Role, Square, attacks};

use super::{Board, Checks, Move, MoveSet, geometry};

impl Board {
    /// A move that mates at once, if there is one.
    pub(crate) fn mate_in_one(&self) -> Option<Move> {
        let checks = Checks::new(self);
        let occupied = self.occupied();
        let landing = self.landing_squares();
        let pawns = self.us & self.pawns;
        let promoting = pawns & self.turn.relative_rank(Rank::Seventh);

        // A check can rarely be answered with a check. Castling is no answer.
        let answers = landing & (checks.direct[Role::Queen] | checks.direct[Role::Knight]);
        if (answers | checks.discoverers | promoting).is_empty()
            && self.en_passant.is_none()
            && self.in_check()
        {
            return None;
        }

        // One pass finds the guarded squares and the men that can check.
        let mut guarded = geometry::pawn_attacks(self.turn, pawns) | attacks::king_attacks(self.our_king);
        let mut checking =
            checks.discoverers | pawns & self.pawn_origins(checks.direct[Role::Pawn] & landing);
        let mut note = |from: Square, reach: Bitboard, checking_squares: Bitboard| {
            guarded |= reach;
            checking |= Bitboard(u64::from((reach & checking_squares & landing).any()) << from as u32);
        };
        let slider_checks = |from, role, other: Bitboard| {
            checks.direct[if other.contains(from) { Role::Queen } else { role }]
        };
        for from in self.us & self.knights {
            note(from, attacks::knight_attacks(from), checks.direct[Role::Knight]);
        }
        for from in self.us & self.diagonal {
            note(
                from,
                attacks::bishop_attacks(from, occupied),
                slider_checks(from, Role::Bishop, self.straight),
            );
        }
        for from in self.us & self.straight {
            note(from, attacks::rook_attacks(from, occupied), slider_checks(from, Role::Rook, self.diagonal));
        }
        let flights = attacks::king_attacks(self.their_king) & !self.them & !guarded;

        for from in checking & !promoting {
            let role = self.role_at(from);
            let targets = match role {
                Role::Pawn => self.pawn_targets(from) & landing,
                Role::King => attacks::king_attacks(from) & !self.us,
                _ => geometry::reach(self.turn, role, from, occupied) & landing,
            };
            for to in targets & checks.targets(role, from) {
                let m = Move::plain(role, from, to);
                if self.may_cover(m, flights) && self.traps_king(m) && self.mates(m) {
                    return Some(m);
                }
            }
        }
        if (promoting | self.castling & self.us).any() || self.en_passant.is_some() {
            return self.special_mate(promoting, flights, &checks);
        }
        None
    }

    /// A mate by promotion, en passant or castling.
    fn special_mate(&self, promoting: Bitboard, flights: Bitboard, checks: &Checks) -> Option<Move> {
        for from in promoting {
            let occupied = self.occupied().without(from);
            for m in MoveSet::new(Role::Pawn, from, self.pawn_targets(from) & self.landing_squares()) {
                let may_check = checks.discoverers.contains(from)
                    || geometry::reach(self.turn, m.becomes, m.to, occupied).contains(self.their_king);
                if may_check && self.may_cover(m, flights) && self.mates(m) {
                    return Some(m);
                }
            }
        }
        if let Some(to) = self.en_passant {
            let capturers = self.us & self.pawns & attacks::pawn_attacks(!self.turn, to);
            let mate =
                capturers.into_iter().map(|from| Move::plain(Role::Pawn, from, to)).find(|&m| self.mates(m));
            if mate.is_some() {
                return mate;
            }
        }
        if self.in_check() {
            return None;
        }
        MoveSet::new(Role::King, self.our_king, self.castling_targets()).find(|&m| self.mates(m))
    }

    /// False only if one of the now unguarded `flights` stays so after `m`, which is no castling or en passant.
    ///
    /// Sound because a square gains a guard only from the moved man, or from a slider in line with
    /// the square that the man left.
    #[inline(always)]
    pub(super) fn may_cover(&self, m: Move, flights: Bitboard) -> bool {
        let occupied = self.occupied().without(m.from).without(self.their_king);
        let Some(flight) = (flights & !geometry::reach(self.turn, m.becomes, m.to, occupied)).first() else {
            return true;
        };
        (self.snipers(flight, self.us.without(m.from)) & attacks::ray(flight, m.from)).any()
    }

    /// Whether the king has no square to go to after `m`, which is no castling or en passant.
    #[inline(always)]
    pub(super) fn traps_king(&self, m: Move) -> bool {
        let occupied = self.occupied().without(m.from).without(self.their_king).with(m.to);
        let guards = self.us.without(m.from);
        let by_king =
            if m.role == Role::King { Bitboard::EMPTY } else { attacks::king_attacks(self.our_king) };
        let steps = attacks::king_attacks(self.their_king)
            & !self.them.without(m.to)
            & !by_king
            & !geometry::pawn_attacks(self.turn, guards & self.pawns)
            & !geometry::reach(self.turn, m.becomes, m.to, occupied);
        let guarded = |step| self.attackers(step, self.turn, guards & !self.pawns, occupied).any();
        // The likeliest way out is to take the checking man.
        (!steps.contains(m.to) || guarded(m.to)) && steps.without(m.to).into_iter().all(guarded)
    }

    /// Whether a move, which may leave our king in check, is legal and mates.
    #[inline(never)]
    fn mates(&self, m: Move) -> bool {
        let next = self.peek(m);
        next.is_checkmate() && next.is_valid()
    }
}
