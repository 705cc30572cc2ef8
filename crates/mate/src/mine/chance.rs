//! Works out a chance: its distance, keys and main line, whether it was missed, and whether it is a puzzle.

use plymill_chess::{Mover, after, moves_in_text_order};
use shakmaty::{Chess, Move, Position};

use super::Mining;
use crate::board::Board;
use crate::search::Depth;
use crate::{Budget, Control, Searcher, Stopped};

/// For the checks of a chance within the distance that is searched in full.
const EXACT_NODES: u64 = 50_000_000;
/// For the proof and the checks of a hunted chance, of which there are many that no budget would settle.
const HUNTED_NODES: u64 = 2_000_000;
/// A puzzle's checks go two moves deeper than the proof that its mate is the shortest, and one deeper than the
/// search for its keys. Each move costs at least so many times more, so dearer proofs are given up.
const GROWTH: u64 = 8;

/// A position where the side to move forces mate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chance {
    pub mate_in: u8,
    /// The greatest distance disproved.
    pub no_mate_within: u8,
    /// In UCI text order.
    pub keys: Vec<Move>,
    /// No mate is shorter, and no other move is a key.
    pub is_proved: bool,
    pub line: Vec<Move>,
    /// The move played is no key, and does not mate one move later either.
    pub missed: bool,
    pub nodes: u64,
}

impl Searcher {
    /// There is a mate within `lead`. `None` if a puzzle is wanted and this is not shown to be one, or if
    /// a hunted mate takes too long to work out.
    pub(super) fn examine(
        &mut self,
        position: &Chess,
        played: Move,
        lead: Depth,
        mining: Mining,
        control: &Control,
    ) -> Result<Option<Chance>, Stopped> {
        let budget = &mut Budget::new(control, None, None);
        let is_hunted = lead.moves > mining.mate;
        let chance = match (mining.all, is_hunted) {
            (true, false) => Some(self.proved_chance(position, played, lead.moves, budget)?),
            (true, true) => {
                let proof = |budget: &mut Budget| self.proved_chance(position, played, lead.moves, budget);
                match budget.portion(HUNTED_NODES, proof)? {
                    Some(chance) => Some(chance),
                    None => self.hunted_chance(position, played, lead, mining.mate, budget)?,
                }
            }
            (false, _) => {
                let nodes = if is_hunted { HUNTED_NODES } else { EXACT_NODES };
                budget
                    .portion(nodes, |budget| self.puzzle(position, played, lead.moves, nodes, budget))?
                    .flatten()
            }
        };
        budget.report();
        Ok(chance.map(|chance| Chance { nodes: budget.nodes(), ..chance }))
    }

    fn proved_chance(
        &mut self,
        position: &Chess,
        played: Move,
        within: u8,
        budget: &mut Budget,
    ) -> Result<Chance, Stopped> {
        let mate_in = self.distance(position, within.into(), budget)?;
        let keys = self.keys(position, mate_in, usize::MAX, budget)?;
        let line = self.best_play(position.clone(), Mover::Attacks, mate_in.into(), budget)?;
        let missed =
            !keys.contains(&played) && !self.gets_mated(&after(position, played), mate_in, budget)?;
        Ok(Chance { mate_in, no_mate_within: mate_in - 1, keys, is_proved: true, line, missed, nodes: 0 })
    }

    /// What the hunt alone shows. A move that was played counts as missed unless the budget shows its mate.
    fn hunted_chance(
        &mut self,
        position: &Chess,
        played: Move,
        lead: Depth,
        no_mate_within: u8,
        budget: &mut Budget,
    ) -> Result<Option<Chance>, Stopped> {
        let Some(mate_in) = budget.portion(HUNTED_NODES, |budget| self.distance(position, lead, budget))?
        else {
            return Ok(None);
        };
        let line = self.best_play(position.clone(), Mover::Attacks, lead.within(mate_in), budget)?;
        let keys: Vec<Move> = line.first().copied().into_iter().collect();
        let next = after(position, played);
        let mut missed = !keys.contains(&played);
        for depth in [Depth { moves: mate_in, quiet: Some(0) }, mate_in.into()] {
            missed = missed
                && budget.portion(HUNTED_NODES, |budget| self.gets_mated(&next, depth, budget))?
                    != Some(true);
        }
        Ok(Some(Chance { mate_in, no_mate_within, keys, is_proved: false, line, missed, nodes: 0 }))
    }

    /// The chance, if no attack off its main line mates as fast or one move slower. The cheap faults come first.
    fn puzzle(
        &mut self,
        position: &Chess,
        played: Move,
        within: u8,
        nodes: u64,
        budget: &mut Budget,
    ) -> Result<Option<Chance>, Stopped> {
        let distance = |budget: &mut Budget| self.distance(position, within.into(), budget);
        let Some(mate_in) = budget.portion(nodes / GROWTH.pow(2), distance)? else { return Ok(None) };
        // Any mate will do on the last move, in a mate in 1 too.
        let most = if mate_in == 1 { usize::MAX } else { 2 };
        let keys = budget.portion(nodes / GROWTH, |budget| self.keys(position, mate_in, most, budget))?;
        let Some(keys) = keys.filter(|keys| keys.len() < most) else { return Ok(None) };
        let line = self.best_play(position.clone(), Mover::Attacks, mate_in.into(), budget)?;
        for made in (1..mate_in - 1).rev() {
            let ply = 2 * usize::from(made);
            let position = line[..ply].iter().fold(position.clone(), |position, &m| after(&position, m));
            if self.has_rival(&position, &line[ply..=ply], mate_in + 1 - made, budget)? {
                return Ok(None);
            }
        }
        if self.has_rival(position, &keys, mate_in + 1, budget)? {
            return Ok(None);
        }
        let missed = !keys.contains(&played);
        Ok(Some(Chance {
            mate_in,
            no_mate_within: mate_in - 1,
            keys,
            is_proved: true,
            line,
            missed,
            nodes: 0,
        }))
    }

    /// Of the shortest mate. There is one within `depth`.
    fn distance(&mut self, position: &Chess, depth: Depth, budget: &mut Budget) -> Result<u8, Stopped> {
        let shorter = self.shortest_attack(&Board::new(position), depth.within(depth.moves - 1), budget)?;
        Ok(shorter.map_or(depth.moves, |(_, moves)| moves))
    }

    /// The first moves that mate within so many, until there are `most`.
    fn keys(
        &mut self,
        position: &Chess,
        within: u8,
        most: usize,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Stopped> {
        let mut keys = Vec::new();
        for attack in moves_in_text_order(position) {
            if keys.len() < most && self.gets_mated(&after(position, attack), within - 1, budget)? {
                keys.push(attack);
            }
        }
        Ok(keys)
    }

    /// Whether a move other than `keys` mates within so many. Checks are the likeliest, and the cheapest to try.
    fn has_rival(
        &mut self,
        position: &Chess,
        keys: &[Move],
        within: u8,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let others = position.legal_moves().into_iter().filter(|attack| !keys.contains(attack));
        let (checks, quiet): (Vec<Chess>, _) =
            others.map(|attack| after(position, attack)).partition(Chess::is_check);
        for next in checks.iter().chain(&quiet) {
            if self.gets_mated(next, within - 1, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
