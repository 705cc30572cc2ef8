//! Finds the main line of a mate that is already proved.

use plymill_tree::moves_in_text_order;
use shakmaty::{Chess, Move};

use super::knowledge::Knowledge;
use super::problem::{Mover, Problem, after};
use crate::search::Reach;
use crate::{Budget, Searcher, Stopped};

impl Searcher {
    /// The line is empty if `known` holds no mate.
    pub(super) fn main_line(
        &mut self,
        problem: &Problem,
        known: &Knowledge,
        budget: &mut Budget,
    ) -> Result<Vec<Move>, Stopped> {
        let Some((first, distance)) = known.best(problem) else { return Ok(Vec::new()) };
        let mut reach = Reach { moves: distance, quiet: problem.quiet_moves() };
        let best_play = known.is_shortest(problem);
        let mut position = problem.position().clone();
        let mut attacker_moves = problem.mover() == Mover::Attacks;
        let mut line = Vec::new();
        let mut next = Some(problem.root_moves()[first]);
        while let Some(played) = next {
            line.push(played);
            position = after(&position, played);
            reach = if attacker_moves { reach.after_attack() } else { reach };
            attacker_moves = !attacker_moves;
            next = match (attacker_moves, best_play) {
                _ if reach.moves == 0 => None,
                (true, true) => self.first_fastest_attack(&position, reach, budget)?,
                (false, true) => self.first_longest_defence(&position, reach, budget)?,
                // Best play needs disproofs, which may cost far more than the proof did.
                (true, false) => match self.mating_move(&position, 1, budget)? {
                    None => self.mating_move(&position, reach, budget)?,
                    mate => mate,
                },
                (false, false) => moves_in_text_order(&position).first().copied(),
            };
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
