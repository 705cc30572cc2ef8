//! Decides which worker runs which unit. It knows no chess, socket, disk or clock:
//! events and the time go in, and deliveries come out.

mod dispatch;
mod health;
mod invariants;
mod queue;
#[cfg(test)]
mod tests;
mod turns;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use plymill_job_api::{JobId, Offer, UnitId, WorkerId};

pub use self::dispatch::{Delivery, Grant};
pub use self::health::{Expired, Stage};
use self::queue::Queue;
pub(crate) use self::queue::{MOST_LOSSES_ALONE, Placement};
use self::turns::{Capabilities, OwnerId, Place, Share, Turns};

/// Time since the scheduler started.
pub type Moment = Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeaseId(pub u64);

/// Who may run a job, and when it is its turn.
#[derive(Clone, Debug)]
pub struct Terms {
    /// A worker needs all of them.
    pub capabilities: Vec<String>,
    pub owner: String,
    /// Orders the jobs of one owner. Higher goes first.
    pub priority: i32,
}

/// The worker has left or expired, or registered before a restart.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("this worker is not registered")]
pub struct UnknownWorker;

#[derive(Debug)]
struct ScheduledJob {
    needs: Capabilities,
    owner: OwnerId,
    owner_name: String,
    priority: i32,
    paused: bool,
    queue: Queue,
    share: Share,
}

/// What the scheduler's indexes hold of a job.
struct Standing {
    /// `None` unless a unit of it could be leased.
    place: Option<Place>,
    queued: usize,
    has_lone_units: bool,
}

impl ScheduledJob {
    fn standing(&self, job: JobId) -> Standing {
        let queued = if self.paused { 0 } else { self.queue.waiting() };
        Standing {
            place: (queued > 0).then_some(Place { priority: Reverse(self.priority), share: self.share, job }),
            queued,
            has_lone_units: queued > 0 && self.queue.lone_units().next().is_some(),
        }
    }
}

#[derive(Debug, Default)]
struct Worker {
    threads: usize,
    capabilities: Vec<String>,
    leases: BTreeSet<LeaseId>,
    /// Leases that ended early, of which the worker has not been told.
    revoked: Vec<LeaseId>,
    /// Leases that were revoked for lack of progress, and that still block a thread each.
    hung: BTreeSet<LeaseId>,
    pulling: bool,
    /// Its one lease is a unit that runs alone.
    exclusive: bool,
    /// When it last sent a heartbeat.
    heard: Moment,
    /// When any of its leases last advanced or was completed.
    advanced: Moment,
}

#[derive(Debug)]
struct Lease {
    worker: WorkerId,
    job: JobId,
    units: Vec<UnitId>,
    stage: Stage,
    /// When it was granted, or last listed in a heartbeat.
    heard: Moment,
    advanced: Moment,
}

#[derive(Debug, Default)]
pub struct Scheduler {
    lease_time: Duration,
    jobs: BTreeMap<JobId, ScheduledJob>,
    turns: Turns,
    /// The waiting units of the jobs that are not paused.
    queued: usize,
    /// The jobs with a waiting unit that must run alone.
    lone_jobs: BTreeSet<JobId>,
    workers: BTreeMap<WorkerId, Worker>,
    /// Every pulling worker that has room is among these.
    takers: BTreeSet<WorkerId>,
    /// The workers that may have become pulling ones with revoked leases since the last dispatch.
    to_tell: BTreeSet<WorkerId>,
    leases: BTreeMap<LeaseId, Lease>,
    threads: usize,
    leases_granted: u64,
}

impl Scheduler {
    pub fn new(lease_time: Duration) -> Self {
        Self { lease_time, ..Self::default() }
    }

    pub fn add_job(&mut self, id: JobId, Terms { capabilities, owner, priority }: Terms) {
        let job = ScheduledJob {
            needs: capabilities.into(),
            owner: self.turns.add_job_of(&owner, id),
            owner_name: owner,
            priority,
            paused: false,
            queue: Queue::new(),
            share: Share::default(),
        };
        self.jobs.insert(id, job);
    }

    pub fn remove_job(&mut self, job: JobId) {
        self.set_paused(job, true);
        if let Some(job) = self.jobs.remove(&job) {
            self.turns.remove_job_of(&job.owner_name);
        }
    }

    /// Pausing revokes the job's leases.
    pub fn set_paused(&mut self, job: JobId, paused: bool) {
        self.change_job(job, |job| job.paused = paused);
        if paused {
            for id in self.jobs.get(&job).map(|job| job.queue.leases()).unwrap_or_default() {
                self.revoke(id);
            }
        }
    }

    /// Makes `offers` the item's only units. A lease that is left with none is revoked.
    pub(crate) fn want(&mut self, job: JobId, item: u64, offers: &[Offer]) {
        for (id, unit) in self.change_job(job, |job| job.queue.replace_item(item, offers)).unwrap_or_default()
        {
            let lease = self.leases.get_mut(&id).expect("a leased unit has a lease");
            lease.units.retain(|held| *held != unit);
            if lease.units.is_empty() {
                self.revoke(id);
            }
        }
    }

    /// Drops a unit that is waiting.
    pub(crate) fn withdraw(&mut self, job: JobId, unit: UnitId) {
        self.change_job(job, |job| job.queue.withdraw(unit));
    }

    pub fn register(&mut self, id: WorkerId, threads: usize, capabilities: Vec<String>, now: Moment) {
        self.workers.insert(id, Worker { threads, capabilities, heard: now, ..Worker::default() });
        self.threads += threads;
    }

    /// Its units wait again, and are not suspected of anything.
    pub fn remove_worker(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.remove(&id) else { return };
        self.threads -= worker.threads;
        self.takers.remove(&id);
        for lease in worker.leases {
            self.end(lease);
        }
        for job in self.jobs.values_mut() {
            job.queue.forget_preference(id);
        }
    }

    /// Says whether the worker is waiting for a delivery.
    pub fn set_pulling(&mut self, worker: WorkerId, pulling: bool) -> Result<(), UnknownWorker> {
        self.workers.get_mut(&worker).ok_or(UnknownWorker)?.pulling = pulling;
        self.takers.insert(worker);
        self.to_tell.insert(worker);
        Ok(())
    }

    /// Ends a lease, and returns the units for which the worker's answers count. They wait again
    /// until their tracker drops them. A late or repeated call returns nothing.
    pub fn complete(
        &mut self,
        worker: WorkerId,
        id: LeaseId,
        answered: usize,
        now: Moment,
    ) -> Option<(JobId, Vec<UnitId>)> {
        self.workers.get_mut(&worker)?.advanced = now;
        self.leases.get(&id).filter(|lease| lease.worker == worker)?;
        let lease = self.end(id)?;
        if lease.units.len() > 1 {
            self.jobs.get_mut(&lease.job)?.queue.note_bundle(answered);
        }
        Some((lease.job, lease.units))
    }

    pub(crate) fn is_waiting(&self, job: JobId, unit: UnitId) -> bool {
        self.jobs.get(&job).is_some_and(|job| job.queue.is_waiting(unit))
    }

    /// Says who is to run a unit next, after a worker has answered or failed it.
    pub(crate) fn place(&mut self, job: JobId, unit: UnitId, mut placement: Placement, has_failed: bool) {
        placement.preferred.take_if(|preferred| {
            !self.workers.contains_key(preferred) || placement.avoid.contains(&Some(*preferred))
        });
        self.change_job(job, |job| job.queue.place(unit, placement, has_failed));
    }

    /// Offers an item's new units first to the worker whose answer led to them, since its table is warm.
    pub(crate) fn prefer(&mut self, job: JobId, item: u64, worker: WorkerId) {
        if let Some(job) = self.jobs.get_mut(&job).filter(|_| self.workers.contains_key(&worker)) {
            job.queue.prefer(item, worker);
        }
    }

    /// Whether a worker other than these could run the job.
    pub(crate) fn has_worker_besides(&self, job: JobId, these: &[Option<WorkerId>]) -> bool {
        self.jobs.get(&job).is_some_and(|job| self.could_run_besides(job, these))
    }

    pub(crate) fn workers(&self) -> usize {
        self.workers.len()
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Whether some thread would have nothing to do even if every waiting unit were leased.
    pub(crate) fn has_idle_threads(&self) -> bool {
        self.leases.len() + self.queued_units() < self.threads
    }

    pub fn queued_units(&self) -> usize {
        self.queued
    }

    pub fn leased_units(&self) -> usize {
        self.leases.values().map(|lease| lease.units.len()).sum()
    }

    pub fn units_of(&self, job: JobId) -> usize {
        self.jobs.get(&job).map_or(0, |job| job.queue.len())
    }

    pub fn has_waiting_units(&self, job: JobId) -> bool {
        self.jobs.get(&job).is_some_and(|job| job.queue.waiting() > 0)
    }

    pub fn leases_of(&self, worker: WorkerId) -> usize {
        self.workers.get(&worker).map_or(0, |worker| worker.leases.len())
    }

    /// Whatever may change a job's standing goes through here, which keeps the indexes up to date.
    fn change_job<T>(&mut self, id: JobId, change: impl FnOnce(&mut ScheduledJob) -> T) -> Option<T> {
        let job = self.jobs.get_mut(&id)?;
        let before = job.standing(id);
        let outcome = change(job);
        let after = job.standing(id);
        self.queued = self.queued + after.queued - before.queued;
        if before.place != after.place {
            after.place.into_iter().for_each(|place| self.turns.enter(&job.needs, job.owner, place));
            before.place.into_iter().for_each(|place| self.turns.leave(&job.needs, job.owner, place));
        }
        if after.has_lone_units {
            self.lone_jobs.insert(id);
        } else {
            self.lone_jobs.remove(&id);
        }
        Some(outcome)
    }

    /// Of the job, and of its owner.
    fn change_shares(&mut self, job: JobId, change: impl Fn(&mut Share)) {
        self.change_job(job, |job| change(&mut job.share));
        self.turns.change_share(self.jobs[&job].owner, change);
    }

    fn revoke(&mut self, id: LeaseId) {
        let Some(Lease { worker, .. }) = self.end(id) else { return };
        if let Some(entry) = self.workers.get_mut(&worker) {
            entry.revoked.push(id);
            self.to_tell.insert(worker);
        }
    }

    fn end(&mut self, id: LeaseId) -> Option<Lease> {
        let lease = self.leases.remove(&id)?;
        if let Some(worker) = self.workers.get_mut(&lease.worker) {
            worker.leases.remove(&id);
            worker.exclusive = false;
            self.takers.insert(lease.worker);
        }
        self.change_shares(lease.job, |share| share.leases -= 1);
        self.change_job(lease.job, |job| {
            for &unit in &lease.units {
                job.queue.release(unit);
            }
        });
        Some(lease)
    }
}
