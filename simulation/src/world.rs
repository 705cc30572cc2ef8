//! A coordinator, its workers, and a network between them that does its worst.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use fastrand::Rng;
use plymill_job_api::{Report, UnitId, WorkerId};
use plymill_scheduler::{LeaseId, Moment, NoReport, Stage, UnknownWorker};

use crate::cast::Cast;
use crate::coordinator::{Coordinator, News, StoredJob};
use crate::worker::Worker;

pub(crate) const LEASE_TIME: Duration = Duration::from_secs(10);
const LONGEST_CALM: u32 = 5000;

pub(crate) type Results = Vec<(UnitId, Result<Report, NoReport>)>;

#[derive(Clone)]
pub(crate) enum Call {
    Pull,
    Heartbeat(Vec<(LeaseId, Stage)>),
    Complete(LeaseId, Results),
    Leave,
}

#[derive(Clone)]
enum Message {
    Call(Call),
    Delivery(News),
    Acknowledged(LeaseId),
    NotRegistered,
}

pub(crate) struct World<'a, C> {
    cast: &'a C,
    rng: Rng,
    now: Moment,
    storm: bool,
    coordinator: Coordinator<'a, C>,
    workers: BTreeMap<WorkerId, Worker>,
    last_worker: u64,
    network: Vec<(WorkerId, Message)>,
    /// Replies that wait for the next flush.
    unflushed: Vec<(WorkerId, Message)>,
}

impl<'a, C: Cast> World<'a, C> {
    pub(crate) fn run(cast: &'a C, seed: u64) {
        let mut world = Self::new(cast, seed);
        let size = world.rng.usize(1..=4);
        for _ in 0..world.rng.u32(..C::LONGEST_STORM) {
            world.staff(size);
            world.storm_step();
        }
        world.calm(size);
    }

    pub(crate) fn run_undisturbed(cast: &'a C) -> Vec<StoredJob> {
        Self::new(cast, 0).calm(1)
    }

    fn new(cast: &'a C, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            cast,
            coordinator: Coordinator::new(cast, &mut rng),
            rng,
            now: Moment::ZERO,
            storm: true,
            workers: BTreeMap::new(),
            last_worker: 0,
            network: Vec::new(),
            unflushed: Vec::new(),
        }
    }

    /// Gives the finished jobs.
    fn calm(mut self, size: usize) -> Vec<StoredJob> {
        self.storm = false;
        self.coordinator.jobs().into_iter().for_each(|job| self.coordinator.scheduler.set_paused(job, false));
        for _ in 0..LONGEST_CALM {
            if let Some(jobs) = self.coordinator.finished() {
                jobs.iter().for_each(|job| self.cast.check(job));
                return jobs;
            }
            self.staff(size);
            self.calm_round();
        }
        panic!("the jobs never finish");
    }

    fn staff(&mut self, size: usize) {
        while self.workers.len() < size {
            self.last_worker += 1;
            let id = WorkerId(self.last_worker);
            let threads = self.rng.usize(1..=3);
            self.workers.insert(id, Worker::new(threads, self.cast.hands(id), self.rng.bool()));
            self.coordinator.scheduler.register(id, threads, vec![String::new()], self.now);
        }
    }

    fn storm_step(&mut self) {
        let worker = *self.rng.choice(self.workers.keys()).unwrap();
        match self.rng.u32(..1000) {
            0..3 => {
                if self.rng.bool() {
                    // The crash comes between the write and its reply.
                    self.coordinator.flush();
                }
                self.unflushed.clear();
                if self.rng.u8(..4) == 0 {
                    self.coordinator.restore();
                }
                self.coordinator.restart();
            }
            3..8 => drop(self.workers.remove(&worker)),
            8..11 => self.retire(worker),
            11..20 => {
                let job = self.rng.choice(self.coordinator.jobs()).unwrap();
                self.coordinator.scheduler.set_paused(job, self.rng.u8(..4) == 0);
            }
            20..23 => self.coordinator.back_up(),
            23..55 => self.tick(),
            55..90 => self.flush(),
            90..180 => self.work(worker),
            180..280 => self.call(worker),
            _ if self.network.is_empty() => {}
            _ => {
                let at = self.rng.usize(..self.network.len());
                let (worker, message) = match self.rng.u8(..10) {
                    0 => return drop(self.network.swap_remove(at)),
                    1 => self.network[at].clone(),
                    _ => self.network.swap_remove(at),
                };
                self.deliver(worker, message);
            }
        }
        self.dispatch();
    }

    fn calm_round(&mut self) {
        for worker in self.workers.keys().copied().collect::<Vec<_>>() {
            self.call(worker);
            self.work(worker);
        }
        while let Some((worker, message)) = self.network.pop() {
            self.deliver(worker, message);
            self.dispatch();
        }
        self.flush();
        self.tick();
    }

    fn dispatch(&mut self) {
        let deliveries = self.coordinator.dispatch(self.now).into_iter();
        self.network.extend(deliveries.map(|(worker, delivery)| (worker, Message::Delivery(delivery))));
    }

    fn tick(&mut self) {
        self.now += LEASE_TIME / 5;
        self.coordinator.expire(self.now);
    }

    fn flush(&mut self) {
        self.coordinator.flush();
        self.network.extend(mem::take(&mut self.unflushed));
    }

    fn work(&mut self, id: WorkerId) {
        if self.workers.get_mut(&id).unwrap().work(self.cast, &mut self.rng, self.storm).is_err() {
            self.workers.remove(&id);
        }
    }

    fn call(&mut self, id: WorkerId) {
        let worker = &self.workers[&id];
        let calls = [Call::Pull, worker.heartbeat()].into_iter().chain(worker.completions());
        self.network.extend(calls.map(|call| (id, Message::Call(call))));
    }

    fn retire(&mut self, id: WorkerId) {
        self.workers.remove(&id);
        self.network.push((id, Message::Call(Call::Leave)));
    }

    fn deliver(&mut self, id: WorkerId, message: Message) {
        match (message, self.workers.get_mut(&id)) {
            (Message::Call(call), _) => {
                if self.serve(id, call).is_err() {
                    self.network.push((id, Message::NotRegistered));
                }
            }
            (_, None) => {}
            (Message::Delivery(News { grants, revoked }), Some(worker)) => {
                grants.into_iter().for_each(|grant| worker.receive(grant));
                let stuck = revoked.into_iter().filter(|lease| worker.forget(*lease)).count();
                // Sooner or later, its operator restarts a worker whose thread is stuck.
                if stuck > 0 && self.rng.u8(..4) == 0 {
                    self.retire(id);
                }
            }
            (Message::Acknowledged(lease), Some(worker)) => drop(worker.forget(lease)),
            (Message::NotRegistered, Some(_)) => drop(self.workers.remove(&id)),
        }
    }

    fn serve(&mut self, id: WorkerId, call: Call) -> Result<(), UnknownWorker> {
        match call {
            Call::Pull => self.coordinator.scheduler.set_pulling(id, true)?,
            Call::Heartbeat(listed) => {
                let revoked = self.coordinator.heartbeat(id, listed, self.now)?.into_iter().collect();
                self.network.push((id, Message::Delivery(News { grants: Vec::new(), revoked })));
            }
            Call::Complete(lease, results) => {
                self.coordinator.complete(id, lease, results, self.now);
                self.unflushed.push((id, Message::Acknowledged(lease)));
            }
            Call::Leave => self.coordinator.scheduler.remove_worker(id),
        }
        Ok(())
    }
}
