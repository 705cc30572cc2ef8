//! The AND/OR search down to the last two moves. Nothing is stored from a node that was stopped but the move it was under.

use arrayvec::ArrayVec;
use plymill_chess::Mover;

use super::Rules;
use crate::board::{Board, Move};
use crate::search::{Interrupted, Outcome, entry};
use crate::table::{Entry, Hint};
use crate::{Budget, Searcher, Stopped};

/// So many defences are looked up before any is searched.
const LOOKED_UP: usize = 64;

impl Searcher {
    /// The OR node.
    pub(super) fn wins_attacking(
        &mut self,
        board: &Board,
        rules: Rules,
        left: u8,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        if left == 1 {
            return rules.wins_in_one(board, budget);
        }
        budget.spend()?;
        if let Some(verdict) = rules.before_attack(board, left) {
            return Ok(verdict);
        }
        let key = self.key_under(rules, board, Mover::Attacks);
        let known = self.table().probe(key);
        if let Some(verdict) = known.verdict(left) {
            return Ok(verdict);
        }
        if known.disproved == 0 && rules.wins_in_one(board, budget)? {
            return Ok(true);
        }
        // Shorter wins cost a fraction to look for, and save the whole search when found.
        for distance in known.disproved.max(1) + 1..=left {
            let before = budget.nodes();
            let outcome = match distance {
                2 => self.key_in_two(board, rules, budget).map_err(|Stopped| Interrupted(None)),
                _ => self.winning_attack(board, rules, distance, known.hint, budget),
            };
            let wins = matches!(outcome, Ok(Some(_)));
            self.table().store(key, entry(&outcome, wins, distance), budget.nodes() - before);
            if outcome.map_err(|_| Stopped)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn winning_attack(
        &mut self,
        board: &Board,
        rules: Rules,
        left: u8,
        hint: Hint,
        budget: &mut Budget,
    ) -> Outcome {
        let start = self.stack.len();
        self.experience.moves.rank_attacks(board, left, hint, &mut self.stack);
        let key = self.first_ranked(start, |searcher, m| {
            searcher.wins_waiting(&board.play(m), rules, left - 1, budget)
        })?;
        Ok(key.inspect(|&m| self.experience.moves.note_attack(left, m)))
    }

    /// The AND node.
    pub(super) fn wins_waiting(
        &mut self,
        board: &Board,
        rules: Rules,
        left: u8,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        if left == 1 {
            return self.wins_after_last_defence(board, rules, budget);
        }
        budget.spend()?;
        if let Some(verdict) = rules.before_defence(board, left) {
            return Ok(verdict);
        }
        let key = self.key_under(rules, board, Mover::GetsMated);
        let known = self.table().probe(key);
        if let Some(verdict) = known.verdict(left) {
            return Ok(verdict);
        }
        let before = budget.nodes();
        let outcome = self.refutation(board, rules, left, known.hint, budget);
        let wins = matches!(outcome, Ok(None)) && board.count_moves() > 0;
        self.table().store(key, entry(&outcome, wins, left), budget.nodes() - before);
        outcome.map(|_| wins).map_err(|_| Stopped)
    }

    fn refutation(
        &mut self,
        board: &Board,
        rules: Rules,
        left: u8,
        hint: Hint,
        budget: &mut Budget,
    ) -> Outcome {
        // Nearer the leaves, the look-ups cost more than they save.
        if left > 2
            && let Some(m) = self.known_refutation(board, rules, left)
        {
            return Ok(Some(m));
        }
        let start = self.stack.len();
        self.experience.rank_defences(board, rules, left, hint, &mut self.stack);
        self.first_ranked(start, |searcher, m| {
            let refutes = !searcher.wins_attacking(&board.play(m), rules, left, budget)?;
            searcher.experience.moves.note_defence(board, left, m, refutes);
            Ok(refutes)
        })
    }

    /// A defence that the table knows to hold. The keys are worked out first, so that the waits for memory overlap.
    #[inline(never)]
    fn known_refutation(&self, board: &Board, rules: Rules, left: u8) -> Option<Move> {
        let keyed = |m| (m, self.key_under(rules, &board.play(m), Mover::Attacks));
        let keys: ArrayVec<_, LOOKED_UP> = board.legal_moves().moves().take(LOOKED_UP).map(keyed).collect();
        keys.iter().fold(
            None,
            |found, &(m, key)| if self.table().probe(key).disproved >= left { Some(m) } else { found },
        )
    }

    pub(super) fn recall(&self, rules: Rules, board: &Board, mover: Mover) -> Entry {
        self.table().probe(self.key_under(rules, board, mover))
    }

    /// An attacker who is not held to checks has the same key at every depth.
    fn key_under(&self, rules: Rules, board: &Board, mover: Mover) -> u64 {
        self.key(board, mover, 0.into()) ^ rules.salt()
    }
}
