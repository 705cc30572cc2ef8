//! A mating line, played through once and cut into the attacker's turns.

use plymill_chess::after;
use shakmaty::{Chess, Color, Move, Position, Square};

/// With more men than a game starts with, a side can have more moves than shakmaty has room for.
const MOST_MEN: usize = 16;

/// A move of the attacker, and the reply to it.
pub(crate) struct Turn {
    pub(crate) before: Chess,
    pub(crate) attack: Move,
    pub(crate) after: Chess,
    /// The mating move has none.
    pub(crate) reply: Option<Move>,
}

impl Turn {
    pub(crate) fn attacker(&self) -> Color {
        self.before.turn()
    }

    /// The king under attack.
    pub(crate) fn king(&self) -> Square {
        self.before.board().king_of(!self.attacker()).expect("a position has both kings")
    }

    /// Where the attacking man came from. Castling is taken as the rook's move.
    pub(crate) fn from(&self) -> Square {
        match self.attack {
            Move::Castle { rook, .. } => rook,
            attack => attack.from().expect("chess has no drops"),
        }
    }

    /// Where the attacking man landed.
    pub(crate) fn to(&self) -> Square {
        self.attack.castling_side().map_or(self.attack.to(), |side| side.rook_to(self.attacker()))
    }

    /// Whether the move checks, and not with the man that moved.
    pub(crate) fn discovers_check(&self) -> bool {
        self.after.is_check() && !self.after.checkers().contains(self.to())
    }
}

pub(crate) struct Line {
    /// Never empty.
    turns: Vec<Turn>,
}

impl Line {
    /// `None` unless the moves are legal and the last one mates.
    pub(crate) fn play(position: &Chess, moves: &[Move]) -> Option<Self> {
        if position.us().count().max(position.them().count()) > MOST_MEN {
            return None;
        }
        let mut position = position.clone();
        let mut turns = Vec::<Turn>::with_capacity(moves.len().div_ceil(2));
        for (ply, &played) in moves.iter().enumerate() {
            let next = position.is_legal(played).then(|| after(&position, played))?;
            if (moves.len() - ply) % 2 == 1 {
                turns.push(Turn { before: position, attack: played, after: next.clone(), reply: None });
            } else if let Some(turn) = turns.last_mut() {
                turn.reply = Some(played);
            }
            position = next;
        }
        turns.last()?.after.is_checkmate().then_some(Self { turns })
    }

    pub(crate) fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub(crate) fn first(&self) -> &Turn {
        &self.turns[0]
    }

    pub(crate) fn last(&self) -> &Turn {
        &self.turns[self.turns.len() - 1]
    }
}
