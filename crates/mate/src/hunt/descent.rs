//! The depth-first walk to the position that matters most, and back with its numbers.

use super::Quarry;
use super::graph::Graph;
use super::method::{Attacks, METHODS};
use super::numbers::{self, Numbers};
use crate::board::Move;
use crate::search::PROOF_WORK;
use crate::table::Entry;
use crate::{Budget, Searcher, Stopped};

pub(super) struct Hunt<'a, 'b> {
    pub searcher: &'a mut Searcher,
    pub graph: &'a mut Graph,
    pub method: usize,
    pub budget: &'a mut Budget<'b>,
}

impl Hunt<'_, '_> {
    pub(super) fn attacks(&self) -> Attacks {
        METHODS[self.method].attacks
    }

    /// Searches until the position is decided or one of its numbers reaches its limit.
    fn visit(&mut self, quarry: &Quarry, limits: Numbers) -> Result<Numbers, Stopped> {
        self.budget.spend_many(4)?;
        let known = self.searcher.table().probe(quarry.table_key());
        match known.verdict(quarry.moves) {
            Some(true) => Ok(Numbers::mate(known.proved)),
            Some(false) => Ok(Numbers::ESCAPE),
            None => Ok(self.search(quarry, known, limits)?.0),
        }
    }

    /// Also gives the move that matters most, unless it needed no edge.
    pub(super) fn search(
        &mut self,
        quarry: &Quarry,
        known: Entry,
        limits: Numbers,
    ) -> Result<(Numbers, Option<Move>), Stopped> {
        let salt = ((self.method as u64) << 8 | u64::from(quarry.moves)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (key, before) = (quarry.table_key() ^ salt, self.budget.nodes());
        let node = match self.graph.node(key) {
            Some(node) => node,
            None if self.graph.is_full() => return Err(Stopped),
            None => {
                let first = self.graph.edges.len();
                let opened = if quarry.attacks {
                    self.open_attacks(quarry, known).map(|()| 0)
                } else {
                    self.open_defences(quarry)
                };
                let settled = opened.inspect_err(|Stopped| self.graph.edges.truncate(first))?;
                self.graph.add_node(key, first, settled)
            }
        };
        let outcome = loop {
            let edges = &self.graph.edges[node.edges()];
            let choice = if quarry.attacks {
                numbers::choose_attack(edges, limits)
            } else {
                numbers::choose_defence(edges, node.settled, limits)
            };
            let chosen = edges.get(choice.edge).map(|edge| edge.m);
            let Some(m) = chosen.filter(|_| choice.numbers.is_open_within(limits)) else {
                break Ok((choice.numbers, chosen));
            };
            let limits = choice.limits.above(edges[choice.edge].numbers);
            match self.visit(&quarry.after(m), limits) {
                Ok(numbers) => self.graph.edges[node.edges().start + choice.edge].numbers = numbers,
                Err(stopped) => break Err(stopped),
            }
        };
        let work = self.budget.nodes() - before;
        self.graph.add_work(key, work);
        let (numbers, chosen) = outcome?;
        if let Some(proved) = numbers.mate_length() {
            self.searcher.table().store(
                quarry.table_key(),
                Entry { proved, ..Entry::UNKNOWN },
                work.max(PROOF_WORK),
            );
            if let (true, Some(m)) = (quarry.attacks, chosen) {
                self.searcher.note_mate(quarry.moves, m);
            }
        } else if numbers.is_escape() && self.attacks() == Attacks::All {
            self.searcher.table().store(
                quarry.table_key(),
                Entry { disproved: quarry.moves, ..Entry::UNKNOWN },
                work,
            );
        }
        Ok((numbers, chosen))
    }
}
