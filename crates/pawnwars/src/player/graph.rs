//! The positions that a player has looked at, each stored once, in a fixed amount of memory.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};

use arrayvec::ArrayVec;
use plymill_net::{Evaluation, MOST_MOVES};
use rustc_hash::FxBuildHasher;

use super::proof::Proof;
use crate::Position;
use crate::rules::MoveIndex;
use crate::search::softmax;

const POLICY_TEMPERATURE: f32 = 1.3;
/// About the mean number of moves in a search.
const EDGES_PER_NODE: usize = 12;
const SLOTS_PER_NODE: usize = 2;
const BYTES_PER_NODE: usize =
    size_of::<Node>() + EDGES_PER_NODE * size_of::<Edge>() + SLOTS_PER_NODE * size_of::<u32>();
/// At most as many as leave an edge's number within 32 bits.
const NODES: Range<usize> = 64..1 << 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NodeId(u32);

/// The first nodes have no edges, and stand for every position of their kind.
impl NodeId {
    /// Behind a move that has only ever drawn by repetition or the fifty-move rule, or was never tried.
    pub(super) const UNKNOWN: Self = Self(0);
    pub(super) const DRAWN: Self = Self(1);
    pub(super) const LOST: Self = Self(2);
    pub(super) const PROMOTES: Self = Self(3);
    const SHARED: [Proof; 4] = [Proof::OPEN, Proof::OPEN, Proof::LOST, Proof::LOST.before()];
}

#[derive(Default)]
pub(super) struct Node {
    key: [u64; 2],
    /// For the side to move, as of the last simulation that came through.
    pub value: f32,
    /// The evaluator's own value.
    pub evaluation: f32,
    /// One more than its edges have.
    pub visits: u32,
    first_edge: u32,
    pub proof: Proof,
    edge_count: u8,
    /// So many edges have visits. They come first.
    pub tried: u8,
    /// It stood in the game or in the simulation under way, so a move into it repeats.
    pub is_on_path: bool,
}

impl Node {
    pub(super) fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + usize::from(self.edge_count)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub child: NodeId,
    pub visits: u32,
    pub index: MoveIndex,
    /// The 16 bits of a float that follow its sign and the top bit of its exponent, which are 0.
    pub rank: u16,
}

impl Edge {
    pub(super) fn prior(self) -> f32 {
        f32::from_bits(u32::from(self.rank) << 14)
    }
}

// Edges are most of the memory, and every simulation reads dozens of nodes.
const _: () = assert!(size_of::<Node>() == 40 && size_of::<Edge>() == 12);

pub(super) struct Graph {
    nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// An open hash table of node numbers plus `base`. Raising `base` empties it.
    slots: Vec<u32>,
    base: u32,
    /// From this count of the fifty-move rule on, positions that differ only in it are different nodes.
    exact_clocks_from: u8,
}

impl Graph {
    pub(super) fn new(memory_bytes: usize) -> Self {
        let most = (memory_bytes / BYTES_PER_NODE).clamp(NODES.start, NODES.end);
        let mut nodes = Vec::with_capacity(most);
        nodes.extend(NodeId::SHARED.map(|proof| Node { proof, ..Node::default() }));
        let edges = Vec::with_capacity(most * EDGES_PER_NODE);
        let slots = vec![0; most * SLOTS_PER_NODE];
        Self { nodes, edges, slots, base: 1, exact_clocks_from: u8::MAX }
    }

    pub(super) fn clear(&mut self, exact_clocks_from: Option<u8>) {
        self.base += self.nodes.len() as u32;
        if self.base > u32::MAX / 2 {
            self.slots.fill(0);
            self.base = 1;
        }
        self.nodes.truncate(NodeId::SHARED.len());
        self.edges.clear();
        self.exact_clocks_from = exact_clocks_from.unwrap_or(u8::MAX);
    }

    pub(super) fn is_full(&self) -> bool {
        self.nodes.len() == self.nodes.capacity() || self.edges.len() + MOST_MOVES > self.edges.capacity()
    }

    /// From 0 to 1.
    pub(super) fn share_used(&self) -> f32 {
        let nodes = self.nodes.len() as f32 / self.nodes.capacity() as f32;
        nodes.max((self.edges.len() + MOST_MOVES) as f32 / self.edges.capacity() as f32)
    }

    #[inline]
    fn key(&self, position: &Position) -> [u64; 2] {
        let clock =
            if position.halfmoves >= self.exact_clocks_from { position.halfmoves.min(127) } else { 0 };
        // No pawn stands on the first or last row.
        let with = |pawns: u64, low: u8, high: u8| pawns | u64::from(low) | u64::from(high) << 56;
        [
            with(position.pawns, position.king, position.en_passant),
            with(position.enemy_pawns, position.enemy_king, clock << 1 | position.turn() as u8),
        ]
    }

    /// The position's node, or the slot for [`Self::add`].
    #[inline]
    pub(super) fn find(&self, position: &Position) -> Result<NodeId, usize> {
        let key = self.key(position);
        let hash = FxBuildHasher.hash_one((key[0] ^ key[0] >> 32, key[1] ^ key[1] >> 32)) as u32;
        let mut slot = ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize;
        while let Some(id) = self.slots[slot].checked_sub(self.base) {
            if self.nodes[id as usize].key == key {
                return Ok(NodeId(id));
            }
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
        Err(slot)
    }

    /// The graph must not be full.
    #[inline]
    pub(super) fn add(&mut self, slot: usize, position: &Position, evaluation: &Evaluation) -> NodeId {
        let id = self.nodes.len() as u32;
        self.slots[slot] = self.base + id;
        self.nodes.push(Node {
            key: self.key(position),
            value: evaluation.value,
            evaluation: evaluation.value,
            visits: 1,
            first_edge: self.edges.len() as u32,
            edge_count: evaluation.moves.len() as u8,
            ..Node::default()
        });
        let mut priors: ArrayVec<f32, MOST_MOVES> = evaluation.logits.clone();
        priors.iter_mut().for_each(|logit| *logit *= 1.0 / POLICY_TEMPERATURE);
        softmax(&mut priors);
        self.edges.extend(evaluation.moves.iter().zip(&priors).map(|(&index, prior)| Edge {
            child: NodeId::UNKNOWN,
            visits: 0,
            index: MoveIndex(index),
            rank: (prior.to_bits() >> 14) as u16,
        }));
        NodeId(id)
    }

    #[inline]
    pub(super) fn edges_of(&self, node: NodeId) -> &[Edge] {
        &self.edges[self[node].edges()]
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl IndexMut<NodeId> for Graph {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}
