//! The positions that a hunt has expanded, in a bounded amount of memory.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::numbers::Status;
use crate::board::Move;

/// More than any position has moves.
pub(super) const MOST_MOVES: usize = 512;
/// An easy puzzle needs no more, and the next hunt may need the memory for something else.
const KEPT_EDGES: usize = 1 << 16;
/// The map may be half empty, hold its old table while it grows, and be listed by a collection.
const NODE_BYTES: usize = 5 * size_of::<(u64, Node)>();

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub m: Move,
    /// That of the position after the move, when it was last visited.
    pub status: Status,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    first: u32,
    /// The nodes spent under it.
    pub work: u32,
    count: u16,
    /// The longest mate after a defence that needed no edge.
    pub settled: u8,
}

impl Node {
    pub(super) fn edges(self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.count)
    }
}

/// Only a cache: an edge keeps its status when the node behind it is dropped.
#[derive(Default)]
pub(crate) struct Graph {
    nodes: FxHashMap<u64, Node>,
    pub(super) edges: Vec<Edge>,
    bytes: usize,
    /// Whose it is.
    label: u64,
}

impl Graph {
    pub(super) fn label(&self) -> u64 {
        self.label
    }

    /// Empties it, unless it has this label already.
    pub(super) fn assign(&mut self, label: u64, bytes: usize) {
        if self.label != label {
            // Clearing a large map would cost more than an easy puzzle does.
            self.nodes = FxHashMap::default();
            self.edges.clear();
            self.edges.shrink_to(KEPT_EDGES);
        }
        self.label = label;
        self.bytes = bytes;
    }

    pub(super) fn node(&self, key: u64) -> Option<Node> {
        self.nodes.get(&key).copied()
    }

    /// Makes a node of the edges from `first` on.
    pub(super) fn add_node(&mut self, key: u64, first: usize, settled: u8) -> Node {
        let node = Node { first: first as u32, work: 0, count: (self.edges.len() - first) as u16, settled };
        self.nodes.insert(key, node);
        node
    }

    pub(super) fn add_work(&mut self, key: u64, work: u64) {
        if let Some(node) = self.nodes.get_mut(&key) {
            node.work = node.work.saturating_add(work.try_into().unwrap_or(u32::MAX));
        }
    }

    /// Nodes and edges each get half of the memory.
    fn load(&self, nodes: usize, edges: usize) -> f64 {
        let bytes = (nodes * NODE_BYTES).max((edges + MOST_MOVES) * size_of::<Edge>());
        2.0 * bytes as f64 / self.bytes as f64
    }

    pub(super) fn is_full(&self) -> bool {
        self.load(self.nodes.len(), self.edges.len()) >= 1.0
    }

    /// Keeps the costliest nodes, to half of the room. They age, so that those of an old question go in the end.
    pub(super) fn collect(&mut self) {
        let mut kept: Vec<_> = std::mem::take(&mut self.nodes).into_iter().collect();
        kept.sort_unstable_by_key(|(_, node)| std::cmp::Reverse(node.work));
        let mut edges = 0;
        let fitting = kept.iter().enumerate().take_while(|(index, (_, node))| {
            edges += node.edges().len();
            self.load(*index, edges) < 0.5
        });
        kept.truncate(fitting.count());
        kept.sort_unstable_by_key(|(_, node)| node.first);
        let mut end = 0;
        for (key, node) in kept {
            self.edges.copy_within(node.edges(), end);
            self.nodes.insert(key, Node { first: end as u32, work: node.work - node.work / 4, ..node });
            end += node.edges().len();
        }
        self.edges.truncate(end);
        // Its share of the memory may have shrunk.
        self.edges.shrink_to(self.bytes / 2 / size_of::<Edge>());
    }
}
