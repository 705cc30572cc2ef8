//! Checks an AND/OR tree on plain shakmaty. It shares no code with the search.
//!
//! An accepted tree shows that each won node mates within its stated distance.
//! It does not show that no shorter mate or other key exists.

mod fault;

use plymill_chess::{MAX_DISTANCE, PositionKey, parse_position};
use plymill_tree::{Edge, Extent, Kind, Node, Tree};
use shakmaty::san::SanPlus;
use shakmaty::{CastlingMode, Chess, Move, Position};

pub use crate::fault::{Cause, Fault};

/// Returns the tree's position, or the first fault in it.
pub fn verify(tree: &Tree) -> Result<Chess, Fault> {
    let at_root = |cause| Fault { line: String::new(), cause };
    let (start, _) =
        parse_position(&tree.fen).map_err(|error| at_root(Cause::BadPosition(error.to_string())))?;
    if tree.nodes.first().ok_or_else(|| at_root(Cause::NoSuchNode(0)))?.left > MAX_DISTANCE {
        return Err(at_root(Cause::TooDeep(MAX_DISTANCE)));
    }
    let mut walk = Walk { tree, visits: vec![Visit::Never; tree.nodes.len()], line: Vec::new() };
    walk.check(0, &start, tree.quiet_moves).map_err(|cause| Fault::after(&start, &walk.line, cause))?;
    match walk.visits.iter().position(|visit| *visit == Visit::Never) {
        Some(stray) => Err(at_root(Cause::Unreachable(stray))),
        None => Ok(start),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Never,
    OnTheLine,
    /// Found sound, for this position and so many quiet moves left.
    Done(PositionKey, Option<u8>),
}

struct Walk<'a> {
    tree: &'a Tree,
    visits: Vec<Visit>,
    /// The moves to the node being checked. After a fault, the moves to the fault.
    line: Vec<Move>,
}

impl Walk<'_> {
    /// The recursion is bounded, because the moves left fall with each of the attacker's.
    fn check(&mut self, index: usize, position: &Chess, quiet_moves: Option<u8>) -> Result<(), Cause> {
        let done = Visit::Done(PositionKey::of(position), quiet_moves);
        if let Visit::Done(..) = self.visits[index] {
            return if self.visits[index] == done { Ok(()) } else { Err(Cause::OtherPosition(index)) };
        }
        self.visits[index] = Visit::OnTheLine;
        let node = &self.tree.nodes[index];
        let legal = position.legal_moves();
        let mut unlisted: Vec<_> =
            legal.iter().map(|&played| (played.to_uci(CastlingMode::Standard), played)).collect();
        for edge in &node.moves {
            let Some(at) = unlisted.iter().position(|(uci, _)| *uci == edge.uci) else {
                let repeated = legal.iter().any(|played| played.to_uci(CastlingMode::Standard) == edge.uci);
                return Err(if repeated {
                    Cause::RepeatedMove(edge.uci)
                } else {
                    Cause::IllegalMove(edge.uci)
                });
            };
            self.follow(node, edge, position, unlisted.swap_remove(at).1, quiet_moves)?;
        }
        if let Some(stated) = node.mate_in {
            self.check_win(node, stated, position, unlisted.first().map(|(_, played)| *played))?;
        }
        self.visits[index] = done;
        Ok(())
    }

    fn follow(
        &mut self,
        node: &Node,
        edge: &Edge,
        position: &Chess,
        played: Move,
        quiet_moves: Option<u8>,
    ) -> Result<(), Cause> {
        self.line.push(played);
        let index = edge.to as usize;
        let next = self.tree.nodes.get(index).ok_or(Cause::NoSuchNode(index))?;
        let mut after = position.clone();
        after.play_unchecked(played);
        let attacking_moves = match node.kind {
            Kind::Or => 1,
            Kind::And => 0,
        };
        if self.visits[index] == Visit::OnTheLine {
            return Err(Cause::Cycle(index));
        }
        if next.kind == node.kind {
            return Err(Cause::SameSideTwice);
        }
        if node.left.checked_sub(attacking_moves).is_none_or(|left| next.left > left) {
            return Err(Cause::MovesLeftDoNotFall);
        }
        if node.kind == Kind::Or && quiet_moves == Some(0) && !after.is_check() {
            return Err(Cause::QuietMove);
        }
        if next.mate_in.is_none() && self.tree.extent != Extent::Full {
            return Err(Cause::NotWon);
        }
        self.check(index, &after, quiet_moves.map(|moves| moves.saturating_sub(attacking_moves)))?;
        self.line.pop();
        Ok(())
    }

    /// The node's moves have been checked. `unlisted` is a legal move that is not among them.
    fn check_win(
        &self,
        node: &Node,
        stated: u8,
        position: &Chess,
        unlisted: Option<Move>,
    ) -> Result<(), Cause> {
        let san = |played| SanPlus::from_move(position.clone(), played);
        let after = |edge: &Edge| self.tree.nodes[edge.to as usize].mate_in;
        let actual = match (node.kind, unlisted) {
            (Kind::Or, _) => 1 + node.moves.iter().filter_map(after).min().ok_or(Cause::NoWinningMove)?,
            (Kind::And, Some(escape)) if stated == 0 => return Err(Cause::NoMate(san(escape))),
            (Kind::And, Some(missing)) => return Err(Cause::MissingDefence(san(missing))),
            (Kind::And, None) if node.moves.is_empty() && !position.is_check() => {
                return Err(Cause::Stalemate);
            }
            (Kind::And, None) => node.moves.iter().try_fold(0, |longest, edge| {
                after(edge).map(|moves| longest.max(moves)).ok_or(Cause::UnansweredDefence(edge.uci))
            })?,
        };
        if actual != stated {
            return Err(Cause::WrongDistance { stated, actual });
        }
        if stated > node.left { Err(Cause::TooSlow { stated, left: node.left }) } else { Ok(()) }
    }
}
