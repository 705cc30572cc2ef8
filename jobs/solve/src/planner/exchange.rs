//! Passes one puzzle's costly solved positions between its workers. Without it, each would solve
//! the same transpositions again.

use std::collections::{BTreeMap, VecDeque};

use plymill_job_api::WorkerId;
use plymill_mate::{Fact, Question};

/// A worker that joins late gets no more than these, which take 1.5 MiB to send.
const MOST_KEPT: usize = 1 << 17;
const LEAST_NODES: u64 = 150;

/// The facts of one answer. They stay together, so that each worker's share is copied in a few large pieces.
struct Batch {
    author: WorkerId,
    facts: Vec<Fact>,
}

#[derive(Default)]
pub(super) struct Exchange {
    batches: VecDeque<Batch>,
    /// The facts in those.
    kept: usize,
    /// How many batches have arrived in all, and how many of them each worker has been offered.
    arrived: usize,
    sent: BTreeMap<WorkerId, usize>,
    workers: usize,
}

impl Exchange {
    pub(super) fn receive(&mut self, author: WorkerId, facts: &[Fact], workers: usize) {
        self.workers = workers;
        let facts = facts[facts.len().saturating_sub(MOST_KEPT)..].to_vec();
        if facts.is_empty() {
            return;
        }
        self.kept += facts.len();
        self.arrived += 1;
        self.batches.push_back(Batch { author, facts });
        while let Some(oldest) = self.batches.pop_front_if(|_| self.kept > MOST_KEPT) {
            self.kept -= oldest.facts.len();
        }
    }

    pub(super) fn brief(&mut self, worker: WorkerId, question: &mut Question) {
        if self.workers > 1 {
            let fresh = self.arrived - self.sent.insert(worker, self.arrived).unwrap_or(0);
            let batches = self.batches.range(self.batches.len().saturating_sub(fresh)..);
            let others = batches.filter(|batch| batch.author != worker).map(|batch| &batch.facts[..]);
            question.facts = others.collect::<Vec<_>>().concat();
            question.share_from = Some(self.bar());
        }
    }

    /// The nodes that a position must have cost. Every worker gets what every other reports, so under a fixed bar
    /// the coordinator would send with the square of their number. Under this one it sends with the square root.
    fn bar(&self) -> u64 {
        LEAST_NODES.max((self.workers as f64).powf(1.5) as u64)
    }
}

#[cfg(test)]
mod tests {
    use plymill_chess::Mover;
    use plymill_mate::{Goal, Limits, Plan, Problem, Split};
    use shakmaty::Chess;

    use super::*;

    fn facts(keys: std::ops::Range<usize>) -> Vec<Fact> {
        keys.map(|key| Fact { key: key as u64, entry: 1 }).collect()
    }

    fn briefed(exchange: &mut Exchange, worker: u64) -> Vec<Fact> {
        let problem = Problem::new(Chess::default(), Mover::Attacks, None, Goal::Keys);
        let plan = Plan::new(problem, Limits::default(), Split::Never);
        let mut question = plan.question(&plan.wanted()[0]);
        exchange.brief(WorkerId(worker), &mut question);
        question.facts
    }

    #[test]
    fn a_worker_gets_the_facts_of_others_once_and_a_late_one_only_the_newest() {
        let mut exchange = Exchange::default();
        exchange.receive(WorkerId(1), &facts(0..3), 3);
        exchange.receive(WorkerId(2), &facts(3..5), 3);
        assert_eq!(briefed(&mut exchange, 1), facts(3..5));
        assert_eq!(briefed(&mut exchange, 1), []);
        assert_eq!(briefed(&mut exchange, 3), facts(0..5));

        exchange.receive(WorkerId(1), &facts(5..MOST_KEPT + 10), 3);
        assert_eq!(briefed(&mut exchange, 2), facts(10..MOST_KEPT + 10));
    }
}
