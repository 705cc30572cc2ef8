//! Passes one puzzle's costly solved positions between its workers. Without it, each would solve
//! the same transpositions again.

use std::collections::{BTreeMap, VecDeque};

use plymill_job_api::WorkerId;
use plymill_mate::{Fact, Question};

/// A worker that joins late gets no more than these, which take 1.5 MiB to send.
const MOST_KEPT: usize = 1 << 17;
/// Every worker gets what every other reports. So the bar rises with their number, and what one receives stays level.
const NODES_PER_WORKER: u64 = 16;
const LEAST_NODES: u64 = 150;

#[derive(Default)]
pub(super) struct Exchange {
    facts: VecDeque<(WorkerId, Fact)>,
    /// How many have arrived in all, and how many of them each worker has been offered.
    arrived: usize,
    sent: BTreeMap<WorkerId, usize>,
    workers: usize,
}

impl Exchange {
    pub(super) fn receive(&mut self, author: WorkerId, facts: &[Fact], workers: usize) {
        self.facts.extend(facts.iter().map(|&fact| (author, fact)));
        self.facts.drain(..self.facts.len().saturating_sub(MOST_KEPT));
        self.arrived += facts.len();
        self.workers = workers;
    }

    pub(super) fn brief(&mut self, worker: WorkerId, question: &mut Question) {
        if self.workers > 1 {
            let fresh = self.arrived - self.sent.insert(worker, self.arrived).unwrap_or(0);
            let facts = self.facts.range(self.facts.len().saturating_sub(fresh)..);
            question.facts = facts.filter(|(author, _)| *author != worker).map(|(_, fact)| *fact).collect();
            question.share_from = Some(LEAST_NODES.max(NODES_PER_WORKER * self.workers as u64));
        }
    }
}
