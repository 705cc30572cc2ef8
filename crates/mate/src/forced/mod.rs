//! Decides forced play of every genre: directmates, stalemates, selfmates and reflexmates.

use plymill_chess::{Aim, Forced, ForcedPlay, Mover, Turn, after, moves_in_text_order};
use shakmaty::{Chess, Move};

use crate::board::Board;
use crate::{Budget, Searcher, Stopped};

impl Searcher {
    /// Whether the attacker wins from here. `play.moves` has no bearing: `turn` says what is left.
    pub fn attacker_wins(
        &mut self,
        position: &Chess,
        play: ForcedPlay,
        turn: Turn,
        budget: &mut Budget,
    ) -> Result<bool, Stopped> {
        if (play.genre, play.aim) == (Forced::Direct, Aim::Mate) {
            return match turn {
                Turn::Attack(left) => Ok(self.mating_move(position, left, budget)?.is_some()),
                Turn::Defence(left) => self.gets_mated(position, left, budget),
            };
        }
        budget.spend()?;
        if let Some(outcome) = play.outcome(position, turn) {
            return Ok(outcome);
        }
        let attacks = matches!(turn, Turn::Attack(_));
        for m in moves_in_text_order(position) {
            if self.attacker_wins(&after(position, m), play, turn.next(), budget)? == attacks {
                return Ok(attacks);
            }
        }
        Ok(!attacks)
    }

    /// Every legal move, the likeliest to decide for the side to move first. The order may differ from call to call.
    pub fn moves_by_promise(&self, position: &Chess, _play: ForcedPlay, turn: Turn) -> Vec<Move> {
        let board = Board::new(position);
        let (mover, left) = match turn {
            Turn::Attack(left) => (Mover::Attacks, left),
            Turn::Defence(left) => (Mover::GetsMated, left),
        };
        self.moves_by_rank(&board, mover, left.into()).into_iter().map(|m| board.export(m)).collect()
    }
}
