//! A solution as people write it: a choice of variations, with threats and refutations.

use plymill_chess::pass;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

/// A move, and the play after it. A null move is a pass: the threat follows the defender's, and set play the attacker's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Play {
    pub uci: UciMove,
    /// It is the only defence against a try.
    pub refutes: bool,
    pub next: Vec<Play>,
}

impl Play {
    /// The most plies from the root, well within what a protobuf parser nests.
    pub const DEEPEST: usize = 48;

    pub fn new(uci: UciMove, next: Vec<Self>) -> Self {
        Self { uci, refutes: false, next }
    }

    pub fn is_pass(&self) -> bool {
        self.uci == UciMove::Null
    }

    /// The position after it, if it is legal.
    pub fn after(&self, position: &Chess) -> Option<Chess> {
        if self.is_pass() {
            pass(position)
        } else {
            position.clone().play(self.uci.to_move(position).ok()?).ok()
        }
    }

    pub fn are_legal(plays: &[Self], position: &Chess) -> bool {
        plays.iter().all(|play| play.after(position).is_some_and(|next| Self::are_legal(&play.next, &next)))
    }
}
