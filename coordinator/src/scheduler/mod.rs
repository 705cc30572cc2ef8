//! Decides which worker runs which unit. It knows no chess, socket, disk or clock:
//! events and the time go in, and deliveries come out.

mod dispatch;
mod queue;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

pub(crate) use self::dispatch::Delivery;
use self::queue::{Place, Queue};
use crate::ids::{JobId, LeaseId, UnitId, WorkerId};

/// Time since the scheduler started.
pub(crate) type Moment = Duration;

/// A unit that a planner wants run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Offer {
    pub part: u64,
    /// Orders the units of one item. Lower goes first.
    pub rank: u64,
    /// It is likely to be quick, so it may travel in a bundle.
    pub easy: bool,
}

/// The worker has left or expired, or registered before a restart.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct UnknownWorker;

#[derive(Debug)]
struct Job {
    capability: &'static str,
    paused: bool,
    queue: Queue,
    /// The job whose last lease is oldest goes next.
    last_lease: Option<LeaseId>,
}

#[derive(Debug)]
struct Worker {
    threads: usize,
    capabilities: Vec<String>,
    leases: BTreeSet<LeaseId>,
    /// Leases that ended early, of which the worker has not been told.
    revoked: Vec<LeaseId>,
    pulling: bool,
    deadline: Moment,
}

#[derive(Debug)]
struct Lease {
    worker: WorkerId,
    job: JobId,
    units: Vec<UnitId>,
    deadline: Moment,
}

#[derive(Debug)]
pub(crate) struct Scheduler {
    lease_time: Duration,
    jobs: BTreeMap<JobId, Job>,
    workers: BTreeMap<WorkerId, Worker>,
    leases: BTreeMap<LeaseId, Lease>,
    threads: usize,
    next_lease: u64,
}

impl Scheduler {
    pub(crate) fn new(lease_time: Duration) -> Self {
        let (jobs, workers, leases) = Default::default();
        Self { lease_time, jobs, workers, leases, threads: 0, next_lease: 1 }
    }

    pub(crate) fn add_job(&mut self, job: JobId, capability: &'static str) {
        self.jobs.insert(job, Job { capability, paused: false, queue: Queue::new(), last_lease: None });
    }

    pub(crate) fn remove_job(&mut self, job: JobId) {
        self.set_paused(job, true);
        self.jobs.remove(&job);
    }

    /// Pausing revokes the job's leases.
    pub(crate) fn set_paused(&mut self, job: JobId, paused: bool) {
        let Some(entry) = self.jobs.get_mut(&job) else { return };
        entry.paused = paused;
        if paused {
            self.revoke_where(|lease| lease.job == job);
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

    pub(crate) fn register(&mut self, id: WorkerId, threads: usize, capabilities: Vec<String>, now: Moment) {
        let (leases, revoked) = Default::default();
        let deadline = now + self.lease_time;
        self.workers.insert(id, Worker { threads, capabilities, leases, revoked, pulling: false, deadline });
        self.threads += threads;
    }

    pub(crate) fn remove_worker(&mut self, id: WorkerId) {
        let Some(worker) = self.workers.remove(&id) else { return };
        self.threads -= worker.threads;
        for lease in worker.leases {
            self.end(lease);
        }
        for job in self.jobs.values_mut() {
            job.queue.forget_home(id);
        }
    }

    /// Says whether the worker is waiting for a delivery.
    pub(crate) fn set_pulling(&mut self, worker: WorkerId, pulling: bool) -> Result<(), UnknownWorker> {
        self.workers.get_mut(&worker).ok_or(UnknownWorker)?.pulling = pulling;
        Ok(())
    }

    /// Renews the listed leases, and returns those that the worker no longer holds.
    /// A lease whose delivery was lost is never listed, so it expires.
    pub(crate) fn heartbeat(
        &mut self,
        worker: WorkerId,
        listed: impl IntoIterator<Item = LeaseId>,
        now: Moment,
    ) -> Result<Vec<LeaseId>, UnknownWorker> {
        let deadline = now + self.lease_time;
        self.workers.get_mut(&worker).ok_or(UnknownWorker)?.deadline = deadline;
        let mut gone = Vec::new();
        for id in listed {
            match self.leases.get_mut(&id) {
                Some(lease) if lease.worker == worker => lease.deadline = deadline,
                _ => gone.push(id),
            }
        }
        Ok(gone)
    }

    /// Ends a lease, and returns the units for which the worker's answers count. They wait again
    /// until [`want`](Self::want) drops them. A late or repeated call returns nothing.
    pub(crate) fn complete(
        &mut self,
        worker: WorkerId,
        id: LeaseId,
        answered: usize,
    ) -> Option<(JobId, Vec<UnitId>)> {
        self.leases.get(&id).filter(|lease| lease.worker == worker)?;
        let lease = self.end(id)?;
        if lease.units.len() > 1 {
            self.jobs.get_mut(&lease.job)?.queue.note_bundle(answered);
        }
        Some((lease.job, lease.units))
    }

    /// Sends a waiting unit back to the worker that last ran it, if that worker has room in time.
    /// Returns false if the unit is no longer wanted.
    pub(crate) fn set_home(&mut self, job: JobId, unit: UnitId, worker: WorkerId) -> bool {
        let Some(Job { queue, .. }) = self.jobs.get_mut(&job) else { return false };
        let waiting = matches!(queue.place(unit), Some(Place::Waiting { .. }));
        if waiting {
            queue.move_to(unit, Place::Waiting { home: Some(worker) });
        }
        waiting
    }

    /// Ends the leases that were not renewed, and returns the workers that were dropped.
    pub(crate) fn expire(&mut self, now: Moment) -> Vec<WorkerId> {
        let silent = self.workers.iter().filter(|(_, worker)| worker.deadline <= now);
        let silent: Vec<WorkerId> = silent.map(|(id, _)| *id).collect();
        for &worker in &silent {
            self.remove_worker(worker);
        }
        self.revoke_where(|lease| lease.deadline <= now);
        silent
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Whether some thread would have nothing to do even if every waiting unit were leased.
    pub(crate) fn has_idle_threads(&self) -> bool {
        self.leases.len() + self.queued_units() < self.threads
    }

    pub(crate) fn queued_units(&self) -> usize {
        self.jobs.values().filter(|job| !job.paused).map(|job| job.queue.waiting()).sum()
    }

    pub(crate) fn leased_units(&self) -> usize {
        self.leases.values().map(|lease| lease.units.len()).sum()
    }

    pub(crate) fn units_of(&self, job: JobId) -> usize {
        self.jobs.get(&job).map_or(0, |job| job.queue.len())
    }

    pub(crate) fn leases_of(&self, worker: WorkerId) -> usize {
        self.workers.get(&worker).map_or(0, |worker| worker.leases.len())
    }

    fn revoke_where(&mut self, condition: impl Fn(&Lease) -> bool) {
        let ids: Vec<LeaseId> =
            self.leases.iter().filter(|(_, lease)| condition(lease)).map(|(id, _)| *id).collect();
        for id in ids {
            self.revoke(id);
        }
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
        }
        let queue = &mut self.jobs.get_mut(&lease.job).expect("a lease has a job").queue;
        for &unit in &lease.units {
            queue.move_to(unit, Place::Waiting { home: None });
        }
        Some(lease)
    }
}
