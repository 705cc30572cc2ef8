//! Follows moves down a row's tree, and describes each position on the way with its moves, the best first.

use std::cmp::Reverse;

use plymill_chess::{PositionError, parse_position};
use plymill_puzzles::Verdict;
use plymill_tree::{Edge, Extent, Kind, Node, Tree};
use serde_json::{Value, json};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode, Position};

#[derive(Debug, thiserror::Error)]
pub enum ExploreError {
    #[error("{0:.12} is not in this proof")]
    NoSuchMove(String),
    #[error(transparent)]
    Position(#[from] PositionError),
    #[error("the tree has no root")]
    NoRoot,
}

/// Stands in for the tree of a row that has none. `None` if the record has no position.
pub fn tree_of_line(verdict: &Verdict) -> Option<Tree> {
    let node = |ply: usize| {
        let plies_left = verdict.line.len() - ply;
        let left = u8::try_from(plies_left.div_ceil(2)).ok()?;
        let played = verdict.line.get(ply).and_then(|uci| uci.parse().ok());
        Some(Node {
            kind: if plies_left % 2 == 1 { Kind::Or } else { Kind::And },
            left,
            mate_in: (!verdict.line.is_empty()).then_some(left),
            moves: Vec::from_iter(played.map(|uci| Edge { uci, to: ply as u32 + 1 })),
        })
    };
    let nodes = (0..=verdict.line.len()).map(node).collect::<Option<_>>()?;
    Some(Tree { fen: verdict.fen.clone()?, extent: Extent::Proof, quiet_moves: None, nodes })
}

/// A step for the root, and one after each of the moves, which are UCI text.
pub fn explore<'a>(tree: &Tree, moves: impl Iterator<Item = &'a str>) -> Result<Vec<Value>, ExploreError> {
    let (position, _) = parse_position(&tree.fen)?;
    let mut cursor = Cursor { tree, node: tree.nodes.first().ok_or(ExploreError::NoRoot)?, position };
    let mut steps = vec![cursor.step()];
    for text in moves {
        let edge = cursor.node.moves.iter().find(|edge| edge.uci.to_string() == text);
        let next = edge.and_then(|edge| cursor.after(edge));
        (_, cursor) = next.ok_or_else(|| ExploreError::NoSuchMove(text.into()))?;
        steps.push(cursor.step());
    }
    Ok(steps)
}

struct Cursor<'a> {
    tree: &'a Tree,
    node: &'a Node,
    position: Chess,
}

impl Cursor<'_> {
    /// Also describes the move.
    fn after(&self, edge: &Edge) -> Option<(Value, Self)> {
        let mut position = self.position.clone();
        let node = self.tree.nodes.get(edge.to as usize)?;
        let san =
            SanPlus::from_move_and_play_unchecked(&mut position, edge.uci.to_move(&self.position).ok()?);
        let mate_in = node.mate_in.map(|moves| u32::from(moves) + u32::from(self.node.kind == Kind::Or));
        Some((
            json!({ "uci": edge.uci, "san": san, "mate_in": mate_in }),
            Self { tree: self.tree, node, position },
        ))
    }

    /// The fastest attack first, or the longest defence.
    fn best_first(&self) -> impl Iterator<Item = (Value, Self)> {
        let distance = |edge: &&Edge| {
            self.tree.nodes.get(edge.to as usize).and_then(|node| node.mate_in).unwrap_or(u8::MAX)
        };
        let mut edges: Vec<&Edge> = self.node.moves.iter().collect();
        match self.node.kind {
            Kind::Or => edges.sort_by_key(distance),
            Kind::And => edges.sort_by_key(|edge| Reverse(distance(edge))),
        }
        edges.into_iter().filter_map(|edge| self.after(edge))
    }

    fn step(&self) -> Value {
        let with_answer = |(mut played, next): (Value, Self)| {
            if self.node.kind == Kind::And && next.node.mate_in.is_some() {
                played["answer"] = next.best_first().next().map(|(answer, _)| answer).into();
            }
            played
        };
        json!({
            "fen": Fen::from_position(&self.position, EnPassantMode::Legal).to_string(),
            "check": self.position.is_check(), "type": self.node.kind, "mate_in": self.node.mate_in,
            "moves": self.best_first().map(with_answer).collect::<Value>(),
        })
    }
}
