//! Joins the subtrees of a position's moves into one tree, sharing what they have in common.

use indexmap::IndexSet;
use plymill_chess::{PositionKey, after};
use rustc_hash::FxBuildHasher;
use shakmaty::{CastlingMode, Chess, Move};

use crate::{Edge, Kind, Node, Tree};

/// It takes one subtree at a time, so that they need not all be held at once.
pub struct Merger {
    position: Chess,
    quiet_moves: u8,
    nodes: Vec<Node>,
    /// The position, moves left and quiet moves left of each node after the root.
    known: IndexSet<(PositionKey, u8, u8), FxBuildHasher>,
}

impl Merger {
    /// The root is `position`, with `left` moves left for the attacker, of which `quiet_moves` may be quiet.
    pub fn new(position: Chess, kind: Kind, left: u8, quiet_moves: Option<u8>) -> Self {
        let nodes = vec![Node { kind, left, mate_in: None, moves: Vec::new() }];
        Self {
            position,
            quiet_moves: spend(kind, quiet_moves.unwrap_or(0)),
            nodes,
            known: IndexSet::default(),
        }
    }

    /// # Panics
    ///
    /// Unless the referee has accepted the subtree, as one of the position after the move.
    pub fn add(&mut self, played: Move, subtree: &Tree) {
        let to = self.copy(subtree, 0, &after(&self.position, played), self.quiet_moves);
        self.nodes[0].moves.push(Edge { uci: played.to_uci(CastlingMode::Standard), to });
    }

    pub fn finish(self) -> Vec<Node> {
        let mut nodes = self.nodes;
        let after_moves = nodes[0].moves.iter().map(|edge| nodes[edge.to as usize].mate_in);
        nodes[0].mate_in = Node::distance(nodes[0].kind, after_moves);
        nodes
    }

    fn copy(&mut self, subtree: &Tree, index: u32, position: &Chess, quiet_moves: u8) -> u32 {
        let node = &subtree.nodes[index as usize];
        let (place, is_new) = self.known.insert_full((PositionKey::of(position), node.left, quiet_moves));
        let copy = place + 1;
        if is_new {
            self.nodes.push(Node { moves: Vec::new(), ..*node });
            let edges = node.moves.iter().map(|&Edge { uci, to }| {
                let played = uci.to_move(position).expect("the referee has accepted the move");
                Edge {
                    uci,
                    to: self.copy(subtree, to, &after(position, played), spend(node.kind, quiet_moves)),
                }
            });
            self.nodes[copy].moves = edges.collect();
        }
        copy as u32
    }
}

fn spend(kind: Kind, quiet_moves: u8) -> u8 {
    quiet_moves.saturating_sub(u8::from(kind == Kind::Or))
}
