//! Finds the main line of a mate that is already proved.

use plymill_chess::{Mover, after, moves_in_text_order};
use shakmaty::{Chess, Move};

use super::knowledge::{Bounds, Knowledge};
use super::problem::Problem;
use crate::search::Depth;
use crate::{Budget, Searcher, Stopped};

impl Searcher {
    /// Gives a mate its line, if it has none. One that is not the shortest may turn out shorter than was known.
    pub(super) fn find_line(
        &mut self,
        problem: &Problem,
        known: &mut Knowledge,
        budget: &mut Budget,
    ) -> Result<(), Stopped> {
        while let Some((first, distance)) = known.best(problem).filter(|_| known.line.is_empty()) {
            let played = problem.root_moves()[first];
            let mover = problem.mover().other();
            let position = after(problem.position(), played);
            let depth = problem.depth_after_root(distance);
            let is_shortest = known.is_shortest(problem);
            let rest = if is_shortest {
                self.best_play(position, mover, depth, budget)?
            } else {
                // Best play needs disproofs, which may cost far more than the proof did.
                self.longest_proved_line(&position, mover, depth, budget)?
            };
            let moves = (rest.len() / 2 + 1) as u8;
            // Only another worker's false answer can make the search disagree with what is known.
            if moves <= known.moves[first].disproved || (is_shortest && moves != distance) {
                break;
            }
            known.learn(problem, first, Bounds { disproved: 0, proved: Some(moves) });
            if (known.best(problem), known.is_shortest(problem)) == (Some((first, moves)), is_shortest) {
                known.line = [vec![played], rest].concat();
            }
        }
        Ok(())
    }

    /// The main line of a mate that takes all of `depth`.
    pub(crate) fn best_play(
        &mut self,
        mut position: Chess,
        mut mover: Mover,
        mut depth: Depth,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Stopped> {
        let mut line = Vec::new();
        while depth.moves > 0 {
            let next = match mover {
                Mover::Attacks => self.first_fastest_attack(&position, depth, budget)?,
                Mover::GetsMated => self.first_longest_defence(&position, depth, budget)?,
            };
            let Some(played) = next else { break };
            line.push(played);
            position = after(&position, played);
            depth = if mover == Mover::Attacks { depth.after_attack() } else { depth };
            mover = mover.other();
        }
        Ok(line)
    }

    /// The mate must take all of `depth`.
    fn first_fastest_attack(
        &mut self,
        position: &Chess,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        for attack in depth.attacks(position) {
            if self.gets_mated(&after(position, attack), depth.after_attack(), budget)? {
                return Ok(Some(attack));
            }
        }
        Ok(None)
    }

    fn first_longest_defence(
        &mut self,
        position: &Chess,
        depth: Depth,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        for defence in moves_in_text_order(position) {
            if self.mating_move(&after(position, defence), depth.within(depth.moves - 1), budget)?.is_none() {
                return Ok(Some(defence));
            }
        }
        Ok(None)
    }
}
