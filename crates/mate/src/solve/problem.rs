//! What is to be proved about one position.

use plymill_chess::{MAX_DISTANCE, Mover, after, moves_in_text_order};
use shakmaty::{Chess, Move};

use crate::search::Depth;

/// The exact search settles mates up to this distance before any hunt begins, which takes about a millisecond.
pub(super) const SHORT_MATE: u8 = 3;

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

/// A position, and the mate to look for in it.
#[derive(Clone, Debug)]
pub struct Problem {
    position: Chess,
    mover: Mover,
    within: Option<u8>,
    goal: Goal,
    quiet_moves: Option<u8>,
    root_moves: Vec<Move>,
}

impl Problem {
    /// Without `within`, the search deepens until it finds the shortest mate.
    pub fn new(position: Chess, mover: Mover, within: Option<u8>, goal: Goal) -> Self {
        let root_moves = moves_in_text_order(&position);
        let within = within.map(|moves| moves.clamp(1, MAX_DISTANCE));
        Self { position, mover, within, goal, quiet_moves: None, root_moves }
    }

    /// Holds the attacker to checks once it has played this many moves.
    pub fn with_quiet_moves(mut self, quiet_moves: Option<u8>) -> Self {
        self.quiet_moves = quiet_moves;
        if self.mover == Mover::Attacks && quiet_moves.is_some() {
            self.root_moves = Depth { moves: self.horizon(), quiet: quiet_moves }.attacks(&self.position);
        }
        self
    }

    pub fn with_distance(self, within: u8) -> Self {
        Self { within: Some(within.clamp(1, MAX_DISTANCE)), ..self }
    }

    pub(super) fn with_goal(self, goal: Goal) -> Self {
        Self { goal, ..self }
    }

    /// What is left to prove after a root move, of a mate within `distance`. `None` if no attack is left.
    pub(super) fn after_move(&self, index: usize, distance: u8) -> Option<Self> {
        let Depth { moves, quiet } = self.depth_after_root(distance);
        let mover = self.mover.other();
        let position = after(&self.position, self.root_moves[index]);
        (moves > 0).then(|| Self::new(position, mover, Some(moves), Goal::Keys).with_quiet_moves(quiet))
    }

    pub fn quiet_moves(&self) -> Option<u8> {
        self.quiet_moves
    }

    /// What the attacker has left after the root move of a mate within `distance`.
    pub(crate) fn depth_after_root(&self, distance: u8) -> Depth {
        let depth = Depth { moves: distance, quiet: self.quiet_moves };
        if self.mover == Mover::Attacks { depth.after_attack() } else { depth }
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
    pub fn horizon(&self) -> u8 {
        self.within.unwrap_or(MAX_DISTANCE)
    }
}
