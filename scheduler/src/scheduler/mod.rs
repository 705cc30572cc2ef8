//! Decides which worker runs which unit. It knows no chess, socket, disk or clock:
//! events and the time go in, and deliveries come out.

mod dispatch;
mod health;
#[cfg(test)]
mod invariants;
mod queue;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use plymill_job_api::{JobId, Offer, UnitId, WorkerId};

pub use self::dispatch::{Delivery, Grant};
pub use self::health::{Expired, Stage};
use self::queue::Queue;
pub(crate) use self::queue::{MOST_LOSSES_ALONE, Placement};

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

/// What an owner or a job has had of the cluster. The least goes next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Share {
    leases: usize,
    last_lease: Option<LeaseId>,
}

#[derive(Debug)]
struct ScheduledJob {
    terms: Terms,
    paused: bool,
    queue: Queue,
    share: Share,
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
    owners: BTreeMap<String, Share>,
    workers: BTreeMap<WorkerId, Worker>,
    leases: BTreeMap<LeaseId, Lease>,
    threads: usize,
    leases_granted: u64,
}

impl Scheduler {
    pub fn new(lease_time: Duration) -> Self {
        Self { lease_time, ..Self::default() }
    }

    pub fn add_job(&mut self, job: JobId, terms: Terms) {
        self.owners.entry(terms.owner.clone()).or_default();
        self.jobs
            .insert(job, ScheduledJob { terms, paused: false, queue: Queue::new(), share: Share::default() });
    }

    pub fn remove_job(&mut self, job: JobId) {
        self.set_paused(job, true);
        if let Some(ScheduledJob { terms, .. }) = self.jobs.remove(&job)
            && self.jobs.values().all(|other| other.terms.owner != terms.owner)
        {
            self.owners.remove(&terms.owner);
        }
    }

    /// Pausing revokes the job's leases.
    pub fn set_paused(&mut self, job: JobId, paused: bool) {
        let Some(entry) = self.jobs.get_mut(&job) else { return };
        entry.paused = paused;
        if paused {
            for id in self.leases_where(|lease| lease.job == job) {
                self.revoke(id);
            }
        }
    }

    /// Makes `offers` the item's only units. A lease that is left with none is revoked.
    pub(crate) fn want(&mut self, job: JobId, item: u64, offers: &[Offer]) {
        let Some(job) = self.jobs.get_mut(&job) else { return };
        for (id, unit) in job.queue.replace_item(item, offers) {
            let lease = self.leases.get_mut(&id).expect("a leased unit has a lease");
            lease.units.retain(|held| *held != unit);
            if lease.units.is_empty() {
                self.revoke(id);
            }
        }
    }

    pub fn register(&mut self, id: WorkerId, threads: usize, capabilities: Vec<String>, now: Moment) {
        self.workers.insert(id, Worker { threads, capabilities, heard: now, ..Worker::default() });
        self.threads += threads;
    }

    /// Its units wait again, and are not suspected of anything.
    pub fn remove_worker(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.remove(&id) else { return };
        self.threads -= worker.threads;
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
        if let Some(job) = self.jobs.get_mut(&job) {
            job.queue.place(unit, placement, has_failed);
        }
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
        self.jobs.values().filter(|job| !job.paused).map(|job| job.queue.waiting()).sum()
    }

    pub fn leased_units(&self) -> usize {
        self.leases.values().map(|lease| lease.units.len()).sum()
    }

    pub fn units_of(&self, job: JobId) -> usize {
        self.jobs.get(&job).map_or(0, |job| job.queue.len())
    }

    pub fn leases_of(&self, worker: WorkerId) -> usize {
        self.workers.get(&worker).map_or(0, |worker| worker.leases.len())
    }

    fn leases_where(&self, condition: impl Fn(&Lease) -> bool) -> Vec<LeaseId> {
        self.leases.iter().filter(|(_, lease)| condition(lease)).map(|(id, _)| *id).collect()
    }

    fn revoke(&mut self, id: LeaseId) {
        if let Some(worker) = self.end(id).and_then(|lease| self.workers.get_mut(&lease.worker)) {
            worker.revoked.push(id);
        }
    }

    fn end(&mut self, id: LeaseId) -> Option<Lease> {
        let lease = self.leases.remove(&id)?;
        if let Some(worker) = self.workers.get_mut(&lease.worker) {
            worker.leases.remove(&id);
            worker.exclusive = false;
        }
        let job = self.jobs.get_mut(&lease.job).expect("a lease has a job");
        job.share.leases -= 1;
        self.owners.get_mut(&job.terms.owner).expect("a job has an owner").leases -= 1;
        for &unit in &lease.units {
            job.queue.release(unit);
        }
        Some(lease)
    }
}
