//! Finds the main line of a mate that is already proved.

use plymill_tree::{after, moves_in_text_order};
use shakmaty::{Chess, Move};

use super::knowledge::{Bounds, Knowledge};
use super::problem::{Mover, Problem};
use crate::search::Reach;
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
            let (played, attacks) = (problem.root_moves()[first], problem.mover() == Mover::Attacks);
            let (position, reach) = (after(problem.position(), played), problem.reach_after_root(distance));
            let is_shortest = known.is_shortest(problem);
            let rest = if is_shortest {
                self.best_play(position, !attacks, reach, budget)?
            } else {
                // Best play needs disproofs, which may cost far more than the proof did.
                self.longest_proved_line(&position, !attacks, reach, budget)?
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

    fn best_play(
        &mut self,
        mut position: Chess,
        mut attacks: bool,
        mut reach: Reach,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Stopped> {
        let mut line = Vec::new();
        while reach.moves > 0 {
            let next = if attacks {
                self.first_fastest_attack(&position, reach, budget)?
            } else {
                self.first_longest_defence(&position, reach, budget)?
            };
            let Some(played) = next else { break };
            line.push(played);
            position = after(&position, played);
            reach = if attacks { reach.after_attack() } else { reach };
            attacks = !attacks;
        }
        Ok(line)
    }

    /// The mate must take all of `reach`.
    pub(super) fn first_fastest_attack(
        &mut self,
        position: &Chess,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        for attack in reach.attacks(position) {
            if self.gets_mated(&after(position, attack), reach.after_attack(), budget)? {
                return Ok(Some(attack));
            }
        }
        Ok(None)
    }

    fn first_longest_defence(
        &mut self,
        position: &Chess,
        reach: Reach,
        budget: &mut Budget,
    ) -> Result<Option<Move>, Stopped> {
        for defence in moves_in_text_order(position) {
            if self.mating_move(&after(position, defence), reach.within(reach.moves - 1), budget)?.is_none() {
                return Ok(Some(defence));
            }
        }
        Ok(None)
    }
}
