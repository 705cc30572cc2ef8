//! The hunt for very long mates in small worlds: a graph with no depth in its keys, which is solved backwards.
//!
//! An attack is charged for the freedom that it leaves the defender, and the graph grows where the sum of those charges
//! from the root is least. So a long manoeuvre against a bound defender is cheap, and the choice of attacks widens by itself.

mod arena;
mod distances;
mod frontier;
mod graph;
mod growth;
mod tolls;

use rustc_hash::FxHashSet;

use self::distances::Distances;
use self::frontier::Frontier;
use self::graph::{Mark, Node, map_bytes};
use self::growth::Growth;
use self::tolls::TOLLS;
use super::{Subproblem, Verdict};
use crate::{Budget, Searcher, Stopped};

/// A world that outgrows this gives way to one with other tolls. It doubles when all have had their turn.
const FIRST_BYTES: usize = 24 << 20;
/// Solving a graph takes up to a third as much memory again.
const GRAPH_SHARE: f64 = 0.75;
/// Then the other hunts get the time.
const MOST_WORLDS: usize = 24;
const FIRST_ROUND: u64 = 2000;

/// What a hunt keeps between its slices.
#[derive(Default)]
pub(super) struct Worlds {
    current: Option<World>,
    /// Those that have been given up.
    earlier: usize,
}

struct World {
    growth: Growth,
    root: Node,
    /// The work so far, and the work at which the next round begins.
    work: u64,
    next_round: u64,
    /// The distance that this round looks for.
    within: u8,
}

enum Outcome {
    Proved(Verdict),
    Full,
    Exhausted,
}

impl Worlds {
    pub(super) fn bytes(&self) -> usize {
        self.current.as_ref().map_or(0, |world| world.growth.bytes())
    }

    /// `None` if it has given up.
    pub(super) fn hunt(
        &mut self,
        subproblem: &Subproblem,
        bytes: usize,
        searcher: &mut Searcher,
        budget: &mut Budget,
    ) -> Result<Option<Verdict>, Stopped> {
        let room = (bytes as f64 * GRAPH_SHARE) as usize;
        let mut familiar = FxHashSet::default();
        loop {
            if self.current.is_none() && self.earlier < MOST_WORLDS {
                self.current = World::new(subproblem, self.earlier, std::mem::take(&mut familiar));
            }
            let Some(world) = &mut self.current else { return Ok(None) };
            let turn = FIRST_BYTES.saturating_mul(1 << (self.earlier / TOLLS.len()));
            match world.grow(subproblem.moves, turn.min(room), room, searcher, budget)? {
                Outcome::Proved(verdict) => return Ok(Some(verdict)),
                Outcome::Exhausted => {
                    *self = Self { current: None, earlier: MOST_WORLDS };
                    return Ok(None);
                }
                Outcome::Full => {}
            }
            // The next world finds these mates in the table, and needs no nodes below them.
            let Growth { graph, familiar: learnt, .. } = &mut world.growth;
            let distances = Distances::new(graph);
            distances.store(graph, &distances.won(graph), searcher);
            if map_bytes(learnt.capacity()) < room / 4 {
                familiar = std::mem::take(learnt);
            }
            (self.current, self.earlier) = (None, self.earlier + 1);
        }
    }
}

impl World {
    fn new(subproblem: &Subproblem, earlier: usize, familiar: FxHashSet<u64>) -> Option<Self> {
        let (growth, root) =
            Growth::new(subproblem.board, subproblem.mover, &TOLLS[earlier % TOLLS.len()], familiar)?;
        Some(Self { growth, root, work: 0, next_round: 0, within: subproblem.moves })
    }

    /// It is full at `turn` bytes, or at `room` once it has a mate to shorten.
    fn grow(
        &mut self,
        within: u8,
        turn: usize,
        room: usize,
        searcher: &mut Searcher,
        budget: &mut Budget,
    ) -> Result<Outcome, Stopped> {
        loop {
            let is_won = self.growth.graph.mark(self.root).is_won;
            if self.work >= self.next_round || is_won != self.growth.is_shortening || within != self.within {
                self.within = within;
                if let Some(verdict) = self.begin_round(searcher) {
                    return Ok(Outcome::Proved(verdict));
                }
            }
            let Some(node) = self.growth.frontier.pop() else {
                return Ok(self.verdict(searcher).map_or(Outcome::Exhausted, Outcome::Proved));
            };
            let visited = self.growth.visit(node, searcher, budget);
            visited.inspect_err(|Stopped| self.growth.frontier.push(node, 0))?;
            // Work is paid for afterwards, so that the smallest budget gets further too.
            let work = std::mem::take(&mut self.growth.unpaid);
            self.work += work;
            budget.spend_many(work)?;
            if self.growth.bytes() > if is_won { room } else { turn } {
                return Ok(self.verdict(searcher).map_or(Outcome::Full, Outcome::Proved));
            }
        }
    }

    /// Works out the costs anew, so that nothing grows below a node that has been won meanwhile.
    fn begin_round(&mut self, searcher: &Searcher) -> Option<Verdict> {
        let distances = self.solve();
        if let Some(verdict) = distances.as_ref().and_then(|distances| self.verdict_of(distances, searcher)) {
            return Some(verdict);
        }
        let growth = &mut self.growth;
        let marks = growth.graph.ors.iter_mut().map(|or| &mut or.mark);
        for mark in marks.chain(growth.graph.ands.iter_mut().map(|and| &mut and.mark)) {
            *mark = Mark { is_won: mark.is_won, ..Mark::default() };
        }
        (growth.frontier, growth.is_shortening) = (Frontier::default(), distances.is_some());
        // Any line of the proof that is too long may be the one to leave, so all of them count as roots.
        let too_slow = distances.map(|distances| distances.too_slow(&growth.graph, self.root, self.within));
        too_slow.into_iter().flatten().chain([self.root]).for_each(|node| growth.reach(node, 0, 0));
        self.next_round = FIRST_ROUND + self.work * 7 / 4;
        None
    }

    /// `None` while the root is not won.
    fn solve(&mut self) -> Option<Distances> {
        self.growth.graph.mark(self.root).is_won.then(|| Distances::new(&self.growth.graph))
    }

    fn verdict(&mut self, searcher: &Searcher) -> Option<Verdict> {
        let distances = self.solve()?;
        self.verdict_of(&distances, searcher)
    }

    fn verdict_of(&self, distances: &Distances, searcher: &Searcher) -> Option<Verdict> {
        let graph = &self.growth.graph;
        let moves = distances.of(self.root).filter(|&moves| moves <= self.within)?;
        distances.store(graph, &distances.too_slow(graph, self.root, 0), searcher);
        let key = if let Node::Or(or) = self.root { distances.key(graph, or) } else { None };
        Some(Verdict::Proved { moves, key })
    }
}
