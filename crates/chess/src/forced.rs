//! The rules of forced play, on plain shakmaty: where a line ends, and who has won there.

use shakmaty::{Chess, Position};

use crate::{Forced, ForcedPlay, after};

/// Whose turn it is in forced play, and how many moves the attacker has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Turn {
    /// With this move among them.
    Attack(u8),
    Defence(u8),
}

impl Turn {
    /// The turn after a move, which must be one that the rules leave open.
    pub fn next(self) -> Self {
        match self {
            Self::Attack(left) => Self::Defence(left - 1),
            Self::Defence(left) => Self::Attack(left),
        }
    }
}

impl ForcedPlay {
    pub fn first_turn(self) -> Turn {
        Turn::Attack(self.moves)
    }

    /// Whether the attacker has won, if play ends here. Otherwise there are legal moves, and the attacker wins if
    /// any attack does, or if every defence leaves him winning.
    pub fn outcome(self, position: &Chess, turn: Turn) -> Option<bool> {
        let moves = position.legal_moves();
        let is_reached = || moves.is_empty() && self.aim.is_reached(position);
        let must_reach = || {
            self.genre == Forced::Reflex && moves.iter().any(|&m| self.aim.is_reached(&after(position, m)))
        };
        let (has_won, has_lost) = match (turn, self.genre) {
            (Turn::Attack(left), Forced::Direct) => (false, left == 0),
            (Turn::Attack(left), _) => (is_reached(), left == 0 || must_reach()),
            (Turn::Defence(left), Forced::Direct) => (is_reached(), left == 0),
            (Turn::Defence(_), Forced::Selfmate) => (false, false),
            (Turn::Defence(left), Forced::Reflex) => (must_reach(), left == 0),
        };
        (has_won || has_lost || moves.is_empty()).then_some(has_won)
    }
}
