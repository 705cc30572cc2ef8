//! The play of a composed problem as an editor reads it: set play, tries, keys, threats and variations.

use shakmaty::uci::UciMove;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phases {
    Forced(ForcedPhases),
    /// The solutions of a helpmate if the side that begins does without its first move, sorted.
    SetLines(Vec<Vec<UciMove>>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ForcedPhases {
    /// What the attacker has ready if the defender begins.
    pub set_play: Vec<Defence>,
    /// The tries, which have refutations, and the keys, which have none.
    pub attacks: Vec<Attack>,
    /// Its lines stop before their end, since the whole play has more than `MOST_MOVES`.
    pub is_cut: bool,
}

impl ForcedPhases {
    /// The most moves of both sides in the tree.
    pub const MOST_MOVES: usize = 200_000;
}

/// A move of the attacker, and the play after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attack {
    pub uci: UciMove,
    /// What would follow if the defender could pass. With none, a move that is no check and has variations is zugzwang.
    pub threats: Vec<Attack>,
    pub variations: Vec<Defence>,
    /// The defences that defeat a try.
    pub refutations: Vec<UciMove>,
}

/// A move of the defender, and the attacks that answer it. More than one is a dual, and there is none if it ends the play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defence {
    pub uci: UciMove,
    pub continuations: Vec<Attack>,
}
