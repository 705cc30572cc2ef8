//! Decides selfmate in one while playing hardly any moves.
//!
//! Every answer to the move must mate, so every answer must check. Whole sets of moves fail that test at once:
//! the quiet ones if the defender has spare moves, the checks that cannot be answered with a check, and
//! all that leave his king a flight.

use shakmaty::{Bitboard, Rank, Role, attacks};

use super::crossfire::Crossfire;
use super::{Board, Checks, Move, MoveSet, MoveSets, Targets, geometry};

impl Board {
    /// A move after which the other side can move, and only mate.
    pub(crate) fn selfmate_in_one(&self) -> Option<Move> {
        let fire = Crossfire::new(self, 1);
        let zugzwang = fire.zugzwang(self);
        let checks = Checks::new(self);
        let unusual = self.unusual_pawn_targets();

        let mut sets = MoveSets::new();
        if (fire.masks | fire.crossings | unusual).any() {
            let answerable = fire.answerable(self);
            let mut wanted =
                checks.direct & Targets::every_role(answerable) | Targets::every_role(zugzwang.onto);
            wanted[Role::Pawn] |= unusual | answerable & Bitboard::BACKRANKS;
            let offered = if checks.discoverers.any() { &Targets::ALL } else { &wanted };
            self.visit_other_moves(offered, |set| {
                let uncovers = Bitboard(u64::from(checks.discoverers.contains(set.from)).wrapping_neg());
                sets.push(set.onto(wanted[set.role] | uncovers));
            });
        }
        let flights = if sets.is_empty() || fire.masks.contains(self.their_king) {
            Bitboard::EMPTY
        } else {
            self.their_flights()
        };
        if let (Some(first), Some(last)) = (flights.first(), flights.last()) {
            self.keep_guards(first, unusual, &mut sets);
            if last != first && !sets.is_empty() {
                self.keep_guards(last, unusual, &mut sets);
            }
        }
        let is_possible = |m: Move| {
            m.becomes == m.role
                || self.may_cover(m, flights)
                    && (zugzwang.onto.contains(m.to)
                        || checks.discoverers.contains(m.from)
                        || geometry::reach(self.turn, m.becomes, m.to, self.occupied().without(m.from))
                            .contains(self.their_king))
        };
        if let Some(m) = sets.moves().find(|&m| is_possible(m) && self.forces_mate(m)) {
            return Some(m);
        }

        let king = self.our_king;
        let steps = if checks.discoverers.contains(king) {
            attacks::king_attacks(king) & !self.us
        } else {
            zugzwang.steps
        };
        let occupied = self.occupied().without(king);
        let mut targets =
            steps.into_iter().filter(|&to| !self.they_attack(to, occupied)).collect::<Bitboard>();
        if (self.castling & self.us).any() && !self.in_check() {
            targets |= self.castling_targets();
        }
        MoveSet::new(Role::King, king, targets).find(|&m| self.forces_mate(m))
    }

    /// Where a pawn of ours takes en passant, or could be taken so.
    #[inline(always)]
    pub(super) fn unusual_pawn_targets(&self) -> Bitboard {
        let passed = geometry::pawn_attacks(!self.turn, self.pawns & self.them)
            & geometry::ahead(self.turn, self.pawns & self.us & self.turn.relative_rank(Rank::Second));
        geometry::ahead(self.turn, passed) | self.en_passant.map_or(Bitboard::EMPTY, Bitboard::from)
    }

    #[inline(always)]
    fn their_flights(&self) -> Bitboard {
        Board {
            us: self.them,
            them: self.us,
            our_king: self.their_king,
            their_king: self.our_king,
            turn: !self.turn,
            ..*self
        }
        .flights()
    }

    /// Keeps the moves that might guard a square, which is unguarded now, and the promotions.
    #[inline(always)]
    fn keep_guards(&self, flight: shakmaty::Square, unusual: Bitboard, sets: &mut MoveSets) {
        let occupied = self.occupied().without(self.their_king);
        let mut onto = geometry::origins(self.turn, flight, occupied);
        onto[Role::Pawn] |= unusual | Bitboard::BACKRANKS;
        let screens = self.screens(flight, self.us, occupied);
        sets.narrow(|_, set| if screens.contains(set.from) { Bitboard::FULL } else { onto[set.role] });
    }

    #[inline(never)]
    fn forces_mate(&self, m: Move) -> bool {
        self.peek(m).must_mate()
    }

    /// Whether we can move, and every move mates.
    #[inline(always)]
    pub(crate) fn must_mate(&self) -> bool {
        if self.in_check() {
            match self.some_evasion() {
                Some(m) if self.peek(m).is_checkmate() => {}
                _ => return false,
            }
        }
        self.has_only_mates()
    }

    #[inline(never)]
    fn has_only_mates(&self) -> bool {
        let sets = self.legal_moves();
        !sets.is_empty() && sets.moves().all(|m| self.peek(m).is_checkmate())
    }
}
