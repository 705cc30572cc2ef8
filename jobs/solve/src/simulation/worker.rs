//! A simulated worker: one thread with a table of its own.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use plymill_job_api::UnitId;
use plymill_mate::{Control, Searcher, Table};
use plymill_proto::v1;
use plymill_scheduler::{LeaseId, Moment};
use prost::Message;

use super::clock::{Clock, NODE};
use crate::wire;

const BUNDLE_TIME: Duration = Duration::from_millis(50);
/// As `--memory` is by default. Only the part in use is touched.
const MEMORY: usize = 512 << 20;

/// A lease with its encoded questions, or with their answers.
pub(super) struct Parcel {
    pub lease: LeaseId,
    pub units: Vec<(UnitId, Vec<u8>)>,
}

impl Parcel {
    pub(super) fn bytes(&self) -> usize {
        self.units.iter().map(|(_, message)| message.len()).sum()
    }
}

/// The reply to a pull.
pub(super) struct News {
    pub leases: Vec<Parcel>,
    pub revoked: Vec<LeaseId>,
}

/// Searches, with those that were cancelled.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub time: Duration,
    pub nodes: u64,
}

impl Work {
    pub(super) fn add(&mut self, other: Self) {
        *self = Self { time: self.time + other.time, nodes: self.nodes + other.nodes };
    }
}

struct Running {
    answers: Parcel,
    start: Moment,
    work: Work,
}

pub(super) struct Worker {
    clock: Clock,
    searcher: Searcher,
    queued: VecDeque<Parcel>,
    running: Option<Running>,
    unsent: Vec<Parcel>,
    pub awaits_acknowledgement: bool,
    pub done: Work,
    pub cancelled: Duration,
}

impl Worker {
    pub(super) fn new(clock: Clock) -> Self {
        let searcher = Searcher::new(Arc::new(Table::new(MEMORY, 1)));
        let (queued, unsent, done, cancelled) = Default::default();
        Self {
            clock,
            searcher,
            queued,
            running: None,
            unsent,
            awaits_acknowledgement: false,
            done,
            cancelled,
        }
    }

    pub(super) fn receive(&mut self, news: News, now: Moment) {
        self.queued.retain(|queued| !news.revoked.contains(&queued.lease));
        self.queued.extend(news.leases);
        if self.running.as_ref().is_some_and(|running| news.revoked.contains(&running.answers.lease)) {
            self.cancel(now);
        }
    }

    pub(super) fn cancel(&mut self, now: Moment) {
        if let Some(Running { start, work, .. }) = self.running.take() {
            let time = (now - start).min(work.time);
            self.done
                .add(Work { time, nodes: (work.nodes as f64 * time.div_duration_f64(work.time)) as u64 });
            self.cancelled += time;
        }
    }

    /// For a lease whose time is up. It may have been cancelled.
    pub(super) fn finish(&mut self, lease: LeaseId) {
        if let Some(running) = self.running.take_if(|running| running.answers.lease == lease) {
            self.done.add(running.work);
            self.unsent.push(running.answers);
        }
    }

    pub(super) fn answers_to_send(&mut self) -> Option<Vec<Parcel>> {
        let may_send = !self.awaits_acknowledgement && !self.unsent.is_empty();
        self.awaits_acknowledgement |= may_send;
        may_send.then(|| std::mem::take(&mut self.unsent))
    }

    /// The search is made at once, and its answers are held back until the moment that this gives.
    pub(super) fn start_next(&mut self, now: Moment) -> Option<(LeaseId, Moment)> {
        let Parcel { lease, units } = self.queued.pop_front_if(|_| self.running.is_none())?;
        let mut work = Work::default();
        let mut answers = Parcel { lease, units: Vec::new() };
        for (id, question) in units {
            if work.time < BUNDLE_TIME {
                let (answer, cost) = self.answer(&question);
                answers.units.push((id, answer));
                work.add(cost);
            }
        }
        self.running = Some(Running { answers, start: now, work });
        Some((lease, now + work.time))
    }

    fn answer(&mut self, question: &[u8]) -> (Vec<u8>, Work) {
        // A slice ends after the nodes that fit it, since the wall clock also runs while other programs do.
        let node = match self.done.nodes {
            nodes @ 100_000.. if self.clock == Clock::Measured => self.done.time.div_f64(nodes as f64),
            _ => NODE,
        };
        let search = || {
            let mut question = wire::decode_question(&Message::decode(question).unwrap()).unwrap();
            question.slice.nodes = Some(question.slice.time.div_duration_f64(node) as u64);
            question.slice.time = Duration::MAX;
            let mut answer = self.searcher.answer(&question, &Control::default());
            answer.time = node * answer.nodes as u32;
            let message: v1::MateAnswer = wire::encode_answer(&answer);
            // Taking in another worker's fact costs a part of a node.
            (message.encode_to_vec(), answer.nodes, answer.time + node / 8 * question.facts.len() as u32)
        };
        let ((answer, nodes, _), time) = self.clock.charge(search, |&(.., price)| price);
        (answer, Work { time, nodes })
    }
}
