//! The depth that is left to a search, in moves of the attacker.

use plymill_chess::moves_in_text_order;
use shakmaty::{Chess, Move, Position};

/// The attacker's moves left. If it is held to checks, also how many of the first may be quiet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Depth {
    pub(crate) moves: u8,
    pub(crate) quiet: Option<u8>,
}

impl From<u8> for Depth {
    fn from(moves: u8) -> Self {
        Self { moves, quiet: None }
    }
}

impl Depth {
    pub(crate) fn within(self, moves: u8) -> Self {
        Self { moves, ..self }
    }

    pub(crate) fn after_attack(self) -> Self {
        Self { moves: self.moves - 1, quiet: self.quiet.map(|quiet| quiet.saturating_sub(1)) }
    }

    pub(crate) fn must_check(self) -> bool {
        self.quiet == Some(0)
    }

    /// The moves that the attacker may play now, in UCI text order.
    pub(crate) fn attacks(self, position: &Chess) -> Vec<Move> {
        let mut moves = moves_in_text_order(position);
        if self.must_check() {
            moves.retain(|&attack| position.clone().play(attack).is_ok_and(|next| next.is_check()));
        }
        moves
    }

    /// Sets a held attacker's table entries apart. The mating move checks anyway, so an attacker
    /// that is held only for that move is as good as free.
    pub(super) fn salt(self) -> u64 {
        match self.quiet {
            Some(quiet) if quiet < self.moves - 1 => {
                (u64::from(quiet) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            }
            _ => 0,
        }
    }
}
