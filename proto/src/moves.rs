//! What a move job may ask, and what its answer must be.

use plymill_pawnwars::{Line, Move, Position, Proven, Thought};

use crate::v1::{MoveAnswer, MoveSpec};
use crate::{Malformed, malformed};

const MOST_SIMULATIONS: u64 = 1_000_000;
const MOST_MILLISECONDS: u64 = 60_000;

impl MoveSpec {
    /// The game so far, which may be over. `visit` is given each position that a move was played in, and that move.
    pub fn replay(&self, mut visit: impl FnMut(&Position, Move)) -> Result<Line, Malformed> {
        let start = Some(&*self.fen).filter(|fen| !fen.is_empty()).map(Position::parse_opening);
        let mut line = Line::new(start.transpose().map_err(malformed)?.unwrap_or_default());
        for (ply, text) in (1..).zip(&self.moves) {
            let played = line.position().parse_move(text).filter(|_| line.ending().is_none());
            let played = played.ok_or_else(|| malformed(format!("ply {ply}, {text:.12}, is not legal")))?;
            visit(line.position(), played);
            line.play(played);
        }
        Ok(line)
    }

    /// Fails if the settings are impossible.
    pub fn checked_line(&self) -> Result<Line, Malformed> {
        let line = self.replay(|_, _| {})?;
        if line.ending().is_some() {
            return Err(malformed("the game is over"));
        }
        if !(1..=MOST_SIMULATIONS).contains(&self.simulations)
            || !(1..=MOST_MILLISECONDS).contains(&self.milliseconds)
        {
            return Err(malformed(format!(
                "a move takes 1 to {MOST_SIMULATIONS} simulations, and 1 to {MOST_MILLISECONDS} ms"
            )));
        }
        Ok(line)
    }
}

impl MoveAnswer {
    pub fn new(position: &Position, thought: &Thought) -> Self {
        Self {
            uci: thought.best.to_string(),
            value: thought.value,
            policy: position
                .moves()
                .iter()
                .map(ToString::to_string)
                .zip(thought.policy.iter().copied())
                .collect(),
            simulations: thought.simulations,
            proven_plies: thought.proven.map(|proven| match proven {
                Proven::Win { plies } => i32::from(plies),
                Proven::Loss { plies } => -i32::from(plies),
            }),
        }
    }

    /// Whether a search of this position could have given it.
    pub fn fits(&self, position: &Position) -> bool {
        let moves = position.moves();
        let has_weight = |legal: &Move| {
            self.policy.get(&legal.to_string()).is_some_and(|weight| (0.0..=1.0).contains(weight))
        };
        moves.len() == self.policy.len()
            && moves.iter().all(has_weight)
            && self.policy.contains_key(&self.uci)
            && (-1.0..=1.0).contains(&self.value)
    }
}
