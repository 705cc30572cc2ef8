//! The last three plies, where nearly all the time goes: no table, and no lists of moves.

use shakmaty::{Bitboard, Role, Square};

use super::Searcher;
use crate::board::{Board, Checks, Move, MoveSets, Targets};
use crate::budget::{Budget, Stopped};

/// Searching this many first moves costs about as much as one pass of the sieve.
const FEW_MOVES: usize = 5;
const MAX_SIEVE_PASSES: usize = 3;

impl Searcher {
    /// A move that mates within two.
    pub(crate) fn mate_in_two(
        &mut self,
        board: &Board,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        self.mate_in_two_among(board, |_| Bitboard::FULL, budget)
    }

    /// A move that mates within two, onto the squares that `wanted` gives for its man's own.
    #[inline(always)]
    pub(super) fn mate_in_two_among(
        &mut self,
        board: &Board,
        wanted: impl Fn(Square) -> Bitboard,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        let (mut checks, mut others) = (MoveSets::new(), MoveSets::new());
        board.collect_checks_and_others(wanted, &mut checks, &mut others);
        if let Some(key) = self.first_key(board, &checks, budget)? {
            return Ok(Some(key));
        }
        if !board.in_check() {
            self.sift(board, &mut others);
        }
        self.first_key(board, &others, budget)
    }

    #[inline(always)]
    fn first_key(
        &mut self,
        board: &Board,
        sets: &MoveSets,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        let mut queen_is_refuted = false;
        for m in sets.moves() {
            // A reply that refutes a new queen is legal against a new rook or bishop, and the queen would give
            // any mate that follows. So these are tried only if the queen, which comes first, stalemates.
            if m.role == Role::Pawn && matches!(m.becomes, Role::Rook | Role::Bishop) && queen_is_refuted {
                continue;
            }
            let next = board.peek(m);
            let refutation = self.last_defence(&next, budget)?;
            if refutation.is_none() && (next.in_check() || next.count_moves() > 0) {
                return Ok(Some(m));
            }
            if m.becomes == Role::Queen {
                queen_is_refuted = refutation.is_some();
            }
        }
        Ok(None)
    }

    /// Puts quiet first moves through the sieve with a few likely replies, while enough are left to pay for it.
    pub(super) fn sift(&mut self, board: &Board, sets: &mut MoveSets) {
        let mut left = sets.size();
        if left <= FEW_MOVES {
            return;
        }
        let passed = board.pass();
        let killer = self.ordering.sieve_killer.filter(|&m| passed.allows(m));
        let mut passes = 0;
        let mut finishes = |reply| {
            board.sieve(&passed, reply, sets);
            let before = std::mem::replace(&mut left, sets.size());
            if 2 * left <= before {
                self.ordering.sieve_killer = Some(reply);
            }
            passes += 1;
            passes == MAX_SIEVE_PASSES || left <= FEW_MOVES
        };
        if killer.is_some_and(&mut finishes) {
            return;
        }
        let checks = Checks::new(&passed).direct;
        let mut captures_and_flights = Targets::every_role(passed.them()) & !checks;
        captures_and_flights[Role::King] = Bitboard::FULL;
        for wanted in [&checks, &captures_and_flights] {
            if passed.legal_moves_onto(wanted).moves().any(|m| Some(m) != killer && finishes(m)) {
                return;
            }
        }
    }

    /// Whether the side to move is checkmated, or can move and must then allow mate in one.
    pub(crate) fn last_defence_fails(&mut self, board: &Board, budget: &mut Budget) -> Result<bool, Stopped> {
        Ok(self.last_defence(board, budget)?.is_none() && (board.in_check() || board.count_moves() > 0))
    }

    /// A move that allows no mate in one.
    pub(super) fn last_defence(
        &mut self,
        board: &Board,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        budget.spend()?;
        let guess = if board.in_check() {
            board.some_evasion()
        } else {
            [self.ordering.defence_killers[1], self.ordering.sieve_killer]
                .into_iter()
                .flatten()
                .find(|&m| board.allows(m))
        };
        if let Some(m) = guess
            && refutes(board, m, budget)?
        {
            return Ok(guess);
        }

        let sets = board.legal_moves();
        let checks = Checks::new(board).direct;
        let captures = Targets::every_role(board.them());
        for wanted in [checks, captures & !checks, !(captures | checks)] {
            for set in sets.iter() {
                for m in set.onto(wanted[set.role]) {
                    if Some(m) != guess && refutes(board, m, budget)? {
                        if !board.in_check() {
                            self.ordering.defence_killers[1] = Some(m);
                        }
                        return Ok(Some(m));
                    }
                }
            }
        }
        Ok(None)
    }
}

#[inline(always)]
fn refutes(board: &Board, reply: Move, budget: &mut Budget) -> Result<bool, Stopped> {
    budget.spend()?;
    Ok(board.peek(reply).mate_in_one().is_none())
}
