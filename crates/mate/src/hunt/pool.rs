//! Where the hunts' graphs wait between slices.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::graph::Graph;

/// The graphs of one process. A slice may come to any thread, so none belongs to a thread.
pub(crate) struct GraphPool {
    /// The longest unused first.
    graphs: Mutex<VecDeque<Graph>>,
    bytes_each: usize,
}

impl GraphPool {
    pub(crate) fn new(bytes: usize, graphs: usize) -> Self {
        let bytes_each = (bytes / graphs).clamp(64 << 10, u32::MAX as usize);
        Self { graphs: Mutex::new((0..graphs).map(|_| Graph::default()).collect()), bytes_each }
    }

    /// The graph with this label, or else an empty one.
    pub(crate) fn take(&self, label: u64) -> Graph {
        let mut graph = {
            let mut graphs = self.graphs.lock().unwrap_or_else(PoisonError::into_inner);
            let index = graphs.iter().position(|graph| graph.label() == label);
            graphs.remove(index.unwrap_or(0)).unwrap_or_default()
        };
        graph.assign(label, self.bytes_each);
        graph
    }

    pub(crate) fn put_back(&self, graph: Graph) {
        self.graphs.lock().unwrap_or_else(PoisonError::into_inner).push_back(graph);
    }
}
