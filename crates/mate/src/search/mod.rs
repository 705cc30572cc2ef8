//! The depth-bounded AND/OR search that decides whether there is a mate within so many moves.
//!
//! Throughout, `moves` and `depth` are what the attacker has left.

mod depth;
mod last_moves;
mod ordering;
mod scout;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use plymill_chess::{MAX_DISTANCE, Mover};
use shakmaty::{Chess, Position};

use crate::board::{Board, Move, Targets};
use crate::budget::{Budget, Stopped};
use crate::endings::is_ending;
use crate::forced::Experience;
use crate::table::{Entry, Fact, Hint, Table};
pub(crate) use depth::Depth;
pub use ordering::DefenceSampler;
pub(crate) use ordering::{MoveOrdering, Ranked, hinted};
use scout::Transpositions;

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
    /// Sets this searcher's entries apart from those made under another salt.
    salt: u64,
    ordering: MoveOrdering,
    pub(crate) experience: Experience,
    /// The ranked moves of every node on the current path.
    pub(crate) stack: Vec<Ranked>,
    /// Results that took at least so many nodes are kept for other workers too.
    pub(crate) share_from: Option<u64>,
    pub(crate) facts: Vec<Fact>,
}

/// The search was stopped, under this move if the node had come to one.
pub(crate) struct Interrupted(pub(crate) Option<Move>);

/// The move that decides a node for the side to move, if there is one.
pub(crate) type Outcome = Result<Option<Move>, Interrupted>;

impl Searcher {
    pub fn new(table: Arc<Table>) -> Searcher {
        Searcher {
            table,
            near: Table::without_hunts(NEAR_TABLE_BYTES),
            salt: 0,
            ordering: MoveOrdering::new(),
            experience: Experience::new(),
            stack: Vec::new(),
            share_from: None,
            facts: Vec::new(),
        }
    }

    /// From now on, it sees only what was stored under this salt. So what it is told under a secret one
    /// can mislead no other search.
    pub fn set_salt(&mut self, salt: u64) {
        self.salt = salt;
    }

    /// Makes it as it was new. No other searcher may share its table.
    pub(crate) fn forget(&mut self) {
        self.table.clear();
        self.near.clear();
        self.ordering = MoveOrdering::new();
        self.experience = Experience::new();
    }

    /// Takes in what other workers have solved.
    pub(crate) fn take_facts(&self, facts: &[Fact], work: u64) {
        // Nearly every fact misses the cache, so a few dozen wait for memory together.
        for facts in facts.chunks(32) {
            facts.iter().for_each(|fact| self.table.fetch(fact.key ^ self.salt));
            facts.iter().for_each(|fact| self.table.store(fact.key ^ self.salt, fact.entry(), work));
        }
    }

    pub(crate) fn key(&self, board: &Board, mover: Mover, depth: Depth) -> u64 {
        board.hash() ^ self.salt ^ depth.salt() ^ if mover == Mover::Attacks { 0 } else { DEFENDING }
    }

    pub(crate) fn table(&self) -> &Arc<Table> {
        &self.table
    }

    /// The side to move attacks: some move that forces mate within `depth`, if any.
    pub(crate) fn mating_move(
        &mut self,
        position: &Chess,
        depth: impl Into<Depth>,
        budget: &mut Budget,
    ) -> Result<Option<shakmaty::Move>, Stopped> {
        let board = Board::new(position);
        let found = self.shortest_attack(&board, depth.into(), budget);
        budget.report();
        Ok(found?.map(|(m, _)| board.export(m)))
    }

    /// The fastest mate within `depth`, and its distance.
    pub(crate) fn shortest_attack(
        &mut self,
        board: &Board,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Option<(Move, u8)>, Stopped> {
        budget.spend()?;
        if depth.moves < 2 {
            return Ok(board.mate_in_one().filter(|_| depth.moves == 1).map(|m| (m, 1)));
        }
        let known = self.look_up(board, Mover::Attacks, depth, budget)?;
        self.find_shortest_attack(board, depth, known, budget)
    }

    /// What the tables hold of a position.
    pub(crate) fn probe(&self, board: &Board, mover: Mover, depth: Depth) -> Entry {
        match self.ending(board, mover, depth) {
            Some(exact) => exact,
            None if depth.moves == 0 => Entry::UNKNOWN,
            None => self.table_for(depth).probe(self.key(board, mover, depth)),
        }
    }

    /// The exact bounds of an ending whose table is there. Those are not for an attacker that is held to checks.
    pub(crate) fn ending(&self, board: &Board, mover: Mover, depth: Depth) -> Option<Entry> {
        self.table.endings.probe(board, mover).filter(|_| depth.quiet.is_none())
    }

    /// As `probe`, for a position that is to be searched otherwise. That may build the table of its ending.
    #[inline(always)]
    pub(crate) fn look_up(
        &self,
        board: &Board,
        mover: Mover,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Entry, Stopped> {
        if is_ending(board.occupied())
            && depth.quiet.is_none()
            && let Some(exact) = self.table.ending_or_build(board, mover, depth.moves, budget)?
        {
            return Ok(exact);
        }
        Ok(self.table_for(depth).probe(self.key(board, mover, depth)))
    }

    pub(crate) fn store_mate(&self, board: &Board, mover: Mover, depth: Depth, proved: u8) {
        if depth.moves > 2 {
            self.table.store(self.key(board, mover, depth), Entry { proved, ..Entry::UNKNOWN }, PROOF_WORK);
        }
    }

    /// Every legal move, in the order that a search would take them up.
    pub(crate) fn moves_by_rank(&self, board: &Board, mover: Mover, depth: Depth) -> Vec<Move> {
        let hint = self.probe(board, mover, depth).hint;
        let mut ranked = Vec::new();
        match mover {
            Mover::Attacks => self.ordering.rank_attacks(board, depth.moves, hint, &mut ranked),
            Mover::GetsMated => {
                self.ordering.rank_defences(board, depth.moves, hint, &Targets::ALL, &mut ranked)
            }
        }
        (0..ranked.len()).map(|index| ordering::pick(&mut ranked[index..])).collect()
    }

    /// The side to move defends: whether it is mated within `depth`.
    pub(crate) fn gets_mated(
        &mut self,
        position: &Chess,
        depth: impl Into<Depth>,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let depth = depth.into();
        if depth.moves == 0 {
            return budget.spend().map(|()| position.is_checkmate());
        }
        let mated = self.defence_fails(&Board::new(position), depth, budget);
        budget.report();
        mated
    }

    /// The OR node, with two moves or more. If it `should_fail`, shorter mates are not looked for first.
    fn attack_succeeds(
        &mut self,
        board: &Board,
        depth: Depth,
        should_fail: bool,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        budget.spend()?;
        // A king alone can give no check.
        if board.has_bare_king() {
            return Ok(false);
        }
        // The table would seldom know it.
        if depth.moves == 2 && !depth.must_check() {
            return Ok(self.mate_in_two(board, budget)?.is_some());
        }
        let mut known = self.look_up(board, Mover::Attacks, depth, budget)?;
        if let Some(verdict) = known.verdict(depth.moves) {
            return Ok(verdict);
        }
        // The search of the whole depth finds a shorter mate too, and this bound is not stored.
        if should_fail && depth.moves <= 4 && (known.disproved > 0 || board.mate_in_one().is_none()) {
            known.disproved = depth.moves - 1;
        }
        Ok(self.find_shortest_attack(board, depth, known, budget)?.is_some())
    }

    /// Tries each distance within `depth` that is not yet disproved.
    /// Shorter mates cost a fraction to look for, and save the whole search when found.
    fn find_shortest_attack(
        &mut self,
        board: &Board,
        depth: Depth,
        known: Entry,
        budget: &mut Budget,
    ) -> Result<Option<(Move, u8)>, Stopped> {
        if known.disproved == 0
            && let Some(mate) = board.mate_in_one()
        {
            return Ok(Some((mate, 1)));
        }
        for distance in known.disproved.max(1) + 1..=depth.moves {
            let before = budget.nodes();
            let outcome = if distance == 2 && !depth.must_check() {
                self.mate_in_two(board, budget).map_err(|Stopped| Interrupted(None))
            } else if distance == 3 && depth.quiet.is_none() && !known.hint.is_unfinished() {
                // It cannot resume, so a node that was stopped is left to the plain search.
                self.mate_in_three(board, Transpositions::Common, budget)
            } else {
                self.find_attack(board, depth.within(distance), known.hint, budget)
            };
            let entry = entry(&outcome, matches!(outcome, Ok(Some(_))), distance);
            self.store(self.key(board, Mover::Attacks, depth), depth, entry, budget.nodes() - before);
            if let Some(key) = outcome.map_err(|_| Stopped)? {
                return Ok(Some((key, distance)));
            }
        }
        Ok(None)
    }

    /// A move that mates within `depth`, of two moves or more.
    fn find_attack(&mut self, board: &Board, depth: Depth, hint: Hint, budget: &mut Budget) -> Outcome {
        let start = self.stack.len();
        self.ordering.rank_attacks(board, depth.moves, hint, &mut self.stack);
        let key = self.first_ranked(start, |searcher, m| {
            let next = board.play(m);
            Ok((next.in_check() || !depth.must_check())
                && searcher.defence_fails(&next, depth.after_attack(), budget)?)
        })?;
        Ok(key.inspect(|&m| self.ordering.note_attack(depth.moves, m)))
    }

    /// The AND node, with one move or more.
    fn defence_fails(&mut self, board: &Board, depth: Depth, budget: &mut Budget) -> Result<bool, Stopped> {
        if depth.moves == 1 {
            return self.last_defence_fails(board, budget);
        }
        budget.spend()?;
        let known = self.look_up(board, Mover::GetsMated, depth, budget)?;
        if let Some(verdict) = known.verdict(depth.moves) {
            return Ok(verdict);
        }
        let before = budget.nodes();
        let outcome = self.find_defence(board, depth, known.hint, budget);
        let mated = matches!(outcome, Ok(None)) && (board.in_check() || board.count_moves() > 0);
        let key = self.key(board, Mover::GetsMated, depth);
        self.store(key, depth, entry(&outcome, mated, depth.moves), budget.nodes() - before);
        if outcome.is_err() && self.share_from.is_some() && depth.moves > 3 {
            // A worker that comes to this position can use what is solved below it only if it tries the same defence.
            self.facts.push(Fact::new(key ^ self.salt, entry(&outcome, false, depth.moves)));
        }
        outcome.map(|_| mated).map_err(|_| Stopped)
    }

    /// A move after which there is no mate within `depth`, of two moves or more.
    fn find_defence(&mut self, board: &Board, depth: Depth, hint: Hint, budget: &mut Budget) -> Outcome {
        let likely = if hint.is_unfinished() {
            Targets::ALL
        } else {
            self.ordering.likely_defences(board, depth.moves)
        };
        let mut is_first = true;
        for wanted in [likely, !likely] {
            let start = self.stack.len();
            self.ordering.rank_defences(board, depth.moves, hint, &wanted, &mut self.stack);
            let refutation = self.first_ranked(start, |searcher, m| {
                let refutes = !searcher.attack_succeeds(&board.play(m), depth, is_first, budget)?;
                is_first = false;
                searcher.ordering.note_defence(board, depth.moves, m, refutes);
                Ok(refutes)
            })?;
            if refutation.is_some() {
                return Ok(refutation);
            }
        }
        Ok(None)
    }

    /// Takes the moves above `start` off the stack, and returns the first by rank that `decides`.
    pub(crate) fn first_ranked(
        &mut self,
        start: usize,
        mut decides: impl FnMut(&mut Searcher, Move) -> Result<bool, Stopped>,
    ) -> Outcome {
        let mut outcome = Ok(None);
        for index in start..self.stack.len() {
            let m = ordering::pick(&mut self.stack[index..]);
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

    fn store(&mut self, key: u64, depth: Depth, entry: Entry, work: u64) {
        self.table_for(depth).store(key, entry, work);
        if self.share_from.is_some_and(|least| work >= least)
            && entry.verdict(MAX_DISTANCE).or(entry.verdict(1)).is_some()
        {
            self.facts.push(Fact::new(key ^ self.salt, entry));
        }
    }

    fn table_for(&self, depth: Depth) -> &Table {
        if depth.moves == 2 { &self.near } else { &self.table }
    }
}

/// What to remember of a node. An interrupted one gets no bound, only the move to take up again.
pub(crate) fn entry(outcome: &Outcome, mate: bool, moves: u8) -> Entry {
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
