//! Why a tree is refused, and where.

use std::fmt::{self, Write};

use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Move, Position};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub struct Fault {
    /// The moves from the root to the fault, such as `1.Ra6 bxa6`. Empty at the root.
    pub line: String,
    pub cause: Cause,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("the position is invalid: {0}")]
    BadPosition(String),
    #[error("the tree is deeper than the limit of {0} moves")]
    TooDeep(u8),
    #[error("there is no node {0}")]
    NoSuchNode(usize),
    #[error("no move leads to node {0}")]
    Unreachable(usize),
    #[error("the line returns to node {0}, which is a cycle")]
    Cycle(usize),
    #[error("node {0} stands for another position elsewhere")]
    OtherPosition(usize),
    #[error("OR and AND nodes do not alternate")]
    SameSideTwice,
    #[error("the attacker has more moves left than the line allows")]
    MovesLeftDoNotFall,
    #[error("the move {0} is illegal")]
    IllegalMove(UciMove),
    #[error("the move {0} is listed twice")]
    RepeatedMove(UciMove),
    #[error("the last move is no check, and only checks are allowed here")]
    QuietMove,
    #[error("the node is not won, and only a full tree may hold such a node")]
    NotWon,
    #[error("the node is marked as won, but has no winning move")]
    NoWinningMove,
    #[error("the defence {0} is missing")]
    MissingDefence(SanPlus),
    #[error("the node is marked as won, but the defence {0} is not answered")]
    UnansweredDefence(UciMove),
    #[error("the leaf is no mate: {0} can be played")]
    NoMate(SanPlus),
    #[error("the leaf is no mate: it is stalemate")]
    Stalemate,
    #[error("the distance is stated as {stated}, but its moves give {actual}")]
    WrongDistance { stated: u8, actual: u8 },
    #[error("the distance is {stated}, with only {left} moves left")]
    TooSlow { stated: u8, left: u8 },
}

impl Fault {
    pub(crate) fn after(start: &Chess, moves: &[Move], cause: Cause) -> Self {
        let mut position = start.clone();
        let mut line = String::new();
        for (ply, &played) in (usize::from(start.turn().is_black())..).zip(moves) {
            match (ply % 2, line.is_empty()) {
                (0, _) => write!(line, "{}.", ply / 2 + 1).ok(),
                (_, true) => write!(line, "1...").ok(),
                _ => None,
            };
            write!(line, "{} ", SanPlus::from_move_and_play_unchecked(&mut position, played)).ok();
        }
        line.pop();
        Self { line, cause }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.line.as_str() {
            "" => write!(out, "at the root: {}", self.cause),
            line => write!(out, "after {line}: {}", self.cause),
        }
    }
}
