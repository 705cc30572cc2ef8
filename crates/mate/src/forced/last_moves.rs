//! The attacker's last two moves, where nearly all the time goes: no table, and no lists of moves.

use shakmaty::Bitboard;

use super::Rules;
use super::ordering::safest_reply;
use crate::board::{Board, Move, MoveSets};
use crate::{Budget, Searcher, Stopped};

/// Searching this many first moves costs about as much as choosing a reply and sieving with it.
const FEW_MOVES: usize = 8;
/// What one pass of the sieve costs, in nodes.
const SIEVE_NODES: u64 = 5;

impl Searcher {
    /// A move that wins within two.
    #[inline(never)]
    pub(super) fn key_in_two(
        &mut self,
        board: &Board,
        rules: Rules,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        let (mut checks, mut others) = (MoveSets::new(), MoveSets::new());
        board.collect_checks_and_others(|_| Bitboard::FULL, &mut checks, &mut others);
        if rules == Rules::Selfmate && !board.in_check() {
            self.sift_selfmates(board, &mut others, budget)?;
        }
        for m in checks.moves().chain(others.moves()) {
            if self.wins_after_last_defence(&board.peek(m), rules, budget)? {
                return Ok(Some(m));
            }
        }
        Ok(None)
    }

    /// Puts quiet first moves through the sieve with the reply that last served, and then with one chosen for
    /// this position, while enough are left to pay for it.
    #[inline(never)]
    fn sift_selfmates(
        &mut self,
        board: &Board,
        sets: &mut MoveSets,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        let passed = board.pass();
        let killer = self.experience.sieve_reply.filter(|&m| passed.allows(m));
        if let Some(reply) = killer
            && sets.size() > FEW_MOVES
        {
            budget.spend_many(SIEVE_NODES)?;
            board.sieve_selfmates(&passed, reply, sets);
        }
        let before = sets.size();
        if before > FEW_MOVES
            && let Some(reply) = safest_reply(&passed, killer)
        {
            budget.spend_many(2 * SIEVE_NODES)?;
            board.sieve_selfmates(&passed, reply, sets);
            if 3 * sets.size() <= 2 * before {
                self.experience.sieve_reply = Some(reply);
            }
        }
        Ok(())
    }

    /// The AND node, with one move left to the attacker.
    #[inline(never)]
    pub(super) fn wins_after_last_defence(
        &mut self,
        board: &Board,
        rules: Rules,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        budget.spend()?;
        if let Some(verdict) = rules.before_defence(board, 1) {
            return Ok(verdict);
        }
        let guess = if board.in_check() {
            board.some_evasion()
        } else {
            self.experience.last_defence.filter(|&m| board.allows(m))
        };
        if let Some(m) = guess
            && !rules.wins_in_one(&board.peek(m), budget)?
        {
            return Ok(false);
        }
        let sets = board.legal_moves();
        for m in sets.moves() {
            if Some(m) != guess && !rules.wins_in_one(&board.peek(m), budget)? {
                if !board.in_check() {
                    self.experience.last_defence = Some(m);
                }
                return Ok(false);
            }
        }
        Ok(!sets.is_empty())
    }
}
