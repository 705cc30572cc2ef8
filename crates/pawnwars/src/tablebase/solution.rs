//! What perfect play makes of each move of a position.

use super::Outcome;
use crate::search::PerMove;
use crate::{Move, Position};

#[derive(Clone, Debug, PartialEq)]
pub struct Solution(PerMove<(Move, Outcome)>);

impl Solution {
    /// The position has moves.
    pub(super) fn new(position: &Position, outcome_of: impl Fn(Move) -> Outcome) -> Self {
        Self(position.moves().into_iter().map(|played| (played, outcome_of(played))).collect())
    }

    /// In the order of [`Position::moves`], each with its outcome for the mover.
    pub fn moves(&self) -> &[(Move, Outcome)] {
        &self.0
    }

    /// For the mover.
    pub fn outcome(&self) -> Outcome {
        self.best().1
    }

    /// The fastest win, a draw, or the longest defence. It is the first, of several.
    pub fn best_move(&self) -> Move {
        self.best().0
    }

    /// The moves that throw away a win or a draw.
    pub(crate) fn blunders(&self) -> impl Iterator<Item = Move> {
        let value = self.outcome().value();
        self.0.iter().filter(move |(_, outcome)| outcome.value() < value).map(|&(played, _)| played)
    }

    /// A training target, to any scale. The moves that keep the value share it, and a move's weight is halved for each
    /// move by which it misses the best distance, since a player that only keeps a win need never finish it.
    pub fn policy(&self) -> PerMove<f32> {
        let best = self.outcome();
        let weight = |&(_, outcome): &(Move, Outcome)| {
            let moves_off = outcome.plies().zip(best.plies()).map_or(0, |(own, best)| own.abs_diff(best) / 2);
            f32::from(outcome.value() == best.value()) / (1 << moves_off.min(30)) as f32
        };
        self.0.iter().map(weight).collect()
    }

    fn best(&self) -> (Move, Outcome) {
        *self.0.iter().rev().max_by_key(|(_, outcome)| outcome).expect("a position that is solved has moves")
    }
}
