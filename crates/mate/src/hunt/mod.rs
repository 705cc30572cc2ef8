//! Hunts for long mates: depth-bounded proof-number search, depth first, over all attacks or a narrow choice.
//!
//! The moves left are part of a node's key, so there are no cycles. A proof covers every defence, whatever the
//! method, and so goes to the table. A failure does so only if the method tries every attack.

mod descent;
mod graph;
mod method;
mod numbers;
mod opening;
mod promise;
#[cfg(test)]
mod tests;
mod weights;
mod witness;

use std::sync::Arc;

use descent::Hunt;
use graph::Graph;
pub(crate) use graph::Shelf;
use method::Attacks;
pub(crate) use method::METHODS;
use numbers::Numbers;
pub use promise::{TRAITS, traits_of_attacks};

use crate::board::{Board, Move};
use crate::search;
use crate::table::Entry;
use crate::{Budget, Searcher, Stopped, Table};

/// A position, and the mate to find in it.
#[derive(Clone, Copy)]
pub(crate) struct Quarry {
    pub board: Board,
    /// The side to move is the attacker.
    pub attacks: bool,
    /// What the attacker has left.
    pub moves: u8,
}

impl Quarry {
    fn after(&self, m: Move) -> Self {
        Self { board: self.board.play(m), attacks: !self.attacks, moves: self.moves - u8::from(self.attacks) }
    }

    fn table_key(&self) -> u64 {
        search::key(&self.board, self.attacks, self.moves.into())
    }
}

/// What a hunt has shown.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Catch {
    /// The key is there if the attacker is to move.
    Mate { moves: u8, key: Option<Move> },
    /// There is no mate. The defence is there if the defender is to move, and can.
    Escape { defence: Option<Move> },
}

/// Holds one of the process's graphs, and puts it back when it is dropped.
pub(crate) struct Hunter {
    table: Arc<Table>,
    graph: Graph,
}

impl Drop for Hunter {
    fn drop(&mut self) {
        self.table.shelf.put_back(std::mem::take(&mut self.graph));
    }
}

impl Hunter {
    /// It goes on from where the last hunter of this position, with this one method or with all, has stopped.
    pub(crate) fn new(searcher: &Searcher, quarry: &Quarry, method: Option<usize>) -> Self {
        let label = quarry.table_key() ^ method.map_or(u64::MAX, |method| method as u64);
        Self { table: searcher.table().clone(), graph: searcher.table().shelf.take(label) }
    }

    /// Shares so many nodes among the methods.
    pub(crate) fn take_turns(
        &mut self,
        searcher: &mut Searcher,
        quarry: &Quarry,
        nodes: u64,
        budget: &mut Budget,
    ) -> Result<Option<Catch>, Stopped> {
        for (index, method) in METHODS.iter().enumerate() {
            let nodes = (nodes as f64 * method.share) as u64;
            if let Some(catch) =
                budget.portion(nodes, |budget| self.pursue(searcher, quarry, index, budget))?.flatten()
            {
                return Ok(Some(catch));
            }
        }
        Ok(None)
    }

    /// `None` if the method has run out of moves to try, which shows nothing.
    pub(crate) fn pursue(
        &mut self,
        searcher: &mut Searcher,
        quarry: &Quarry,
        method: usize,
        budget: &mut Budget,
    ) -> Result<Option<Catch>, Stopped> {
        loop {
            let mut hunt = Hunt { searcher, graph: &mut self.graph, method, budget };
            let is_complete = hunt.attacks() == Attacks::All;
            let Ok((numbers, chosen)) = hunt.search(quarry, Entry::UNKNOWN, Numbers::UNLIMITED) else {
                if !self.graph.is_full() {
                    return Err(Stopped);
                }
                self.graph.collect();
                budget.spend()?;
                continue;
            };
            return Ok(match numbers.mate_length() {
                Some(moves) => Some(Catch::Mate { moves, key: chosen.filter(|_| quarry.attacks) }),
                None => is_complete.then_some(Catch::Escape { defence: chosen.filter(|_| !quarry.attacks) }),
            });
        }
    }
}
