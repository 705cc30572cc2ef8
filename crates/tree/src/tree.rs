//! A tree as it is stated. Nothing here is checked: that is the referee's job.

use std::ops::Add;

use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;

/// How much of the play a tree holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Extent {
    /// Each key, every defence, and one answer to each.
    Proof,
    /// Each key, every defence, and after the key every fastest attack.
    Fastest,
    /// Every attacking move that still mates, and every defence.
    Wins,
    /// Every move of both sides.
    Full,
}

impl Extent {
    pub const ALL: [Self; 4] = [Self::Proof, Self::Fastest, Self::Wins, Self::Full];

    pub fn name(self) -> &'static str {
        match self {
            Self::Proof => "proof",
            Self::Fastest => "fastest",
            Self::Wins => "wins",
            Self::Full => "full",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The attacker moves, and needs one move that wins.
    Or,
    /// The defender moves, and every move must lose.
    And,
}

impl Kind {
    pub fn other(self) -> Self {
        match self {
            Self::Or => Self::And,
            Self::And => Self::Or,
        }
    }
}

/// A position, with the moves that the attacker has left.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub left: u8,
    /// The attacker's moves to mate if the node is won, and so 0 at a checkmate.
    pub mate_in: Option<u8>,
    /// In UCI text order.
    pub moves: Vec<Edge>,
}

impl Node {
    /// The distance that follows from the distances after a node's moves, if it has any moves.
    pub fn distance(kind: Kind, mut after_moves: impl Iterator<Item = Option<u8>>) -> Option<u8> {
        match kind {
            Kind::Or => after_moves.flatten().min()?.checked_add(1),
            Kind::And => after_moves.try_fold(None, |longest, moves| Some(longest.max(Some(moves?))))?,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub uci: UciMove,
    /// An index into [`Tree::nodes`].
    pub to: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub fen: String,
    pub extent: Extent,
    /// How many of the attacker's first moves may be quiet; the rest must check. `None` if all may.
    pub quiet_moves: Option<u8>,
    /// The root first, and then in the order in which a depth-first walk meets them.
    pub nodes: Vec<Node>,
}

impl Tree {
    pub fn size(&self) -> Size {
        Size { nodes: self.nodes.len(), moves: self.nodes.iter().map(|node| node.moves.len()).sum() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub nodes: usize,
    pub moves: usize,
}

impl Size {
    /// The most that the subtrees of one tree may hold together.
    pub const LIMIT: Self = Self { nodes: 2_000_000, moves: 10_000_000 };

    pub fn fits(self, limit: Self) -> bool {
        self.nodes <= limit.nodes && self.moves <= limit.moves
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { nodes: self.nodes + other.nodes, moves: self.moves + other.moves }
    }
}
