//! The depth-bounded AND/OR search that decides whether there is a mate within so many moves.
//!
//! Throughout, `moves` is the number of moves that the attacker has left.

mod last_moves;
mod order;

use std::sync::Arc;

use shakmaty::Chess;

use crate::board::{Board, Move};
use crate::budget::{Budget, Stopped};
use crate::table::{Entry, Table};
use order::{Killers, Ranked};

/// The longest mate that can be asked for, in moves.
pub const MAX_DISTANCE: u8 = 250;

/// Sets a position with the defender to move apart from the same one with the attacker to move.
const DEFENDING: u64 = 0xd1b5_4a32_d192_ed03;

/// One thread's search. Keep it between puzzles.
pub struct Searcher {
    table: Arc<Table>,
    /// Results with two moves left: too many and too cheap for the shared table.
    near: Table,
    killers: Killers,
    /// The ordered moves of every node on the current path.
    stack: Vec<Ranked>,
}

impl Searcher {
    pub fn new(table: Arc<Table>) -> Searcher {
        Searcher { table, near: Table::new(1 << 20), killers: Killers::new(), stack: Vec::new() }
    }

    /// The side to move attacks: some move that forces mate within `moves`, if any.
    pub(crate) fn mating_move(
        &mut self,
        position: &Chess,
        moves: u8,
        budget: &mut Budget,
    ) -> Result<Option<shakmaty::Move>, Stopped> {
        let board = Board::new(position);
        self.stack.clear();
        let found = self.first_mating_move(&board, moves.min(MAX_DISTANCE), budget);
        budget.report();
        Ok(found?.map(|m| board.export(m)))
    }

    /// The side to move defends: whether it is mated after at most `moves` further attacking moves.
    pub(crate) fn gets_mated(
        &mut self,
        position: &Chess,
        moves: u8,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let board = Board::new(position);
        self.stack.clear();
        let mated = match moves {
            0 => budget.spend().map(|()| board.is_checkmate()),
            _ => self.defence_fails(&board, moves.min(MAX_DISTANCE), budget),
        };
        budget.report();
        mated
    }

    fn first_mating_move(
        &mut self,
        board: &Board,
        moves: u8,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        budget.spend()?;
        if moves == 0 {
            return Ok(None);
        }
        if let Some(mate) = board.mate_in_one() {
            return Ok(Some(mate));
        }
        let known = self.table.probe(board.hash());
        for distance in known.disproved.max(1) + 1..=moves {
            if let Some(key) = self.find_attack(board, distance, known.hint, budget)? {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    /// The OR node, with two moves or more.
    fn attack_succeeds(&mut self, board: &Board, moves: u8, budget: &mut Budget) -> Result<bool, Stopped> {
        budget.spend()?;
        let key = board.hash();
        let known = self.table_for(moves).probe(key);
        if let Some(verdict) = known.verdict(moves) {
            return Ok(verdict);
        }
        if known.disproved == 0 && board.mate_in_one().is_some() {
            return Ok(true);
        }
        // Shorter mates first: they cost a fraction to look for and save the whole search when found.
        for distance in known.disproved.max(1) + 1..=moves {
            let before = budget.nodes();
            let found = self.find_attack(board, distance, known.hint, budget)?;
            let entry = entry(found.is_some(), distance, found);
            self.table_for(moves).store(key, entry, budget.nodes() - before);
            if found.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A move that mates within `moves`, two or more, in a position without a mate in one.
    fn find_attack(
        &mut self,
        board: &Board,
        moves: u8,
        hint: u16,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        if moves == 2 {
            return self.mate_in_two(board, budget);
        }
        let start = self.stack.len();
        order::rank_attacks(board, hint, self.killers.attack(moves), &mut self.stack);
        let mut found = None;
        for index in start..self.stack.len() {
            let m = order::pick(&mut self.stack[index..]);
            if self.defence_fails(&board.play(m), moves - 1, budget)? {
                self.killers.note_attack(moves, m);
                found = Some(m);
                break;
            }
        }
        self.stack.truncate(start);
        Ok(found)
    }

    /// The AND node, with one move or more.
    fn defence_fails(&mut self, board: &Board, moves: u8, budget: &mut Budget) -> Result<bool, Stopped> {
        if moves == 1 {
            return self.last_defence_fails(board, budget);
        }
        budget.spend()?;
        let key = board.hash() ^ DEFENDING;
        let known = self.table_for(moves).probe(key);
        if let Some(verdict) = known.verdict(moves) {
            return Ok(verdict);
        }
        let before = budget.nodes();
        let start = self.stack.len();
        order::rank_defences(board, moves, known.hint, self.killers.defence(moves), &mut self.stack);
        if self.stack.len() == start {
            return Ok(board.in_check());
        }
        let mut refutation = None;
        for index in start..self.stack.len() {
            let m = order::pick(&mut self.stack[index..]);
            if !self.attack_succeeds(&board.play(m), moves, budget)? {
                self.killers.note_defence(moves, m);
                refutation = Some(m);
                break;
            }
        }
        self.stack.truncate(start);
        self.table_for(moves).store(
            key,
            entry(refutation.is_none(), moves, refutation),
            budget.nodes() - before,
        );
        Ok(refutation.is_none())
    }

    fn table_for(&self, moves: u8) -> &Table {
        if moves == 2 { &self.near } else { &self.table }
    }
}

fn entry(mate: bool, moves: u8, decisive: Option<Move>) -> Entry {
    let entry = Entry { hint: decisive.map_or(0, order::hint), ..Entry::UNKNOWN };
    if mate { Entry { proved: moves, ..entry } } else { Entry { disproved: moves, ..entry } }
}
