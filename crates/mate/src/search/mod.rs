//! The depth-bounded AND/OR search that decides whether there is a mate within so many moves.
//!
//! Throughout, `moves` and `reach` are what the attacker has left.

mod last_moves;
mod order;
mod reach;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use shakmaty::{Chess, Position};

use crate::board::{Board, Move, Targets};
use crate::budget::{Budget, Stopped};
use crate::table::{Entry, Fact, Hint, Table};
pub(crate) use order::value;
use order::{Order, Ranked};
pub(crate) use reach::Reach;

/// The longest mate that can be asked for, in moves.
pub const MAX_DISTANCE: u8 = 250;

/// Sets a position with the defender to move apart from the same one with the attacker to move.
const DEFENDING: u64 = 0xd1b5_4a32_d192_ed03;

/// A long mate's proof is needed again for its line and its tree, so it counts as at least this much work.
pub(crate) const PROOF_WORK: u64 = 10_000;

/// Small enough to share a second-level cache with the attack tables.
const NEAR_TABLE_BYTES: usize = 256 << 10;

/// One thread's search. Keep it between puzzles.
pub struct Searcher {
    table: Arc<Table>,
    /// Results with two moves left: too many and too cheap for the shared table.
    near: Table,
    order: Order,
    /// The ranked moves of every node on the current path.
    stack: Vec<Ranked>,
    /// Results that took at least so many nodes are kept for other workers too.
    pub(crate) share_from: u64,
    pub(crate) facts: Vec<Fact>,
}

/// The search was stopped, under this move if the node had come to one.
struct Interrupted(Option<Move>);

/// The move that decides a node for the side to move, if there is one.
type Outcome = Result<Option<Move>, Interrupted>;

impl Searcher {
    pub fn new(table: Arc<Table>) -> Searcher {
        Searcher {
            table,
            near: Table::without_hunts(NEAR_TABLE_BYTES),
            order: Order::new(),
            stack: Vec::new(),
            share_from: u64::MAX,
            facts: Vec::new(),
        }
    }

    pub(crate) fn table(&self) -> &Arc<Table> {
        &self.table
    }

    pub(crate) fn note_mate(&mut self, moves: u8, m: Move) {
        self.order.note_attack(moves, m);
    }

    /// The attacks that last mated with so many moves left, with one more and with one fewer.
    pub(crate) fn mating_moves(&self, moves: u8) -> [Option<Move>; 3] {
        [moves, moves + 1, moves - 1].map(|moves| self.order.attack_killers[usize::from(moves)])
    }

    /// The side to move attacks: some move that forces mate within `reach`, if any.
    pub(crate) fn mating_move(
        &mut self,
        position: &Chess,
        reach: impl Into<Reach>,
        budget: &mut Budget,
    ) -> Result<Option<shakmaty::Move>, Stopped> {
        let board = Board::new(position);
        let found = self.shortest_attack(&board, reach.into(), budget);
        budget.report();
        Ok(found?.map(|(m, _)| board.export(m)))
    }

    /// The fastest mate within `reach`, and its distance.
    pub(crate) fn shortest_attack(
        &mut self,
        board: &Board,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Option<(Move, u8)>, Stopped> {
        budget.spend()?;
        if reach.moves < 2 {
            return Ok(board.mate_in_one().filter(|_| reach.moves == 1).map(|m| (m, 1)));
        }
        self.find_shortest_attack(board, reach, self.recall(board, true, reach), budget)
    }

    /// What the tables hold of a position.
    pub(crate) fn recall(&self, board: &Board, attacks: bool, reach: Reach) -> Entry {
        if reach.moves == 0 {
            Entry::UNKNOWN
        } else {
            self.table_for(reach).probe(key(board, attacks, reach))
        }
    }

    pub(crate) fn remember_mate(&self, board: &Board, attacks: bool, reach: Reach, proved: u8) {
        if reach.moves > 2 {
            self.table.store(key(board, attacks, reach), Entry { proved, ..Entry::UNKNOWN }, PROOF_WORK);
        }
    }

    /// Every legal move, in the order that a search would take them up.
    pub(crate) fn moves_by_rank(&self, board: &Board, attacks: bool, reach: Reach) -> Vec<Move> {
        let (hint, mut ranked) = (self.recall(board, attacks, reach).hint, Vec::new());
        if attacks {
            self.order.rank_attacks(board, reach.moves, hint, &mut ranked);
        } else {
            self.order.rank_defences(board, reach.moves, hint, &Targets::ALL, &mut ranked);
        }
        (0..ranked.len()).map(|index| order::pick(&mut ranked[index..])).collect()
    }

    /// The side to move defends: whether it is mated within `reach`.
    pub(crate) fn gets_mated(
        &mut self,
        position: &Chess,
        reach: impl Into<Reach>,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let reach = reach.into();
        if reach.moves == 0 {
            return budget.spend().map(|()| position.is_checkmate());
        }
        let mated = self.defence_fails(&Board::new(position), reach, budget);
        budget.report();
        mated
    }

    /// The OR node, with two moves or more.
    fn attack_succeeds(&mut self, board: &Board, reach: Reach, budget: &mut Budget) -> Result<bool, Stopped> {
        budget.spend()?;
        // A king alone can give no check.
        if board.has_bare_king() {
            return Ok(false);
        }
        let known = self.table_for(reach).probe(key(board, true, reach));
        match known.verdict(reach.moves) {
            Some(verdict) => Ok(verdict),
            None => Ok(self.find_shortest_attack(board, reach, known, budget)?.is_some()),
        }
    }

    /// Tries each distance within `reach` that is not yet disproved.
    /// Shorter mates cost a fraction to look for, and save the whole search when found.
    fn find_shortest_attack(
        &mut self,
        board: &Board,
        reach: Reach,
        known: Entry,
        budget: &mut Budget,
    ) -> Result<Option<(Move, u8)>, Stopped> {
        if known.disproved == 0
            && let Some(mate) = board.mate_in_one()
        {
            return Ok(Some((mate, 1)));
        }
        for distance in known.disproved.max(1) + 1..=reach.moves {
            let before = budget.nodes();
            let outcome = if distance == 2 && !reach.must_check() {
                self.mate_in_two(board, budget).map_err(|Stopped| Interrupted(None))
            } else {
                self.find_attack(board, reach.within(distance), known.hint, budget)
            };
            let entry = entry(&outcome, matches!(outcome, Ok(Some(_))), distance);
            self.store(key(board, true, reach), reach, entry, budget.nodes() - before);
            if let Some(key) = outcome.map_err(|_| Stopped)? {
                return Ok(Some((key, distance)));
            }
        }
        Ok(None)
    }

    /// A move that mates within `reach`, of two moves or more.
    fn find_attack(&mut self, board: &Board, reach: Reach, hint: Hint, budget: &mut Budget) -> Outcome {
        let start = self.stack.len();
        self.order.rank_attacks(board, reach.moves, hint, &mut self.stack);
        let key = self.first_ranked(start, |searcher, m| {
            let next = board.play(m);
            Ok((next.in_check() || !reach.must_check())
                && searcher.defence_fails(&next, reach.after_attack(), budget)?)
        })?;
        Ok(key.inspect(|&m| self.order.note_attack(reach.moves, m)))
    }

    /// The AND node, with one move or more.
    fn defence_fails(&mut self, board: &Board, reach: Reach, budget: &mut Budget) -> Result<bool, Stopped> {
        if reach.moves == 1 {
            return self.last_defence_fails(board, budget);
        }
        budget.spend()?;
        let key = key(board, false, reach);
        let known = self.table_for(reach).probe(key);
        if let Some(verdict) = known.verdict(reach.moves) {
            return Ok(verdict);
        }
        let before = budget.nodes();
        let outcome = self.find_defence(board, reach, known.hint, budget);
        let mated = matches!(outcome, Ok(None)) && (board.in_check() || board.count_moves() > 0);
        self.store(key, reach, entry(&outcome, mated, reach.moves), budget.nodes() - before);
        outcome.map(|_| mated).map_err(|_| Stopped)
    }

    /// A move after which there is no mate within `reach`, of two moves or more.
    fn find_defence(&mut self, board: &Board, reach: Reach, hint: Hint, budget: &mut Budget) -> Outcome {
        let likely =
            if hint.is_unfinished() { Targets::ALL } else { self.order.likely_defences(board, reach.moves) };
        for wanted in [likely, !likely] {
            let start = self.stack.len();
            self.order.rank_defences(board, reach.moves, hint, &wanted, &mut self.stack);
            let refutation = self.first_ranked(start, |searcher, m| {
                let refutes = !searcher.attack_succeeds(&board.play(m), reach, budget)?;
                searcher.order.note_defence(board, reach.moves, m, refutes);
                Ok(refutes)
            })?;
            if refutation.is_some() {
                return Ok(refutation);
            }
        }
        Ok(None)
    }

    /// Takes the moves above `start` off the stack, and returns the first by rank that `decides`.
    fn first_ranked(
        &mut self,
        start: usize,
        mut decides: impl FnMut(&mut Searcher, Move) -> Result<bool, Stopped>,
    ) -> Outcome {
        let mut outcome = Ok(None);
        for index in start..self.stack.len() {
            let m = order::pick(&mut self.stack[index..]);
            outcome = match decides(self, m) {
                Ok(false) => continue,
                Ok(true) => Ok(Some(m)),
                Err(Stopped) => Err(Interrupted(Some(m))),
            };
            break;
        }
        self.stack.truncate(start);
        outcome
    }

    fn store(&mut self, key: u64, reach: Reach, entry: Entry, work: u64) {
        self.table_for(reach).store(key, entry, work);
        if work >= self.share_from && entry.verdict(MAX_DISTANCE).or(entry.verdict(1)).is_some() {
            self.facts.push(Fact::new(key, entry));
        }
    }

    fn table_for(&self, reach: Reach) -> &Table {
        if reach.moves == 2 { &self.near } else { &self.table }
    }
}

pub(crate) fn key(board: &Board, attacks: bool, reach: Reach) -> u64 {
    board.hash() ^ reach.salt() ^ if attacks { 0 } else { DEFENDING }
}

/// What to remember of a node. An interrupted one gets no bound, only the move to take up again.
fn entry(outcome: &Outcome, mate: bool, moves: u8) -> Entry {
    match *outcome {
        Ok(decisive) => {
            let hint = decisive.map_or(Hint::NONE, |m| Hint::new(m.from, m.to));
            if mate {
                Entry { proved: moves, hint, ..Entry::UNKNOWN }
            } else {
                Entry { disproved: moves, hint, ..Entry::UNKNOWN }
            }
        }
        Err(Interrupted(under)) => Entry {
            hint: under.map_or(Hint::NONE, |m| Hint::new(m.from, m.to).unfinished()),
            ..Entry::UNKNOWN
        },
    }
}
