//! Where the hunts' graphs wait between slices.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::graph::Graph;
use super::world::Worlds;

/// What the hunts of one question have built, and the memory that they share.
#[derive(Default)]
pub(super) struct Graphs {
    pub graph: Graph,
    pub worlds: Worlds,
    bytes: usize,
}

impl Graphs {
    /// Gives the proof-number search what the worlds leave.
    pub(super) fn share_memory(&mut self) {
        let left = self.bytes.saturating_sub(self.worlds.bytes());
        self.graph.assign(self.graph.label(), left.max(self.bytes - self.bytes_for_worlds()));
    }

    pub(super) fn bytes_for_worlds(&self) -> usize {
        self.bytes / 8 * 7
    }
}

/// The graphs of one process. A slice may come to any thread, so none belongs to a thread.
pub(crate) struct GraphPool {
    /// The longest unused first.
    waiting: Mutex<VecDeque<Graphs>>,
    bytes: usize,
    count: usize,
}

impl GraphPool {
    pub(crate) fn new(bytes: usize, count: usize) -> Self {
        Self { waiting: Mutex::new((0..count).map(|_| Graphs::default()).collect()), bytes, count }
    }

    /// The graphs with this label, or else empty ones. `lent` bytes of the pool's are in other use.
    pub(super) fn take(&self, label: u64, lent: usize) -> Graphs {
        let mut graphs = {
            let mut waiting = self.lock();
            let index = waiting.iter().position(|graphs| graphs.graph.label() == label);
            waiting.remove(index.unwrap_or(0)).unwrap_or_default()
        };
        if graphs.graph.label() != label {
            graphs.worlds = Worlds::default();
        }
        graphs.bytes = self.bytes_each(lent);
        graphs.graph.assign(label, graphs.bytes);
        graphs
    }

    pub(super) fn put_back(&self, graphs: Graphs) {
        self.lock().push_back(graphs);
    }

    /// Empties the waiting graphs that are too large once so many bytes are lent.
    pub(crate) fn lend(&self, lent: usize) {
        for graphs in self.lock().iter_mut() {
            graphs.bytes = self.bytes_each(lent);
            graphs.share_memory();
            if graphs.graph.is_full() || graphs.worlds.bytes() > graphs.bytes_for_worlds() {
                *graphs = Graphs::default();
            }
        }
    }

    fn bytes_each(&self, lent: usize) -> usize {
        (self.bytes.saturating_sub(lent) / self.count).clamp(64 << 10, u32::MAX as usize)
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Graphs>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
