//! Depth-first proof-number search (df-pn): down to the most-proving node, and back with its numbers.

use plymill_chess::Mover;

use super::Subproblem;
use super::graph::Graph;
use super::method::Attacks;
use super::numbers::{self, Choice, Solved, Status, Thresholds};
use crate::board::Move;
use crate::search::PROOF_WORK;
use crate::table::Entry;
use crate::{Budget, Searcher, Stopped};

pub(super) struct Dfpn<'a, 'b> {
    pub searcher: &'a mut Searcher,
    pub graph: &'a mut Graph,
    pub method: usize,
    pub attacks: Attacks,
    pub budget: &'a mut Budget<'b>,
}

impl Dfpn<'_, '_> {
    /// Of the graph's node.
    pub(super) fn key(&self, subproblem: &Subproblem) -> u64 {
        let salt = (self.method as u64) << 8 | u64::from(subproblem.moves);
        subproblem.table_key(self.searcher) ^ salt.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    /// Searches until the position is solved or one of its numbers reaches its threshold.
    fn visit(&mut self, subproblem: &Subproblem, thresholds: Thresholds) -> Result<Status, Stopped> {
        self.budget.spend_many(4)?;
        let known = self.searcher.look_up(
            &subproblem.board,
            subproblem.mover,
            subproblem.moves.into(),
            self.budget,
        )?;
        match known.verdict(subproblem.moves) {
            Some(true) => Ok(Status::proved(known.proved)),
            Some(false) => Ok(Status::DISPROVED),
            None => Ok(self.search(subproblem, known, thresholds)?.0),
        }
    }

    /// Also gives the move by which the side to move wins, if it does.
    pub(super) fn search(
        &mut self,
        subproblem: &Subproblem,
        known: Entry,
        thresholds: Thresholds,
    ) -> Result<(Status, Option<Move>), Stopped> {
        let key = self.key(subproblem);
        let before = self.budget.nodes();
        let node = match self.graph.node(key) {
            Some(node) => node,
            None if self.graph.is_full() => return Err(Stopped),
            None => {
                let first = self.graph.edges.len();
                let expanded = self.expand(subproblem, known);
                let settled = expanded.inspect_err(|Stopped| self.graph.edges.truncate(first))?;
                self.graph.add_node(key, first, settled)
            }
        };
        let outcome = loop {
            let edges = &self.graph.edges[node.edges()];
            let choice = match subproblem.mover {
                Mover::Attacks => numbers::choose_attack(edges, thresholds),
                Mover::GetsMated => numbers::choose_defence(edges, node.settled, thresholds),
            };
            let (edge, child_thresholds) = match choice {
                Choice::Open { numbers, edge, thresholds: child } if numbers.is_below(thresholds) => {
                    (edge, child)
                }
                Choice::Open { numbers, .. } => break Ok((Status::Open(numbers), None)),
                Choice::Solved { solved, edge } => {
                    break Ok((Status::Solved(solved), edge.map(|edge| edges[edge].m)));
                }
            };
            let next = subproblem.after(edges[edge].m);
            match self.visit(&next, child_thresholds) {
                Ok(status) => self.graph.edges[node.edges().start + edge].status = status,
                Err(stopped) => break Err(stopped),
            }
        };
        let work = self.budget.nodes() - before;
        self.graph.add_work(key, work);
        let (status, winner) = outcome?;
        match status {
            Status::Solved(Solved::Proved { moves }) => {
                let entry = Entry { proved: moves, ..Entry::UNKNOWN };
                self.searcher.table().store(subproblem.table_key(self.searcher), entry, work.max(PROOF_WORK));
            }
            Status::Solved(Solved::Disproved) if self.attacks == Attacks::All => {
                let entry = Entry { disproved: subproblem.moves, ..Entry::UNKNOWN };
                self.searcher.table().store(subproblem.table_key(self.searcher), entry, work);
            }
            _ => {}
        }
        Ok((status, winner))
    }
}
