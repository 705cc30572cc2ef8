//! Decides selfmate in one while playing hardly any moves.
//!
//! Every answer to the move must mate, so every answer must check. Whole sets of moves fail that test at once:
//! the quiet ones if the defender has spare moves, the checks that cannot be answered with a check, and
//! all that leave his king a flight.

use shakmaty::{Bitboard, Rank, Role, Square, attacks};

use super::crossfire::Crossfire;
use super::shifts::Shifts;
use super::{Board, Checks, Move, MoveSet, MoveSets, Targets, geometry};

/// Playing this many moves costs about as much as examining an answer.
const FEW_MOVES: usize = 2;

impl Board {
    /// A move after which the other side can move, and only mate.
    pub(crate) fn selfmate_in_one(&self) -> Option<Move> {
        let fire = Crossfire::new(self, 1);
        let checks = Checks::new(self);
        let steps = attacks::king_attacks(self.our_king) & !self.us;
        let zugzwang = fire.zugzwang(self, steps);
        // The king's moves change what is a check, so they are taken apart.
        let steps = if checks.discoverers.contains(self.our_king) { steps } else { zugzwang.steps };
        self.selfmate_by_others(&fire, &checks, zugzwang.onto).or_else(|| self.selfmate_by_king(steps))
    }

    #[inline(always)]
    fn selfmate_by_king(&self, steps: Bitboard) -> Option<Move> {
        let occupied = self.occupied().without(self.our_king);
        let mut targets: Bitboard = steps.into_iter().filter(|&to| !self.they_attack(to, occupied)).collect();
        if (self.castling & self.us).any() && !self.in_check() {
            targets |= self.castling_targets();
        }
        MoveSet::new(Role::King, self.our_king, targets).find(|&m| self.forces_mate(m))
    }

    /// `quiet` is where a move must land that does not check.
    #[inline(always)]
    fn selfmate_by_others(&self, fire: &Crossfire, checks: &Checks, quiet: Bitboard) -> Option<Move> {
        let unusual = self.unusual_pawn_targets();
        if (fire.masks | fire.crossings | unusual).is_empty() {
            return None;
        }
        let answerable = fire.answerable(self);
        let mut wanted =
            checks.direct & Targets::every_role(answerable) | !checks.direct & Targets::every_role(quiet);
        wanted[Role::Pawn] |= unusual | (answerable | quiet) & Bitboard::BACKRANKS;
        let mut sets = MoveSets::new();
        self.visit_other_moves(if checks.discoverers.any() { &Targets::ALL } else { &wanted }, |set| {
            sets.push(set.onto(Shifts { men: checks.discoverers, onto: wanted }.targets(&set)));
        });
        if sets.is_empty() {
            return None;
        }

        let keep = |sets: &mut MoveSets, mut shifts: Shifts| {
            shifts.onto[Role::Pawn] |= unusual | Bitboard::BACKRANKS;
            sets.narrow(|_, set| shifts.targets(set));
        };
        // Unless the king uncovers a check, each of his flights must be guarded.
        let flights =
            if fire.masks.contains(self.their_king) { Bitboard::EMPTY } else { self.hand_over().flights() };
        let guards = |flight: Square| {
            Shifts::attacking(self, flight, self.us, self.occupied().without(self.their_king), self.turn)
        };
        if let (Some(first), Some(last)) = (flights.first(), flights.last()) {
            keep(&mut sets, guards(first));
            if last != first && !sets.is_empty() {
                keep(&mut sets, guards(last));
            }
        }
        // With few spare moves, any move that does not mate now must be spoilt.
        if quiet.any() && !self.in_check() && sets.size() > FEW_MOVES {
            let passed = self.pass();
            for shifts in passed.legal_moves().moves().filter_map(|answer| passed.spoilers_of(answer)) {
                keep(&mut sets, shifts);
                if sets.len() <= 1 {
                    break;
                }
            }
        }

        let may_promote = |m: Move| {
            let reach = geometry::reach(self.turn, m.becomes, m.to, self.occupied().without(m.from));
            (quiet.contains(m.to) || checks.discoverers.contains(m.from) || reach.contains(self.their_king))
                && self.may_cover(m, flights)
        };
        sets.moves().find(|&m| (m.becomes == m.role || may_promote(m)) && self.forces_mate(m))
    }

    /// Where a pawn of ours takes en passant, or could be taken so.
    #[inline(always)]
    pub(super) fn unusual_pawn_targets(&self) -> Bitboard {
        let passed = geometry::pawn_attacks(!self.turn, self.pawns & self.them)
            & geometry::ahead(self.turn, self.pawns & self.us & self.turn.relative_rank(Rank::Second));
        geometry::ahead(self.turn, passed) | self.en_passant.map_or(Bitboard::EMPTY, Bitboard::from)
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
