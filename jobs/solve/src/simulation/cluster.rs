//! Carries the messages between a simulated coordinator and its workers, in the order of a common clock.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use plymill_job_api::WorkerId;
use plymill_proto::v1;
use plymill_scheduler::{LeaseId, Moment};

use super::clock::{Clock, MESSAGE};
use super::coordinator::{Call, Coordinator, Store};
use super::worker::{News, Parcel, Work, Worker};

const ONE_WAY: Duration = Duration::from_micros(250);
/// A worker sends no more answers until the store has synced its last ones.
const SYNC: Duration = Duration::from_millis(2);
/// All that the coordinator sends goes through one link of 10 Gbit/s.
const LINK_BYTES_PER_SECOND: f64 = 1.25e9;

#[derive(Default)]
pub(super) struct Outcome {
    pub verdict: v1::Verdict,
    pub elapsed: Duration,
    /// Summed over the workers.
    pub work: Work,
    /// The part of that work whose answers were no longer wanted.
    pub cancelled: Duration,
    pub coordinating: Duration,
    pub answers: u64,
    pub bytes_sent: usize,
}

enum Event {
    Called(WorkerId, Call),
    CoordinatorIsFree,
    Delivered(WorkerId, News),
    Searched(WorkerId, LeaseId),
    Acknowledged(WorkerId),
}

struct Cluster<'a> {
    clock: Clock,
    coordinator: Coordinator,
    workers: Vec<Worker>,
    /// By their time, and then in the order in which they were caused.
    events: BTreeMap<(Moment, u64), Event>,
    caused: u64,
    inbox: Vec<(WorkerId, Call)>,
    is_serving: bool,
    link_free: Moment,
    store: &'a mut Store,
    outcome: &'a mut Outcome,
}

/// The coordinator is restarted once at `restart`, and the workers then lose their tables.
pub(super) fn solve(fen: &str, moves: i32, workers: usize, clock: Clock, restart: Moment) -> Outcome {
    let mut store = Store::default();
    let mut outcome = Outcome::default();
    for stop in [restart, Moment::MAX] {
        let cluster = Cluster {
            clock,
            coordinator: Coordinator::start(fen, moves, workers, &store, outcome.elapsed),
            workers: (0..workers).map(|_| Worker::new(clock)).collect(),
            events: BTreeMap::new(),
            caused: 0,
            inbox: Vec::new(),
            is_serving: false,
            link_free: Moment::ZERO,
            store: &mut store,
            outcome: &mut outcome,
        };
        cluster.run(stop);
        if let Some(verdict) = store.verdict {
            return Outcome { verdict, ..outcome };
        }
    }
    unreachable!("the second run has no end")
}

impl Cluster<'_> {
    fn run(mut self, stop: Moment) {
        let mut now = self.outcome.elapsed;
        (0..self.workers.len() as u64)
            .for_each(|id| self.cause(now, Event::Called(WorkerId(id), Call::Pull)));
        while now < stop && self.store.verdict.is_none() {
            let event;
            ((now, _), event) = self.events.pop_first().expect("some worker has a lease");
            self.handle(event, now);
        }
        self.outcome.elapsed = now;
        for worker in &mut self.workers {
            worker.cancel(now);
            self.outcome.work.add(worker.done);
            self.outcome.cancelled += worker.cancelled;
        }
    }

    fn cause(&mut self, at: Moment, event: Event) {
        self.caused += 1;
        self.events.insert((at, self.caused), event);
    }

    fn handle(&mut self, event: Event, now: Moment) {
        match event {
            Event::Called(id, call) => self.inbox.push((id, call)),
            Event::CoordinatorIsFree => self.is_serving = false,
            Event::Delivered(id, news) => {
                self.cause(now + ONE_WAY, Event::Called(id, Call::Pull));
                self.workers[id.0 as usize].receive(news, now);
                self.go_on(id, now);
            }
            Event::Searched(id, lease) => {
                self.workers[id.0 as usize].finish(lease);
                self.go_on(id, now);
            }
            Event::Acknowledged(id) => {
                self.workers[id.0 as usize].awaits_acknowledgement = false;
                self.go_on(id, now);
            }
        }
        if !self.is_serving && !self.inbox.is_empty() {
            self.serve(now);
        }
    }

    fn go_on(&mut self, id: WorkerId, now: Moment) {
        if let Some(answers) = self.workers[id.0 as usize].answers_to_send() {
            self.outcome.answers += answers.len() as u64;
            self.cause(now + ONE_WAY, Event::Called(id, Call::Complete(answers)));
        }
        if let Some((lease, end)) = self.workers[id.0 as usize].start_next(now) {
            self.cause(end, Event::Searched(id, lease));
        }
    }

    fn serve(&mut self, now: Moment) {
        let calls = mem::take(&mut self.inbox);
        let price = MESSAGE * calls.len() as u32;
        let completing = calls.iter().filter(|(_, call)| matches!(call, Call::Complete(_)));
        let completing: Vec<_> = completing.map(|(id, _)| *id).collect();
        let (deliveries, mut spent) =
            self.clock.charge(|| self.coordinator.serve(calls, self.store, now), |_| price);
        for (id, delivery) in deliveries {
            let (news, cost) = self.clock.charge(|| self.coordinator.news(id, delivery), |_| MESSAGE);
            spent += cost;
            let bytes: usize = news.leases.iter().map(Parcel::bytes).sum();
            self.outcome.bytes_sent += bytes;
            self.link_free = self.link_free.max(now + spent)
                + Duration::from_secs_f64(bytes as f64 / LINK_BYTES_PER_SECOND);
            self.cause(self.link_free + ONE_WAY, Event::Delivered(id, news));
        }
        completing
            .into_iter()
            .for_each(|id| self.cause(now + spent + SYNC + ONE_WAY, Event::Acknowledged(id)));
        self.outcome.coordinating += spent;
        self.is_serving = true;
        self.cause(now + spent, Event::CoordinatorIsFree);
    }
}
