//! What is to be proved about one position.

use shakmaty::{CastlingMode, Chess, Move, Position};

use crate::MAX_DISTANCE;

/// How much to prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The shortest distance, and every first move that mates within the problem's distance.
    Keys,
    /// The shortest distance, and one key.
    Shortest,
    /// One mate.
    Any,
}

/// The part that the side to move plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    Attacks,
    GetsMated,
}

/// A position, and the mate to look for in it.
#[derive(Clone, Debug)]
pub struct Problem {
    position: Chess,
    mover: Mover,
    within: Option<u8>,
    goal: Goal,
    root_moves: Vec<Move>,
}

impl Problem {
    /// Without `within`, the search deepens until it finds the shortest mate.
    pub fn new(position: Chess, mover: Mover, within: Option<u8>, goal: Goal) -> Self {
        let root_moves = moves_in_text_order(&position);
        let within = within.map(|moves| moves.clamp(1, MAX_DISTANCE));
        Self { position, mover, within, goal, root_moves }
    }

    pub fn position(&self) -> &Chess {
        &self.position
    }

    pub fn mover(&self) -> Mover {
        self.mover
    }

    pub fn within(&self) -> Option<u8> {
        self.within
    }

    pub fn goal(&self) -> Goal {
        self.goal
    }

    pub(crate) fn root_moves(&self) -> &[Move] {
        &self.root_moves
    }

    /// The greatest distance that may be searched.
    pub(crate) fn horizon(&self) -> u8 {
        self.within.unwrap_or(MAX_DISTANCE)
    }
}

/// The legal moves, sorted by their UCI text. This order settles every tie.
pub(crate) fn moves_in_text_order(position: &Chess) -> Vec<Move> {
    let mut moves = position.legal_moves().to_vec();
    moves.sort_unstable_by_key(|candidate| {
        let uci = candidate.to_uci(CastlingMode::Standard);
        let squares = [uci.from(), uci.to()].map(|square| square.map(|square| square.coords()));
        (squares, uci.promotion().map(|role| role.char()))
    });
    moves
}

pub(crate) fn after(position: &Chess, played: Move) -> Chess {
    let mut next = position.clone();
    next.play_unchecked(played);
    next
}
