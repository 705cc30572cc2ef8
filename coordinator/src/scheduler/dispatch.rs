//! Matches waiting units with the workers that are pulling.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::queue::Line;
use super::{Job, Lease, Moment, Scheduler, Share, Stage, Worker};
use crate::ids::{JobId, LeaseId, UnitId, WorkerId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grant {
    pub lease: LeaseId,
    pub job: JobId,
    pub units: Vec<UnitId>,
}

/// The reply to one worker's pull.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Delivery {
    pub grants: Vec<Grant>,
    pub revoked: Vec<LeaseId>,
}

type Deliveries = BTreeMap<WorkerId, Delivery>;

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
    fn sound_threads(&self) -> usize {
        self.threads.saturating_sub(self.hung.len())
    }

    fn has_room(&self, round: Round) -> bool {
        let threads = self.sound_threads();
        let spare = if round == Round::Prefetch { threads.div_ceil(4) } else { 0 };
        !self.exclusive && self.leases.len() < threads + spare
    }

    fn can_run(&self, job: &Job) -> bool {
        self.sound_threads() > 0
            && job.terms.capabilities.iter().all(|needed| self.capabilities.contains(needed))
    }
}

impl Scheduler {
    /// Replies to every pulling worker for which there is news. Those workers stop pulling.
    pub(crate) fn dispatch(&mut self, now: Moment) -> Deliveries {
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
                    choice.map(|(job, line)| self.grant(worker, job, line, now, &mut deliveries)).is_some()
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

    pub(super) fn could_run_besides(&self, job: &Job, these: &[Option<WorkerId>]) -> bool {
        self.workers.iter().any(|(id, worker)| !these.contains(&Some(*id)) && worker.can_run(job))
    }

    fn admits(&self, job: &Job, line: &Line, worker: WorkerId) -> bool {
        !line.route.avoid.contains(&Some(worker)) || !self.could_run_besides(job, &line.route.avoid)
    }

    /// Each unit that must run alone reserves the emptiest worker, and gets it once it is empty.
    /// Half of the workers are left to other work.
    fn place_lone_units(&mut self, now: Moment, deliveries: &mut Deliveries) -> BTreeSet<WorkerId> {
        let jobs = self.jobs.iter().filter(|(_, job)| !job.paused);
        let lone = jobs.flat_map(|(id, job)| job.queue.lone_units().map(|line| (*id, line)));
        let mut reserved = BTreeSet::new();
        for (job_id, line) in lone.take(self.workers.len().div_ceil(2)).collect::<Vec<_>>() {
            let job = &self.jobs[&job_id];
            let emptiest = (self.workers.iter())
                .filter(|(id, worker)| {
                    !reserved.contains(*id) && worker.can_run(job) && self.admits(job, &line, **id)
                })
                .map(|(id, worker)| (worker.leases.len(), !worker.pulling, *id))
                .min();
            if let Some((0, false, worker)) = emptiest {
                self.grant(worker, job_id, line, now, deliveries);
            }
            reserved.extend(emptiest.map(|(.., worker)| worker));
        }
        reserved
    }

    /// Owners take turns first, and then the most urgent jobs of that owner.
    fn choose(&self, id: WorkerId, round: Round, reserved: &BTreeSet<WorkerId>) -> Option<(JobId, Line)> {
        let worker = &self.workers[&id];
        // The last few units go to whichever thread is free first, and wait behind no other.
        let scarce = round == Round::Prefetch && self.queued_units() < self.threads;
        if scarce || !worker.has_room(round) {
            return None;
        }
        let may_leave = |home| {
            round == Round::Stealing && (reserved.contains(&home) || !self.workers[&home].has_room(round))
        };
        let suits = |job, line: &Line| {
            !line.alone
                && line.route.home.is_none_or(|home| home == id || may_leave(home))
                && self.admits(job, line, id)
        };
        (self.jobs.iter())
            .filter(|(_, job)| !job.paused && worker.can_run(job))
            .filter_map(|(job_id, job)| {
                let line = job.queue.best_line(|line| suits(job, line))?;
                Some((self.owners[&job.terms.owner], Reverse(job.terms.priority), job.share, *job_id, line))
            })
            .min()
            .map(|(.., job, line)| (job, line))
    }

    fn grant(&mut self, id: WorkerId, job_id: JobId, line: Line, now: Moment, deliveries: &mut Deliveries) {
        self.leases_granted += 1;
        let lease = LeaseId(self.leases_granted);
        let job = self.jobs.get_mut(&job_id).expect("the job was just chosen");
        for share in [&mut job.share, self.owners.get_mut(&job.terms.owner).expect("a job has an owner")] {
            *share = Share { leases: share.leases + 1, last_lease: Some(lease) };
        }
        let units = job.queue.lease(line, lease, self.threads);
        let worker = self.workers.get_mut(&id).expect("the worker was just chosen");
        worker.leases.insert(lease);
        worker.exclusive = line.alone;
        deliveries.entry(id).or_default().grants.push(Grant { lease, job: job_id, units: units.clone() });
        let stage = Stage::Queued;
        self.leases.insert(lease, Lease { worker: id, job: job_id, units, stage, heard: now, advanced: now });
    }
}
