//! Joins the subtrees of a position's moves into one tree, sharing what they have in common.

use plymill_chess::{PositionKey, after};
use rustc_hash::FxHashMap;
use shakmaty::{CastlingMode, Chess, Move};

use crate::{Edge, Kind, Node, Tree};

/// The nodes of the tree whose root is `position`, with `left` moves left for the attacker, of which
/// `quiet_moves` may be quiet.
///
/// # Panics
///
/// Unless the referee has accepted each subtree, as one of the position after its move.
pub fn merge(
    position: &Chess,
    kind: Kind,
    left: u8,
    quiet_moves: Option<u8>,
    subtrees: &[(Move, Tree)],
) -> Vec<Node> {
    let mate_in = Node::distance(kind, subtrees.iter().map(|(_, subtree)| subtree.nodes[0].mate_in));
    let mut merger =
        Merger { nodes: vec![Node { kind, left, mate_in, moves: Vec::new() }], known: FxHashMap::default() };
    for (played, subtree) in subtrees {
        let to = merger.copy(subtree, 0, &after(position, *played), spend(kind, quiet_moves.unwrap_or(0)));
        merger.nodes[0].moves.push(Edge { uci: played.to_uci(CastlingMode::Standard), to });
    }
    merger.nodes
}

struct Merger {
    nodes: Vec<Node>,
    /// By position, moves left and quiet moves left.
    known: FxHashMap<(PositionKey, u8, u8), u32>,
}

impl Merger {
    fn copy(&mut self, subtree: &Tree, index: u32, position: &Chess, quiet_moves: u8) -> u32 {
        let node = &subtree.nodes[index as usize];
        let next = self.nodes.len() as u32;
        let copy = *self.known.entry((PositionKey::of(position), node.left, quiet_moves)).or_insert(next);
        if copy == next {
            self.nodes.push(Node { moves: Vec::new(), ..*node });
            let edges = node.moves.iter().map(|&Edge { uci, to }| {
                let played = uci.to_move(position).expect("the referee has accepted the move");
                Edge {
                    uci,
                    to: self.copy(subtree, to, &after(position, played), spend(node.kind, quiet_moves)),
                }
            });
            self.nodes[copy as usize].moves = edges.collect();
        }
        copy
    }
}

fn spend(kind: Kind, quiet_moves: u8) -> u8 {
    quiet_moves.saturating_sub(u8::from(kind == Kind::Or))
}
