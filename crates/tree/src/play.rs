//! A solution as people write it: a choice of variations, with threats and refutations.

use plymill_chess::pass;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

use crate::{Node, Tree};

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

impl Tree {
    /// The moves that lead to mate, down to the deepest ply at which there are at most so many in all.
    pub fn plays(&self, most_moves: usize) -> Vec<Play> {
        let within = |plies| self.plays_from(self.nodes.first()?, plies, &mut { most_moves });
        let mut deepest = Vec::new();
        for plays in (1..=Play::DEEPEST).map_while(within) {
            if plays == deepest {
                break;
            }
            deepest = plays;
        }
        deepest
    }

    /// `None` if they need more `room`.
    fn plays_from(&self, node: &Node, plies: usize, room: &mut usize) -> Option<Vec<Play>> {
        let mut plays = Vec::new();
        for edge in node.moves.iter().filter(|_| plies > 0 && node.mate_in.is_some()) {
            if let Some(next) = self.nodes.get(edge.to as usize).filter(|next| next.mate_in.is_some()) {
                *room = room.checked_sub(1)?;
                plays.push(Play::new(edge.uci, self.plays_from(next, plies - 1, room)?));
            }
        }
        Some(plays)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Edge, Extent, Kind};

    #[test]
    fn a_trees_plays_are_its_winning_moves_down_to_the_last_whole_ply_that_fits() {
        let node = |kind, mate_in, moves: &[(&str, u32)]| {
            let moves = moves.iter().map(|&(uci, to)| Edge { uci: uci.parse().unwrap(), to }).collect();
            Node { kind, left: 2, mate_in, moves }
        };
        let nodes = vec![
            node(Kind::Or, Some(2), &[("a1a2", 4), ("a1a6", 1)]),
            node(Kind::And, Some(1), &[("b8c7", 2), ("b8d6", 2)]),
            node(Kind::Or, Some(1), &[("a6a7", 3)]),
            node(Kind::And, Some(0), &[]),
            node(Kind::And, None, &[]),
        ];
        let tree = Tree { fen: String::new(), extent: Extent::Full, quiet_moves: None, nodes };
        fn count(plays: &[Play]) -> usize {
            plays.iter().map(|play| 1 + count(&play.next)).sum()
        }
        assert_eq!([0, 2, 4, 5, 99].map(|room| count(&tree.plays(room))), [0, 1, 3, 5, 5]);
    }
}
