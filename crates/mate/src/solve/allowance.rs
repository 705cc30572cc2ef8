//! What a problem may cost, and how much of that one question gets.

use std::time::Duration;

/// Short, so that a hard problem does not hold up the easy ones that travel with it.
pub(super) const FIRST_SLICE: Duration = Duration::from_millis(50);
const SHORTEST_SLICE: Duration = Duration::from_millis(2);
const LONGEST_SLICE: Duration = Duration::from_secs(1);
/// A shared search has about so many slices in the time that it has taken by the clock.
const SLICES_SO_FAR: u32 = 128;
/// Somewhat more than the coordinator takes for an answer. Slices end no more often than this.
const TIME_BETWEEN_ANSWERS: Duration = Duration::from_micros(130);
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

/// How long a slice is, in a search that has taken `spent` and has so many questions for so many threads.
///
/// Other workers learn nothing of a slice until it ends, and a thread that falls idle waits as long for a search
/// to be split. So slices are as short as the coordinator can bear, and shorter while threads lack questions.
pub(super) fn slice_time(spent: Duration, threads: u32, questions: u32) -> Duration {
    let busy = questions.min(threads);
    let time = match threads {
        1 => (spent / 4).max(FIRST_SLICE),
        _ => (spent / SLICES_SO_FAR).max(2 * FIRST_SLICE) / threads / threads * busy,
    };
    time.max(TIME_BETWEEN_ANSWERS * busy).clamp(SHORTEST_SLICE, LONGEST_SLICE)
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

    /// For one of so many questions that share what is left. It takes no longer than `time`.
    pub(super) fn slice(&self, time: Duration, sharers: u32) -> Slice {
        let time_share = self.limits.time.map(|limit| {
            let left = limit.saturating_sub(self.time);
            (left / sharers).max(SHORTEST_SLICE).min(left)
        });
        let nodes = self.limits.nodes.map(|limit| {
            let left = limit.saturating_sub(self.nodes);
            (left / u64::from(sharers)).max(SMALLEST_NODE_SHARE).min(left)
        });
        Slice { time: time.min(time_share.unwrap_or(Duration::MAX)), nodes }
    }
}
