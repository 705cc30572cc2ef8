//! Decides forced play of every genre: directmates, stalemates, selfmates and reflexmates.
//!
//! Directmates go to the prover. The others share one AND/OR search, in which `left` counts the attacker's moves.

mod last_moves;
mod ordering;
mod rules;
mod search;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use plymill_chess::{ForcedPlay, Mover, Turn};
use shakmaty::{Chess, Move};

use crate::board::Board;
use crate::{Budget, Searcher, Stopped};
pub(crate) use ordering::Experience;
use rules::Rules;

impl Searcher {
    /// Whether the attacker wins from here. `play.moves` has no bearing: `turn` says what is left.
    pub fn attacker_wins(
        &mut self,
        position: &Chess,
        play: ForcedPlay,
        turn: Turn,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        let wins = match (Rules::of(play), turn) {
            (None, Turn::Attack(left)) => self.mating_move(position, left, budget).map(|key| key.is_some()),
            (None, Turn::Defence(left)) => self.gets_mated(position, left, budget),
            (Some(rules), Turn::Attack(left)) => {
                self.wins_attacking(&Board::new(position), rules, left, budget)
            }
            (Some(rules), Turn::Defence(left)) => {
                self.wins_waiting(&Board::new(position), rules, left, budget)
            }
        };
        budget.report();
        wins
    }

    /// Every legal move, the likeliest to decide for the side to move first. The order may differ from call to call.
    pub fn moves_by_promise(&self, position: &Chess, play: ForcedPlay, turn: Turn) -> Vec<Move> {
        let board = Board::new(position);
        let (mover, left) = match turn {
            Turn::Attack(left) => (Mover::Attacks, left),
            Turn::Defence(left) => (Mover::GetsMated, left),
        };
        let moves = match Rules::of(play) {
            None => self.moves_by_rank(&board, mover, left.into()),
            Some(rules) => {
                let mut ranked = Vec::new();
                let hint = self.recall(rules, &board, mover).hint;
                match mover {
                    Mover::Attacks => self.experience.moves.rank_attacks(&board, left, hint, &mut ranked),
                    Mover::GetsMated => self.experience.rank_defences(&board, rules, left, hint, &mut ranked),
                }
                ranked.sort_by_key(|ranked| Reverse(ranked.score));
                ranked.iter().map(|ranked| ranked.m).collect()
            }
        };
        moves.into_iter().map(|m| board.export(m)).collect()
    }
}
