//! What a problem may cost, and how much of that one question gets.

use std::time::Duration;

/// Short, so that a hard problem does not hold up the easy ones that travel with it.
pub(super) const FIRST_SLICE: Duration = Duration::from_millis(50);
const SHORTEST_SLICE: Duration = Duration::from_millis(5);
const LONGEST_SLICE: Duration = Duration::from_secs(1);
/// Sharing out the last of a budget more finely than this would only make more questions.
const SMALLEST_NODE_SHARE: u64 = 1000;

/// What one problem may cost, summed over its answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub time: Option<Duration>,
    pub nodes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time,
    Nodes,
}

/// How much one question may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    pub time: Duration,
    pub nodes: Option<u64>,
}

impl Limits {
    /// What is left of them after this has been spent.
    pub fn less(self, time: Duration, nodes: u64) -> Self {
        Self {
            time: self.time.map(|limit| limit.saturating_sub(time)),
            nodes: self.nodes.map(|limit| limit.saturating_sub(nodes)),
        }
    }
}

/// The next slice of a review or a tree that has taken so long. Half a slice is left for the way back to
/// where it stood, and for sending and checking the answer.
pub fn slice_after(spent: Duration) -> Duration {
    spent.clamp(FIRST_SLICE, LONGEST_SLICE / 2)
}

/// A problem's limits, and what it has cost so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Allowance {
    pub limits: Limits,
    pub time: Duration,
    pub nodes: u64,
}

impl Allowance {
    pub(super) fn spend(&mut self, time: Duration, nodes: u64) {
        self.time = self.time.saturating_add(time);
        self.nodes = self.nodes.saturating_add(nodes);
    }

    pub(super) fn left(&self) -> Limits {
        self.limits.less(self.time, self.nodes)
    }

    /// The limit of which this share is spent, if any.
    pub(super) fn spent(&self, share: f64) -> Option<Limit> {
        let nodes = self.limits.nodes.is_some_and(|nodes| self.nodes as f64 >= share * nodes as f64);
        let time = self.limits.time.is_some_and(|time| self.time.as_secs_f64() >= share * time.as_secs_f64());
        nodes.then_some(Limit::Nodes).or(time.then_some(Limit::Time))
    }

    /// For a search on so many threads. A thread that falls idle waits for the end of a slice before a
    /// search is split for it, so a slice is a small part of the time that the problem has taken by the clock.
    pub(super) fn unlimited_slice(&self, threads: u32) -> Slice {
        let time = match threads {
            1 => (self.time / 4).max(FIRST_SLICE),
            _ => (self.time / 32).max(2 * FIRST_SLICE) / threads,
        };
        Slice { time: time.clamp(SHORTEST_SLICE, LONGEST_SLICE), nodes: None }
    }

    /// For one of so many questions that share what is left.
    pub(super) fn slice(&self, threads: u32, sharers: u32) -> Slice {
        let time_share = self.limits.time.map(|limit| {
            let left = limit.saturating_sub(self.time);
            (left / sharers).max(SHORTEST_SLICE).min(left)
        });
        let nodes = self.limits.nodes.map(|limit| {
            let left = limit.saturating_sub(self.nodes);
            (left / u64::from(sharers)).max(SMALLEST_NODE_SHARE).min(left)
        });
        Slice { time: self.unlimited_slice(threads).time.min(time_share.unwrap_or(Duration::MAX)), nodes }
    }
}
