//! Runs the real scheduler and trackers from a seed. First comes a storm of lost, late and repeated
//! messages, dying workers and crashes; then a calm, in which every job must finish.
//!
//! `PLYMILL_SEEDS` sets the number of seeds.

mod coordinator;
mod toy;
mod worker;

use std::collections::BTreeMap;
use std::time::Duration;
use std::{env, mem, panic, thread};

use fastrand::Rng;
use plymill_job_api::{JobId, Report, UnitId, WorkerId};

use self::coordinator::Coordinator;
use self::worker::{Worker, is_liar};
use crate::{Delivery, LeaseId, Moment, NoReport, Stage, UnknownWorker};

const LEASE_TIME: Duration = Duration::from_secs(10);
const JOBS: [JobId; 3] = [JobId(1), JobId(2), JobId(3)];
const LONGEST_STORM: u32 = 1500;
const LONGEST_CALM: u32 = 1500;

/// It kills or hangs every worker that runs it.
fn is_poison(job: JobId, item: u64) -> bool {
    (job, item) == (JobId(1), 6)
}

fn is_rechecked(job: JobId) -> bool {
    job == JobId(2)
}

type Results = Vec<(UnitId, Result<Report, NoReport>)>;

#[derive(Clone)]
enum Call {
    Pull,
    Heartbeat(Vec<(LeaseId, Stage)>),
    Complete(LeaseId, Results),
    Leave,
}

#[derive(Clone)]
enum Message {
    Call(Call),
    Delivery(Delivery),
    Acknowledged(LeaseId),
    NotRegistered,
}

struct World {
    rng: Rng,
    now: Moment,
    storm: bool,
    coordinator: Coordinator,
    workers: BTreeMap<WorkerId, Worker>,
    last_worker: u64,
    network: Vec<(WorkerId, Message)>,
    /// Replies that wait for the next flush.
    unflushed: Vec<(WorkerId, Message)>,
}

impl World {
    fn run(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let coordinator = Coordinator::new(&mut rng);
        let storm = rng.u32(..LONGEST_STORM);
        let size = rng.usize(1..=4);
        let mut world = Self {
            rng,
            now: Moment::ZERO,
            storm: true,
            coordinator,
            workers: BTreeMap::new(),
            last_worker: 0,
            network: Vec::new(),
            unflushed: Vec::new(),
        };
        for _ in 0..storm {
            world.staff(size);
            world.storm_step();
        }
        world.storm = false;
        JOBS.into_iter().for_each(|job| world.coordinator.scheduler.set_paused(job, false));
        for _ in 0..LONGEST_CALM {
            if world.coordinator.is_finished() {
                return;
            }
            world.staff(size);
            world.calm_round();
        }
        panic!("the jobs never finish");
    }

    fn staff(&mut self, size: usize) {
        while self.workers.len() < size {
            self.last_worker += 1;
            let id = WorkerId(self.last_worker);
            let threads = self.rng.usize(1..=3);
            let lie = is_liar(id).then_some((2 + id.0 / 6 % 250) as u8);
            self.workers.insert(id, Worker::new(threads, lie, self.rng.bool()));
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
                self.coordinator.restart();
            }
            3..8 => drop(self.workers.remove(&worker)),
            8..11 => self.retire(worker),
            11..20 => {
                let job = self.rng.choice(JOBS).unwrap();
                self.coordinator.scheduler.set_paused(job, self.rng.u8(..4) == 0);
            }
            20..55 => self.tick(),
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
        if self.workers.get_mut(&id).unwrap().work(&mut self.rng, self.storm).is_err() {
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
            (Message::Delivery(Delivery { grants, revoked }), Some(worker)) => {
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
                self.network.push((id, Message::Delivery(Delivery { grants: Vec::new(), revoked })));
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

#[test]
fn every_item_is_recorded_once_and_truly_whatever_goes_wrong() {
    let seeds = env::var("PLYMILL_SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let threads = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for first in 0..threads as u64 {
            scope.spawn(move || {
                for seed in (first..seeds).step_by(threads) {
                    assert!(panic::catch_unwind(|| World::run(seed)).is_ok(), "seed {seed}");
                }
            });
        }
    });
}
