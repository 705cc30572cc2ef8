//! The AND/OR search.

use plymill_chess::{Mover, Turn};

use super::Rules;
use crate::board::Board;
use crate::search::{Outcome, entry};
use crate::table::{Entry, Hint};
use crate::{Budget, Searcher, Stopped};

impl Searcher {
    /// The OR node.
    pub(super) fn wins_attacking(
        &mut self,
        board: &Board,
        rules: Rules,
        left: u8,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        budget.spend()?;
        if let Some(verdict) = rules.before_attack(board, left) {
            return Ok(verdict);
        }
        if left == 1 {
            return rules.wins_in_one(board, budget);
        }
        let turn = Turn::Attack(left);
        let known = self.recall(board, rules, turn);
        if let Some(verdict) = known.verdict(left) {
            return Ok(verdict);
        }
        if known.disproved == 0 && rules.wins_in_one(board, budget)? {
            return Ok(true);
        }
        // Shorter wins cost a fraction to look for, and save the whole search when found.
        for distance in known.disproved.max(1) + 1..=left {
            let before = budget.nodes();
            let outcome = self.winning_attack(board, rules, distance, known.hint, budget);
            let entry = entry(&outcome, matches!(outcome, Ok(Some(_))), distance);
            self.remember(board, rules, turn, entry, budget.nodes() - before);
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
        self.experience.rank_attacks(board, left, hint, &mut self.stack);
        let key = self.first_ranked(start, |searcher, m| {
            searcher.wins_waiting(&board.play(m), rules, left - 1, budget)
        })?;
        Ok(key.inspect(|&m| self.experience.note_attack(left, m)))
    }

    /// The AND node.
    pub(super) fn wins_waiting(
        &mut self,
        board: &Board,
        rules: Rules,
        left: u8,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        budget.spend()?;
        if let Some(verdict) = rules.before_defence(board, left) {
            return Ok(verdict);
        }
        if left == 1 {
            return self.wins_after_last_defence(board, rules, budget);
        }
        let turn = Turn::Defence(left);
        let known = self.recall(board, rules, turn);
        if let Some(verdict) = known.verdict(left) {
            return Ok(verdict);
        }
        let before = budget.nodes();
        let outcome = self.refutation(board, rules, left, known.hint, budget);
        let wins = matches!(outcome, Ok(None)) && board.count_moves() > 0;
        self.remember(board, rules, turn, entry(&outcome, wins, left), budget.nodes() - before);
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
        let start = self.stack.len();
        self.experience.rank_defences(board, rules, left, hint, &mut self.stack);
        if i32::from(left) >= 3 {
            for index in start..self.stack.len() {
                let m = self.stack[index].m;
                let known = self.recall(&board.play(m), rules, Turn::Attack(left));
                if known.disproved >= left {
                    self.stack.truncate(start);
                    return Ok(Some(m));
                }
            }
        }
        self.first_ranked(start, |searcher, m| {
            let refutes = !searcher.wins_attacking(&board.play(m), rules, left, budget)?;
            searcher.experience.note_defence(board, left, m, refutes);
            Ok(refutes)
        })
    }

    fn wins_after_last_defence(
        &mut self,
        board: &Board,
        rules: Rules,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let guess = if board.in_check() {
            board.some_evasion()
        } else {
            self.experience.last_defence.filter(|&m| board.allows(m))
        };
        if let Some(m) = guess
            && !self.wins_attacking(&board.peek(m), rules, 1, budget)?
        {
            return Ok(false);
        }
        let sets = board.legal_moves();
        for m in sets.moves() {
            if Some(m) != guess && !self.wins_attacking(&board.peek(m), rules, 1, budget)? {
                if !board.in_check() {
                    self.experience.last_defence = Some(m);
                }
                return Ok(false);
            }
        }
        Ok(!sets.is_empty())
    }

    pub(super) fn recall(&self, board: &Board, rules: Rules, turn: Turn) -> Entry {
        let (key, left) = self.key_under(board, rules, turn);
        self.table_for(left.into()).probe(key)
    }

    fn remember(&mut self, board: &Board, rules: Rules, turn: Turn, entry: Entry, work: u64) {
        let (key, left) = self.key_under(board, rules, turn);
        self.store(key, left.into(), entry, work);
    }

    fn key_under(&self, board: &Board, rules: Rules, turn: Turn) -> (u64, u8) {
        let (mover, left) = match turn {
            Turn::Attack(left) => (Mover::Attacks, left),
            Turn::Defence(left) => (Mover::GetsMated, left),
        };
        (self.key(board, mover, left.into()) ^ rules.salt(), left)
    }
}
