//! Matches waiting units with the workers that are pulling.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use plymill_job_api::{JobId, UnitId, WorkerId};

use super::queue::Lane;
use super::{Lease, LeaseId, Moment, ScheduledJob, Scheduler, Share, Stage, Worker};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub lease: LeaseId,
    pub job: JobId,
    pub units: Vec<UnitId>,
}

/// The reply to one worker's pull.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Delivery {
    pub grants: Vec<Grant>,
    pub revoked: Vec<LeaseId>,
}

type Deliveries = BTreeMap<WorkerId, Delivery>;

/// Whom a round of leases is for. The rounds run in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    IdleThreads,
    /// Idle threads take units whose preferred worker is busy, at the price of a cold table.
    Stealing,
    /// Busy workers get their next lease before they need it.
    Prefetch,
}

impl Worker {
    fn sound_threads(&self) -> usize {
        self.threads.saturating_sub(self.hung.len())
    }

    fn has_room(&self, round: Round) -> bool {
        let threads = self.sound_threads();
        let spare = if round == Round::Prefetch { threads.div_ceil(4) } else { 0 };
        !self.exclusive && self.leases.len() < threads + spare
    }

    fn can_run(&self, job: &ScheduledJob) -> bool {
        self.sound_threads() > 0
            && job.terms.capabilities.iter().all(|needed| self.capabilities.contains(needed))
    }
}

impl Scheduler {
    /// Replies to every pulling worker for which there is news. Those workers stop pulling.
    pub fn dispatch(&mut self, now: Moment) -> Deliveries {
        let mut deliveries = Deliveries::new();
        let reserved = self.place_lone_units(now, &mut deliveries);
        for round in [Round::IdleThreads, Round::Stealing, Round::Prefetch] {
            if self.queued_units() == 0 {
                break;
            }
            let takers = self.workers.iter().filter(|(_, worker)| worker.pulling && worker.has_room(round));
            let mut takers: Vec<_> = takers.map(|(id, _)| *id).filter(|id| !reserved.contains(id)).collect();
            // One lease each in turn, so that a few units spread over many workers.
            while !takers.is_empty() {
                takers.retain(|&worker| {
                    let choice = self.choose(worker, round, &reserved);
                    choice.map(|(job, lane)| self.grant(worker, job, lane, now, &mut deliveries)).is_some()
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

    pub(super) fn could_run_besides(&self, job: &ScheduledJob, these: &[Option<WorkerId>]) -> bool {
        self.workers.iter().any(|(id, worker)| !these.contains(&Some(*id)) && worker.can_run(job))
    }

    fn admits(&self, job: &ScheduledJob, lane: &Lane, worker: WorkerId) -> bool {
        !lane.placement.avoid.contains(&Some(worker)) || !self.could_run_besides(job, &lane.placement.avoid)
    }

    /// Each unit that must run alone reserves the emptiest worker, and gets it once it is empty.
    /// Half of the workers are left to other work.
    fn place_lone_units(&mut self, now: Moment, deliveries: &mut Deliveries) -> BTreeSet<WorkerId> {
        let jobs = self.jobs.iter().filter(|(_, job)| !job.paused);
        let lone = jobs.flat_map(|(id, job)| job.queue.lone_units().map(|lane| (*id, lane)));
        let mut reserved = BTreeSet::new();
        for (job_id, lane) in lone.take(self.workers.len().div_ceil(2)).collect::<Vec<_>>() {
            let job = &self.jobs[&job_id];
            let emptiest = (self.workers.iter())
                .filter(|(id, worker)| {
                    !reserved.contains(*id) && worker.can_run(job) && self.admits(job, &lane, **id)
                })
                .map(|(id, worker)| (worker.leases.len(), !worker.pulling, *id))
                .min();
            if let Some((0, false, worker)) = emptiest {
                self.grant(worker, job_id, lane, now, deliveries);
            }
            reserved.extend(emptiest.map(|(.., worker)| worker));
        }
        reserved
    }

    /// Owners take turns first, and then the most urgent jobs of that owner.
    fn choose(&self, id: WorkerId, round: Round, reserved: &BTreeSet<WorkerId>) -> Option<(JobId, Lane)> {
        let worker = &self.workers[&id];
        // The last few units go to whichever thread is free first, and wait behind no other.
        let scarce = round == Round::Prefetch && self.queued_units() < self.threads;
        if scarce || !worker.has_room(round) {
            return None;
        }
        let may_leave = |preferred| {
            round == Round::Stealing
                && (reserved.contains(&preferred) || !self.workers[&preferred].has_room(round))
        };
        let suits = |job, lane: &Lane| {
            !lane.alone
                && lane.placement.preferred.is_none_or(|preferred| preferred == id || may_leave(preferred))
                && self.admits(job, lane, id)
        };
        (self.jobs.iter())
            .filter(|(_, job)| !job.paused && worker.can_run(job))
            .filter_map(|(job_id, job)| {
                let lane = job.queue.best_lane(|lane| suits(job, lane))?;
                Some((self.owners[&job.terms.owner], Reverse(job.terms.priority), job.share, *job_id, lane))
            })
            .min()
            .map(|(.., job, lane)| (job, lane))
    }

    fn grant(&mut self, id: WorkerId, job_id: JobId, lane: Lane, now: Moment, deliveries: &mut Deliveries) {
        self.leases_granted += 1;
        let lease = LeaseId(self.leases_granted);
        let job = self.jobs.get_mut(&job_id).expect("the job was just chosen");
        for share in [&mut job.share, self.owners.get_mut(&job.terms.owner).expect("a job has an owner")] {
            *share = Share { leases: share.leases + 1, last_lease: Some(lease) };
        }
        let units = job.queue.lease(lane, lease, self.threads);
        let worker = self.workers.get_mut(&id).expect("the worker was just chosen");
        worker.leases.insert(lease);
        worker.exclusive = lane.alone;
        deliveries.entry(id).or_default().grants.push(Grant { lease, job: job_id, units: units.clone() });
        let stage = Stage::Queued;
        self.leases.insert(lease, Lease { worker: id, job: job_id, units, stage, heard: now, advanced: now });
    }
}
