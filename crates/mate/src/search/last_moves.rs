//! The last three plies, where nearly all the time goes: no table, and no lists of moves.

use shakmaty::{Bitboard, Role};

use super::Searcher;
use crate::board::{Board, Checks, Move, MoveSets, Targets};
use crate::budget::{Budget, Stopped};

/// Searching this many first moves costs about as much as one pass of the sieve.
const FEW_MOVES: usize = 5;
const MAX_SIEVE_PASSES: usize = 3;

impl Searcher {
    /// A move that mates in two, in a position without a mate in one.
    pub(crate) fn mate_in_two(
        &mut self,
        board: &Board,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        let mut sets = board.legal_moves();
        let checks = Checks::new(board);
        for set in sets.iter_mut() {
            let checking = checks.targets(set.role, set.from);
            for m in set.onto(checking) {
                if self.last_defence_fails(&board.play(m), budget)? {
                    return Ok(Some(m));
                }
            }
            set.targets &= !checking;
        }
        if !board.in_check() {
            self.sift(board, &mut sets);
        }
        for m in sets.moves() {
            if self.last_defence_fails(&board.play(m), budget)? {
                return Ok(Some(m));
            }
        }
        Ok(None)
    }

    /// Puts quiet first moves through the sieve with a few likely replies, while enough are left to pay for it.
    fn sift(&mut self, board: &Board, sets: &mut MoveSets) {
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
        budget.spend()?;
        let guess = if board.in_check() {
            board.parry().or_else(|| board.king_moves().next())
        } else {
            let allowed = |killer: Option<Move>| killer.filter(|&m| board.allows(m));
            allowed(self.ordering.defence_killers[1]).or_else(|| allowed(self.ordering.sieve_killer))
        };
        if let Some(m) = guess
            && refutes(board, m, budget)?
        {
            return Ok(false);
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
                        return Ok(false);
                    }
                }
            }
        }
        Ok(board.in_check() || !sets.is_empty())
    }
}

#[inline(always)]
fn refutes(board: &Board, reply: Move, budget: &mut Budget) -> Result<bool, Stopped> {
    budget.spend()?;
    Ok(board.play(reply).mate_in_one().is_none())
}
