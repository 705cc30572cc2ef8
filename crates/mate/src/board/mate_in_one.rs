//! Decides mate in one without generating moves.
//!
//! A mating move checks and takes every flight from the king. Few moves pass both tests, which need
//! only bitboards, and those few are played.

use shakmaty::{Bitboard, Rank, Role, attacks};

use super::shifts::Shifts;
use super::{Board, Checks, Move, MoveSet, Targets, geometry};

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
        let mut checking =
            checks.discoverers | pawns & self.pawn_origins(checks.direct[Role::Pawn] & landing);
        let mut reach_of = |role, men: Bitboard| {
            let mut reached = Bitboard::EMPTY;
            for from in self.us & men {
                let reach = geometry::reach(self.turn, role, from, occupied);
                reached |= reach;
                checking |= Bitboard(u64::from((reach & checks.direct[role] & landing).any()) << from as u32);
            }
            reached
        };
        let reached = Targets([
            geometry::pawn_attacks(self.turn, pawns),
            reach_of(Role::Knight, self.knights),
            reach_of(Role::Bishop, self.diagonal & !self.straight),
            reach_of(Role::Rook, self.straight & !self.diagonal),
            reach_of(Role::Queen, self.straight & self.diagonal),
            attacks::king_attacks(self.our_king),
        ]);
        let flights = attacks::king_attacks(self.their_king) & !self.them & !reached.union();

        if checking.any() {
            let Shifts { men, onto } = Shifts::covering(self, flights);
            let (uncovering, wanted) = (men | checks.discoverers, onto & checks.direct);
            if ((reached & wanted).union() & landing).is_empty() {
                checking &= uncovering | pawns;
            }
            for from in checking & !promoting {
                let role = self.role_at(from);
                let targets = match role {
                    Role::Pawn => self.pawn_targets(from) & landing,
                    Role::King => attacks::king_attacks(from) & !self.us,
                    _ => geometry::reach(self.turn, role, from, occupied) & landing,
                };
                let wanted =
                    if uncovering.contains(from) { checks.targets(role, from) } else { wanted[role] };
                for to in targets & wanted {
                    let m = Move::plain(role, from, to);
                    if self.may_cover(m, flights) && self.traps_king(m) && self.is_unparried(m) {
                        return Some(m);
                    }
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

    /// Whether a check, which may leave our king in check, is legal and can be met only by the king.
    #[inline(never)]
    fn is_unparried(&self, check: Move) -> bool {
        let next = self.peek(check);
        next.parry().is_none() && next.is_valid()
    }

    /// Whether a move, which may leave our king in check, is legal and mates.
    #[inline(never)]
    fn mates(&self, m: Move) -> bool {
        let next = self.peek(m);
        next.is_checkmate() && next.is_valid()
    }
}
