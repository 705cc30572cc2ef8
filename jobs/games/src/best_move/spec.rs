//! What a move job may ask, and what its answer must be.

use plymill_pawnwars::{FenError, Line, Move, Position, Proven, Thought};
use plymill_proto::v1::{MoveAnswer, MoveSpec};

const MOST_SIMULATIONS: u64 = 1_000_000;
const MOST_MILLISECONDS: u64 = 60_000;

#[derive(Debug, thiserror::Error)]
pub enum ImpossibleMove {
    #[error(transparent)]
    Start(#[from] FenError),
    #[error("ply {ply}, {text:.12}, is not legal")]
    Illegal { ply: usize, text: String },
    #[error("the game is over")]
    GameOver,
    #[error("a move takes 1 to {MOST_SIMULATIONS} simulations, and 1 to {MOST_MILLISECONDS} ms")]
    Limit,
}

/// The game so far, which may be over. `visit` is given each position that a move was played in, and that move.
pub fn replay(spec: &MoveSpec, mut visit: impl FnMut(&Position, Move)) -> Result<Line, ImpossibleMove> {
    let start = Some(&*spec.fen).filter(|fen| !fen.is_empty()).map(Position::parse_opening);
    let mut line = Line::new(start.transpose()?.unwrap_or_default());
    for (ply, text) in (1..).zip(&spec.moves) {
        let played = line.position().parse_move(text).filter(|_| line.ending().is_none());
        let played = played.ok_or_else(|| ImpossibleMove::Illegal { ply, text: text.clone() })?;
        visit(line.position(), played);
        line.play(played);
    }
    Ok(line)
}

pub fn checked_line(spec: &MoveSpec) -> Result<Line, ImpossibleMove> {
    let line = replay(spec, |_, _| {})?;
    if line.ending().is_some() {
        return Err(ImpossibleMove::GameOver);
    }
    if !(1..=MOST_SIMULATIONS).contains(&spec.simulations)
        || !(1..=MOST_MILLISECONDS).contains(&spec.milliseconds)
    {
        return Err(ImpossibleMove::Limit);
    }
    Ok(line)
}

pub(super) fn encode_answer(position: &Position, thought: &Thought) -> MoveAnswer {
    MoveAnswer {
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
pub(super) fn fits(answer: &MoveAnswer, position: &Position) -> bool {
    let moves = position.moves();
    let has_weight = |legal: &Move| {
        answer.policy.get(&legal.to_string()).is_some_and(|weight| (0.0..=1.0).contains(weight))
    };
    moves.len() == answer.policy.len()
        && moves.iter().all(has_weight)
        && answer.policy.contains_key(&answer.uci)
        && (-1.0..=1.0).contains(&answer.value)
}
