//! Hunts for long mates: depth-bounded proof-number search, depth first, over all attacks or a narrow choice,
//! and the graph of a small world.
//!
//! A proof covers every defence, whatever the method, and so goes to the table.
//! A failure does so only if the method tries every attack.

mod dfpn;
mod expansion;
mod graph;
mod method;
mod numbers;
mod pool;
#[cfg(test)]
mod tests;
mod trials;
mod witness;
mod world;

use std::sync::Arc;

use dfpn::Dfpn;
pub(crate) use method::METHODS;
use method::{Attacks, Method};
use numbers::{Solved, Status, Thresholds};
use plymill_chess::Mover;
pub(crate) use pool::GraphPool;
use pool::Graphs;
pub use trials::HuntTrials;

use crate::board::{Board, Move};
use crate::table::Entry;
use crate::{Budget, Searcher, Stopped, Table};

/// A position, and the mate to find in it.
#[derive(Clone, Copy)]
pub(crate) struct Subproblem {
    pub board: Board,
    pub mover: Mover,
    /// What the attacker has left.
    pub moves: u8,
}

impl Subproblem {
    fn after(&self, m: Move) -> Self {
        let moves = self.moves - u8::from(self.mover == Mover::Attacks);
        Self { board: self.board.play(m), mover: self.mover.other(), moves }
    }

    fn table_key(&self, searcher: &Searcher) -> u64 {
        searcher.key(&self.board, self.mover, self.moves.into())
    }
}

/// What a hunt has shown.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Verdict {
    /// The key is there if the attacker is to move.
    Proved { moves: u8, key: Option<Move> },
    /// There is no mate. The defence is there if the defender is to move, and can.
    Disproved { defence: Option<Move> },
}

/// Holds one of the process's graphs, and puts it back when it is dropped.
pub(crate) struct Hunt {
    table: Arc<Table>,
    graphs: Graphs,
}

impl Drop for Hunt {
    fn drop(&mut self) {
        self.table.graphs.put_back(std::mem::take(&mut self.graphs));
    }
}

impl Hunt {
    /// It goes on from where the last hunt of this position, with this one method or with all, has stopped.
    pub(crate) fn new(searcher: &Searcher, subproblem: &Subproblem, method: Option<usize>) -> Self {
        let label = subproblem.table_key(searcher) ^ method.map_or(u64::MAX, |method| method as u64);
        let table = searcher.table().clone();
        Self { graphs: table.graphs.take(label, table.endings.bytes()), table }
    }

    /// Shares so many nodes among the methods.
    pub(crate) fn run_all_methods(
        &mut self,
        searcher: &mut Searcher,
        subproblem: &Subproblem,
        nodes: u64,
        budget: &mut Budget,
    ) -> Result<Option<Verdict>, Stopped> {
        for (index, method) in METHODS.iter().enumerate() {
            let nodes = (nodes as f64 * method.share(subproblem.moves)) as u64;
            if let Some(verdict) = budget
                .portion(nodes, |budget| self.run_method(searcher, subproblem, index, budget))?
                .flatten()
            {
                return Ok(Some(verdict));
            }
        }
        Ok(None)
    }

    /// `None` if the method has run out of moves to try, which shows nothing.
    pub(crate) fn run_method(
        &mut self,
        searcher: &mut Searcher,
        subproblem: &Subproblem,
        method: usize,
        budget: &mut Budget,
    ) -> Result<Option<Verdict>, Stopped> {
        let Method::ProofNumbers(attacks, _) = METHODS[method] else {
            let bytes = self.graphs.bytes_for_worlds();
            return self.graphs.worlds.hunt(subproblem, bytes, searcher, budget);
        };
        self.graphs.share_memory();
        let graph = &mut self.graphs.graph;
        loop {
            let mut dfpn = Dfpn { searcher, graph, method, attacks, budget };
            let Ok((status, winner)) = dfpn.search(subproblem, Entry::UNKNOWN, Thresholds::UNLIMITED) else {
                if !graph.is_full() {
                    return Err(Stopped);
                }
                graph.collect();
                budget.spend()?;
                continue;
            };
            return Ok(match status {
                Status::Solved(Solved::Proved { moves }) => Some(Verdict::Proved { moves, key: winner }),
                Status::Solved(Solved::Disproved) if attacks == Attacks::All => {
                    Some(Verdict::Disproved { defence: winner })
                }
                _ => None,
            });
        }
    }
}
