//! Builds the tree below one position, sharing transpositions. It can stop before any node, and go on from there.

use indexmap::IndexSet;
use plymill_chess::{Mover, PositionKey, after, moves_in_text_order};
use plymill_tree::{Edge, Extent, Kind, Node, Size, Tree};
use rustc_hash::FxBuildHasher;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position};

use super::subtree::Subtree;
use crate::notes::Oracle;
use crate::search::Depth;
use crate::{Control, Stopped};

pub(super) enum Unbuilt {
    Stopped,
    TooLarge,
    NotWon,
}

impl From<Stopped> for Unbuilt {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

pub(super) struct Builder {
    subtree: Subtree,
    nodes: Vec<Node>,
    /// Each has the index of its node.
    known: IndexSet<(PositionKey, Depth), FxBuildHasher>,
    moves: usize,
    /// The nodes from the root on whose moves are not all followed yet.
    path: Vec<OpenNode>,
    /// The bits of the notes that these nodes have used.
    read: usize,
}

struct OpenNode {
    index: usize,
    position: Chess,
    depth: Depth,
    moves: Vec<Move>,
}

impl Builder {
    pub(super) fn new(subtree: Subtree) -> Self {
        Self { subtree, nodes: Vec::new(), known: IndexSet::default(), moves: 0, path: Vec::new(), read: 0 }
    }

    pub(super) fn subtree(&self) -> &Subtree {
        &self.subtree
    }

    pub(super) fn nodes(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn into_tree(self) -> Tree {
        let Subtree { position, extent, quiet_moves, .. } = self.subtree;
        let fen = Fen::from_position(&position, EnPassantMode::Legal).to_string();
        Tree { fen, extent, quiet_moves, nodes: self.nodes }
    }

    /// The first `free_nodes` cost the budget nothing, since an earlier slice has paid for them.
    pub(super) fn build(
        &mut self,
        oracle: &mut Oracle,
        room: Size,
        free_nodes: usize,
        control: &Control,
    ) -> Result<(), Unbuilt> {
        oracle.read = self.read;
        if self.nodes.is_empty() {
            self.add_root(oracle)?;
        }
        while let Some(open) = self.path.last() {
            self.read = oracle.read;
            if !(Size { nodes: self.nodes.len(), moves: self.moves }).fits(room) {
                return Err(Unbuilt::TooLarge);
            }
            let OpenNode { index, depth, .. } = *open;
            let Node { kind, ref moves, .. } = self.nodes[index];
            let Some(&played) = open.moves.get(moves.len()) else {
                self.close()?;
                continue;
            };
            if self.nodes.len() > free_nodes {
                oracle.budget.start_clock();
                oracle.budget.spend()?;
            } else if control.is_cancelled() {
                return Err(Unbuilt::Stopped);
            }
            let next_depth = if kind == Kind::Or { depth.after_attack() } else { depth };
            let to = self.add(oracle, after(&open.position, played), kind.other(), next_depth)?;
            self.nodes[index].moves.push(Edge { uci: played.to_uci(CastlingMode::Standard), to });
        }
        Ok(())
    }

    fn add_root(&mut self, oracle: &mut Oracle) -> Result<(), Stopped> {
        let Subtree { ref position, kind, left, quiet_moves, extent, settle_ties } = self.subtree;
        let depth = Depth { moves: left, quiet: quiet_moves };
        let has_moves = match (extent, kind) {
            (Extent::Full, _) => true,
            (Extent::Proof, _) if !settle_ties => oracle.is_won(
                position,
                if kind == Kind::Or { Mover::Attacks } else { Mover::GetsMated },
                depth,
            )?,
            (_, Kind::Or) => oracle.mates(position, depth)?,
            (_, Kind::And) => oracle.gets_mated(position, depth)?,
        };
        if has_moves {
            self.add(oracle, position.clone(), kind, depth)?;
        } else {
            self.nodes.push(Node { kind, left, mate_in: None, moves: Vec::new() });
        }
        Ok(())
    }

    /// Gives the node's index, and opens it if it is new. Unless the extent is full, the position is won.
    fn add(
        &mut self,
        oracle: &mut Oracle,
        position: Chess,
        kind: Kind,
        mut depth: Depth,
    ) -> Result<u32, Stopped> {
        let Subtree { extent, settle_ties, .. } = self.subtree;
        let mut answer = None;
        // A proof counts only the moves that it needs, so more of its nodes are shared.
        match (extent, kind) {
            (Extent::Proof | Extent::Fastest, Kind::Or) if settle_ties || extent == Extent::Fastest => {
                depth = depth.within(oracle.distance(&position, depth)?.unwrap_or(depth.moves));
            }
            (Extent::Proof, Kind::Or) => {
                answer = oracle.any_attack(&position, depth)?;
                depth = depth.within(answer.map_or(depth.moves, |(_, moves)| moves));
            }
            _ => {}
        }
        let key = (PositionKey::of(&position), depth);
        if let Some(index) = self.known.get_index_of(&key) {
            return Ok(index as u32);
        }
        let moves = match (kind, extent) {
            _ if depth.moves == 0 => Vec::new(),
            (Kind::And, _) => moves_in_text_order(&position),
            (Kind::Or, Extent::Proof) if settle_ties => winning_attacks(oracle, &position, depth, 1)?,
            (Kind::Or, Extent::Proof) => Vec::from_iter(answer.map(|(attack, _)| attack)),
            (Kind::Or, Extent::Fastest | Extent::Wins) => {
                winning_attacks(oracle, &position, depth, usize::MAX)?
            }
            (Kind::Or, Extent::Full) => depth.attacks(&position),
        };
        let (index, _) = self.known.insert_full(key);
        self.moves += moves.len();
        self.nodes.push(Node {
            kind,
            left: depth.moves,
            mate_in: None,
            moves: Vec::with_capacity(moves.len()),
        });
        self.path.push(OpenNode { index, position, depth, moves });
        Ok(index as u32)
    }

    fn close(&mut self) -> Result<(), Unbuilt> {
        let OpenNode { index, position, .. } = self.path.pop().expect("a node is open");
        let Node { kind, ref moves, .. } = self.nodes[index];
        let mate_in = if kind == Kind::And && moves.is_empty() {
            position.is_checkmate().then_some(0)
        } else {
            Node::distance(kind, moves.iter().map(|edge| self.nodes[edge.to as usize].mate_in))
        };
        self.nodes[index].mate_in = mate_in;
        if mate_in.is_some() || self.subtree.extent == Extent::Full { Ok(()) } else { Err(Unbuilt::NotWon) }
    }
}

/// The first `most` attacks that mate within `depth`, in UCI text order.
fn winning_attacks(
    oracle: &mut Oracle,
    position: &Chess,
    depth: Depth,
    most: usize,
) -> Result<Vec<Move>, Stopped> {
    let mut wins = Vec::new();
    for attack in depth.attacks(position) {
        let next = after(position, attack);
        // Last moves are too many to note, and quick to judge again.
        let mates = if depth.moves == 1 {
            next.is_checkmate()
        } else {
            oracle.gets_mated(&next, depth.after_attack())?
        };
        if mates {
            wins.push(attack);
            if wins.len() == most {
                break;
            }
        }
    }
    Ok(wins)
}
