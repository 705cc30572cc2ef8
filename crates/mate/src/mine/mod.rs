//! Finds the positions of a game in which the side to move forces mate.

mod chance;
mod checking;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use chance::Chance;
use shakmaty::{ByColor, Chess, Move, Position};

use crate::board::Board;
use crate::search::Depth;
use crate::{Budget, Control, Searcher, Stopped, Table};

/// Games meet in the same positions until about this move.
const OPENING_MOVES: u32 = 10;
const REMEMBERED_OPENINGS: usize = 1 << 16;
/// More than the searches on a budget can fill.
const PRIVATE_TABLE_BYTES: usize = 4 << 20;

/// What to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mining {
    /// Every mate within so many moves is found.
    pub mate: u8,
    /// Longer ones, up to this, are looked for on a budget.
    pub hunt: u8,
    /// Every chance, and not only the puzzle of each combination.
    pub all: bool,
}

/// How one side's run of chances stands, after its last move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Combination {
    pub has_puzzle: bool,
}

/// One thread's search through games. Keep it between them.
pub struct Miner {
    /// One for each side, so that what refuted its last move's attacks is tried first against this one's.
    exact: ByColor<Searcher>,
    /// For searches on a budget. It forgets all before each, so that how far one gets depends on its position alone.
    private: Searcher,
    /// The keys of opening positions that have no chance.
    barren: Box<[u64]>,
}

impl Miner {
    /// The size of its table changes no result.
    pub fn new(table_bytes: usize) -> Miner {
        let table = Arc::new(Table::without_hunts(table_bytes));
        Miner {
            exact: ByColor::new_with(|_| Searcher::new(table.clone())),
            private: Searcher::new(Arc::new(Table::without_hunts(PRIVATE_TABLE_BYTES))),
            barren: vec![0; REMEMBERED_OPENINGS].into(),
        }
    }

    /// The chance to report before `played`, if any. `combination` is that of the side to move.
    pub fn mine(
        &mut self,
        position: &Chess,
        played: Move,
        mining: Mining,
        combination: &mut Combination,
        control: &Control,
    ) -> Result<Option<Chance>, Stopped> {
        let mut budget = Budget::new(control, None, None);
        let lead = self.lead(position, mining, &mut budget);
        budget.report();
        let Some(lead) = lead? else {
            combination.has_puzzle = false;
            return Ok(None);
        };
        if combination.has_puzzle && !mining.all {
            return Ok(None);
        }
        self.private.forget();
        let chance = self.private.examine(position, played, lead, mining, control)?;
        combination.has_puzzle = chance.is_some();
        Ok(chance)
    }

    /// A depth within which the side to move mates.
    fn lead(
        &mut self,
        position: &Chess,
        mining: Mining,
        budget: &mut Budget,
    ) -> Result<Option<Depth>, Stopped> {
        let board = Board::new(position);
        let key = board.hash() ^ (u64::from(mining.mate) << 56 | u64::from(mining.hunt) << 48);
        let slot =
            (position.fullmoves().get() <= OPENING_MOVES).then_some(key as usize % REMEMBERED_OPENINGS);
        if slot.is_some_and(|slot| self.barren[slot] == key) {
            return Ok(None);
        }
        let exact = self.exact.get_mut(position.turn());
        let mates = match mining.mate {
            2 => exact.mate_in_two(&board, budget)?.is_some(),
            3 => exact.mates_within_three(&board, budget)?,
            moves => exact.shortest_attack(&board, moves.into(), budget)?.is_some(),
        };
        let lead =
            if mates { Some(mining.mate.into()) } else { exact.hunt_checks(&board, mining, budget)? };
        if let (None, Some(slot)) = (lead, slot) {
            self.barren[slot] = key;
        }
        Ok(lead)
    }
}
