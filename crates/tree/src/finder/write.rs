//! Writes a tree in CheckmateFinder's format.

use std::io::{self, Write};

use plymill_chess::{after, moves_in_text_order};
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, EnPassantMode, Move, Position};

use crate::{Node, Tree};

/// Several gigabytes of JSON.
const MOST_PATH_NODES: u64 = 20_000_000;

#[derive(Debug, thiserror::Error)]
pub enum FinderWriteError {
    #[error("with every path written out, the tree passes the limit of {MOST_PATH_NODES} nodes")]
    TooLarge,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// CheckmateFinder's flags, which say what of a tree is written. Plies count from 0.
#[derive(Clone, Debug)]
pub struct FinderView {
    pub start: Chess,
    pub depth: u32,
    pub check_depth: u32,
    /// Only the moves that force mate.
    pub wins_only: bool,
    /// From this ply on, only one fastest attacking move.
    pub fastest_from: Option<u32>,
    /// Only this first move.
    pub first_move: Option<Move>,
}

/// A position on a path, with its node unless the path has left the searched tree.
struct Visit<'a> {
    position: Chess,
    ply: u32,
    node: Option<&'a Node>,
}

impl FinderView {
    /// `tree` is of the position after the first move if one is chosen, and has been accepted by the referee.
    /// It is `None` if that position needed no search. The plies past its last attacking move are filled in.
    pub fn write(&self, tree: Option<&Tree>, mut out: impl Write) -> Result<(), FinderWriteError> {
        let nodes = tree.map_or(&[][..], |tree| &tree.nodes);
        if self.fastest_from.is_none()
            && !nodes.is_empty()
            && count_paths(nodes, 0, &mut vec![0; nodes.len()]) > MOST_PATH_NODES
        {
            return Err(FinderWriteError::TooLarge);
        }
        let root = Visit {
            position: self.start.clone(),
            ply: 0,
            node: nodes.first().filter(|_| self.first_move.is_none()),
        };
        out.write_all(b"{")?;
        if !self.wins_only || !self.next_visits(nodes, &root).is_empty() {
            out.write_all(b"\"root\":")?;
            self.write_node(nodes, &root, &mut out)?;
            out.write_all(b",")?;
        }
        let fen = Fen::from_position(&self.start, EnPassantMode::Legal);
        Ok(writeln!(out, "\"isWhitesTurn\":{},\"fen\":\"{fen}\"}}", self.start.turn().is_white())?)
    }

    /// The moves that CheckmateFinder tries at a ply.
    pub fn moves_tried(&self, position: &Chess, ply: u32) -> Vec<Move> {
        let mut moves = moves_in_text_order(position);
        if ply.is_multiple_of(2) && ply >= self.check_depth {
            moves.retain(|&played| after(position, played).is_check());
        }
        moves
    }

    fn write_node(&self, nodes: &[Node], visit: &Visit, out: &mut impl Write) -> io::Result<()> {
        if visit.ply >= self.depth {
            return out.write_all(b"{\"escaped\":true}");
        }
        let next = self.next_visits(nodes, visit);
        let named = if visit.ply + 1 < self.depth { &next[..] } else { &[] };
        out.write_all(b"{\"escaped\":false,\"moveStrings\":")?;
        write_array(out, named, |out, (played, _)| {
            write!(out, "\"{}\"", SanPlus::from_move(visit.position.clone(), *played))
        })?;
        out.write_all(b",\"isForcedCheckmateTree\":")?;
        write_array(out, &next, |out, (_, next)| write!(out, "{}", self.mate_in(next).is_some()))?;
        out.write_all(b",\"nextNodes\":")?;
        write_array(out, &next, |out, (_, next)| self.write_node(nodes, next, out))?;
        out.write_all(b"}")
    }

    fn next_visits<'a>(&self, nodes: &'a [Node], visit: &Visit<'a>) -> Vec<(Move, Visit<'a>)> {
        let step = |played, node| {
            (played, Visit { position: after(&visit.position, played), ply: visit.ply + 1, node })
        };
        let mut next: Vec<_> = match (self.first_move, visit.node) {
            (Some(first), _) if visit.ply == 0 => vec![step(first, nodes.first())],
            (_, Some(node)) if node.left > 0 => (node.moves.iter())
                .filter_map(|edge| {
                    Some(step(edge.uci.to_move(&visit.position).ok()?, nodes.get(edge.to as usize)))
                })
                .collect(),
            _ => self
                .moves_tried(&visit.position, visit.ply)
                .into_iter()
                .map(|played| step(played, None))
                .collect(),
        };
        if self.wins_only {
            next.retain(|(_, next)| self.mate_in(next).is_some());
        }
        if visit.ply.is_multiple_of(2) && self.fastest_from.is_some_and(|ply| visit.ply >= ply) {
            next = next.into_iter().min_by_key(|(_, next)| self.mate_in(next)).into_iter().collect();
        }
        next
    }

    fn mate_in(&self, visit: &Visit) -> Option<u8> {
        match visit.node {
            Some(node) => node.mate_in,
            None => {
                (visit.ply % 2 == 1 && visit.ply < self.depth && visit.position.is_checkmate()).then_some(0)
            }
        }
    }
}

fn write_array<W: Write, T>(
    out: &mut W,
    items: &[T],
    mut write_item: impl FnMut(&mut W, &T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        write_item(out, item)?;
    }
    out.write_all(b"]")
}

/// The nodes below and at `index` if none were shared. `counts` holds those already counted.
fn count_paths(nodes: &[Node], index: usize, counts: &mut [u64]) -> u64 {
    if counts[index] == 0 {
        let below = nodes[index].moves.iter().map(|edge| count_paths(nodes, edge.to as usize, counts));
        counts[index] = below.fold(1, u64::saturating_add);
    }
    counts[index]
}
