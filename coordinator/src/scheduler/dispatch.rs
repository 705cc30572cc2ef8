//! Matches waiting units with the workers that are pulling.

use std::collections::BTreeMap;
use std::mem;

use super::{Job, Lease, Moment, Scheduler, Worker};
use crate::ids::{JobId, LeaseId, UnitId, WorkerId};

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Grant {
    pub lease: LeaseId,
    pub job: JobId,
    pub units: Vec<UnitId>,
}

/// The reply to one worker's pull.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Delivery {
    pub grants: Vec<Grant>,
    pub revoked: Vec<LeaseId>,
}

/// Whom a round of leases is for. The rounds run in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    IdleThreads,
    /// Idle threads take units whose home is busy, at the price of a cold table.
    Stealing,
    /// Busy workers get their next lease before they need it.
    Prefetch,
}

impl Worker {
    fn has_room(&self, round: Round) -> bool {
        let spare = if round == Round::Prefetch { self.threads.div_ceil(4) } else { 0 };
        self.leases.len() < self.threads + spare
    }

    fn can_run(&self, job: &Job) -> bool {
        !job.paused && self.capabilities.iter().any(|capability| capability == job.capability)
    }
}

impl Scheduler {
    /// Replies to every pulling worker for which there is news. Those workers stop pulling.
    pub(crate) fn dispatch(&mut self, now: Moment) -> BTreeMap<WorkerId, Delivery> {
        let mut deliveries: BTreeMap<WorkerId, Delivery> = BTreeMap::new();
        for round in [Round::IdleThreads, Round::Stealing, Round::Prefetch] {
            if self.queued_units() == 0 {
                break;
            }
            let takers = self.workers.iter().filter(|(_, worker)| worker.pulling && worker.has_room(round));
            let mut takers: Vec<WorkerId> = takers.map(|(id, _)| *id).collect();
            // One lease each in turn, so that a few units spread over many workers.
            while !takers.is_empty() {
                takers.retain(|&worker| {
                    let grant = self.grant(worker, round, now);
                    grant.map(|grant| deliveries.entry(worker).or_default().grants.push(grant)).is_some()
                });
            }
        }
        for (id, worker) in &mut self.workers {
            if worker.pulling && !worker.revoked.is_empty() {
                deliveries.entry(*id).or_default().revoked = mem::take(&mut worker.revoked);
            }
            worker.pulling &= !deliveries.contains_key(id);
        }
        deliveries
    }

    fn grant(&mut self, id: WorkerId, round: Round, now: Moment) -> Option<Grant> {
        let worker = &self.workers[&id];
        // The last few units go to whichever thread is free first, and wait behind no other.
        let scarce = round == Round::Prefetch && self.queued_units() < self.threads;
        if scarce || !worker.has_room(round) {
            return None;
        }
        let home_in = |job: &Job| match round {
            Round::Stealing => job.queue.homes().find(|home| !self.workers[home].has_room(round)),
            Round::IdleThreads | Round::Prefetch => job.queue.first(id).map(|_| id),
        };
        let (_, job_id, home) = (self.jobs.iter())
            .filter(|(_, job)| worker.can_run(job))
            .filter_map(|(job_id, job)| Some((job.last_lease, *job_id, home_in(job)?)))
            .min()?;

        let lease = LeaseId(self.next_lease);
        self.next_lease += 1;
        let job = self.jobs.get_mut(&job_id)?;
        job.last_lease = Some(lease);
        let units = job.queue.lease(home, lease, self.threads);
        self.workers.get_mut(&id)?.leases.insert(lease);
        let deadline = now + self.lease_time;
        self.leases.insert(lease, Lease { worker: id, job: job_id, units: units.clone(), deadline });
        Some(Grant { lease, job: job_id, units })
    }
}
