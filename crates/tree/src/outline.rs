//! A tree of either format as people see it: moves in SAN, and how each path ends.

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Color, Position};

use crate::{Kind, Tree};

/// Spots may be shared, so there can be far more paths than spots. There are no cycles,
/// and no path is longer than about 500 plies.
#[derive(Clone, Debug)]
pub struct Outline {
    pub start: Option<Chess>,
    /// Who moves at the root.
    pub first_mover: Color,
    pub attacker: Color,
    /// The root first.
    pub spots: Vec<Spot>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    /// The attacker's moves to mate, if it is forced from here.
    pub mate_in: Option<u8>,
    /// Only a spot without branches has one. Stalemate and running out of checks have none.
    pub ending: Option<Ending>,
    pub branches: Vec<Branch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Mate,
    DepthRanOut,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub san: SanPlus,
    /// An index into [`Outline::spots`].
    pub to: usize,
}

impl Outline {
    /// # Panics
    ///
    /// Unless the referee has accepted `tree`, and `start` is its position.
    pub fn of(tree: &Tree, start: Chess) -> Self {
        let mut spots = vec![None; tree.nodes.len()];
        describe(tree, 0, &start, &mut spots);
        let first_mover = start.turn();
        let attacker = first_mover ^ (tree.nodes[0].kind == Kind::And);
        Self {
            start: Some(start),
            first_mover,
            attacker,
            spots: spots.into_iter().map(Option::unwrap_or_default).collect(),
        }
    }

    /// Of the spots that are `ply` plies from the root.
    pub fn kind_at(&self, ply: usize) -> Kind {
        let root = if self.first_mover == self.attacker { Kind::Or } else { Kind::And };
        if ply.is_multiple_of(2) { root } else { root.other() }
    }
}

fn describe(tree: &Tree, index: usize, position: &Chess, spots: &mut [Option<Spot>]) {
    if spots[index].is_some() {
        return;
    }
    let node = &tree.nodes[index];
    let branches = node.moves.iter().map(|edge| {
        let mut next = position.clone();
        let played = edge.uci.to_move(position).expect("the referee has accepted the move");
        let san = SanPlus::from_move_and_play_unchecked(&mut next, played);
        describe(tree, edge.to as usize, &next, spots);
        Branch { san, to: edge.to as usize }
    });
    let branches = branches.collect();
    let ending = match node.mate_in {
        Some(0) => Some(Ending::Mate),
        None if node.left == 0 && node.moves.is_empty() && !position.is_stalemate() => {
            Some(Ending::DepthRanOut)
        }
        _ => None,
    };
    spots[index] = Some(Spot { mate_in: node.mate_in, ending, branches });
}
