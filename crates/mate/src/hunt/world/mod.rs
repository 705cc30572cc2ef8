//! The hunt for very long mates in small worlds: a graph with no depth in its keys, which is solved backwards.
//!
//! An attack is charged for the freedom that it leaves the defender, and the graph grows where the sum of those charges
//! from the root is least. So a long manoeuvre against a bound defender is cheap, and the choice of attacks widens by itself.

mod arena;
mod distances;
mod frontier;
mod graph;
mod growth;
#[cfg(test)]
mod tests;
mod tolls;

use rustc_hash::FxHashSet;

use self::distances::Distances;
use self::frontier::Frontier;
use self::graph::{Mark, Node, Standing, Way, map_bytes};
use self::growth::Growth;
use self::tolls::TOLLS;
use super::{Subproblem, Verdict};
use crate::{Budget, Searcher, Stopped};

/// A world that outgrows this gives way to one with other tolls. Each may be twice as large as the last.
const FIRST_BYTES: usize = 32 << 20;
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
    work: u64,
    round: Round,
}

#[derive(Default)]
struct Round {
    number: usize,
    /// The work at which it ends.
    end: u64,
    /// The distance that it looks for.
    within: u8,
    began_won: bool,
    /// The size of the graph at its start.
    began_bytes: usize,
}

enum Outcome {
    Proved(Verdict),
    Full(Distances),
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
            let turn = FIRST_BYTES.saturating_mul(1 << self.earlier);
            let distances = match world.grow(subproblem.moves, turn.min(room), room, searcher, budget)? {
                Outcome::Proved(verdict) => return Ok(Some(verdict)),
                Outcome::Exhausted => {
                    *self = Self { current: None, earlier: MOST_WORLDS };
                    return Ok(None);
                }
                Outcome::Full(distances) => distances,
            };
            // The next world finds these mates in the table, and needs no nodes below them.
            let Growth { graph, familiar: learnt, .. } = &mut world.growth;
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
        Some(Self { growth, root, work: 0, round: Round::default() })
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
            let is_won = self.growth.graph.mark(self.root).is_won();
            let is_full = self.growth.bytes() > if is_won { room } else { turn };
            let Round { end, began_won, began_bytes, .. } = self.round;
            let goes_on = self.work < end && is_won == began_won && within == self.round.within && !is_full;
            if let Some(node) = goes_on.then(|| self.growth.frontier.pop()).flatten() {
                let visited = self.growth.visit(node, searcher, budget);
                visited.inspect_err(|Stopped| self.growth.frontier.push(node, 0))?;
            } else {
                let distances = Distances::new(&self.growth.graph);
                if let Some(verdict) = self.verdict(&distances, within, searcher) {
                    return Ok(Outcome::Proved(verdict));
                } else if is_full {
                    return Ok(Outcome::Full(distances));
                } else if goes_on && self.has_roots_on_proof() && self.growth.graph.bytes() == began_bytes {
                    return Ok(Outcome::Exhausted);
                }
                self.begin_round(&distances, within);
            }
            // Work is paid for afterwards, so that the smallest budget gets further too.
            let work = std::mem::take(&mut self.growth.unpaid);
            self.work += work;
            budget.spend_many(work)?;
        }
    }

    /// Works out the costs anew, so that nothing grows below a node that has been won meanwhile.
    fn begin_round(&mut self, distances: &Distances, within: u8) {
        let graph = &mut self.growth.graph;
        for node in graph.nodes() {
            let mark = graph.mark(node);
            let moves = distances.of(node).unwrap_or(u8::MAX);
            let standing = if mark.is_won() { Standing::Won { moves } } else { Standing::Open };
            *mark = Mark { standing, ..Mark::default() };
        }
        self.round = Round {
            number: self.round.number + 1,
            end: FIRST_ROUND + self.work * 7 / 4,
            within,
            began_won: graph.mark(self.root).is_won(),
            began_bytes: graph.bytes(),
        };
        self.growth.unpaid += (graph.ors.len() + graph.ands.len()) as u64;
        self.growth.frontier = Frontier::default();
        let too_slow =
            self.has_roots_on_proof().then(|| distances.too_slow(&self.growth.graph, self.root, within));
        for (node, left) in too_slow.into_iter().flatten().chain([(self.root, within)]) {
            self.growth.reach(node, Way { cost: 0, left }, 0);
        }
    }

    /// A mate that is too slow may be mended anywhere on its long lines, or a quicker one may lie far from them.
    /// So the nodes of those lines count as roots in every other round.
    fn has_roots_on_proof(&self) -> bool {
        self.round.number.is_multiple_of(2)
    }

    fn verdict(&self, distances: &Distances, within: u8, searcher: &Searcher) -> Option<Verdict> {
        let graph = &self.growth.graph;
        let moves = distances.of(self.root).filter(|&moves| moves <= within)?;
        let proof = Vec::from_iter(distances.too_slow(graph, self.root, 0).into_iter().map(|(node, _)| node));
        distances.store(graph, &proof, searcher);
        let key = if let Node::Or(or) = self.root { distances.key(graph, or) } else { None };
        Some(Verdict::Proved { moves, key })
    }
}
