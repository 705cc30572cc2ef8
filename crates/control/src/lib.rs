//! Cancels a search and counts its nodes from another thread, whatever the game.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// What a search shares with the thread that supervises it.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    nodes: AtomicU64,
}

impl Control {
    /// Stops every search whose budget is on this control.
    #[inline]
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// For a search that has no budget on this control: says how far it has come.
    #[inline]
    pub fn report(&self, nodes: u64) {
        self.nodes.store(nodes, Relaxed);
    }

    /// For one of the searches that share this control: adds to the count.
    #[inline]
    pub fn add_nodes(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }

    /// The nodes reported so far by every budget on this control.
    #[inline]
    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }
}
