//! Matches waiting units with the workers that are pulling.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Bound;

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
pub(super) enum Round {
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

    pub(super) fn has_room(&self, round: Round) -> bool {
        let threads = self.sound_threads();
        let spare = if round == Round::Prefetch { threads.div_ceil(4) } else { 0 };
        !self.exclusive && self.leases.len() < threads + spare
    }

    fn can_run(&self, needs: &[String]) -> bool {
        self.sound_threads() > 0 && needs.iter().all(|needed| self.capabilities.contains(needed))
    }
}

impl Scheduler {
    /// Replies to every pulling worker for which there is news. Those workers stop pulling.
    pub fn dispatch(&mut self, now: Moment) -> Deliveries {
        let mut deliveries = Deliveries::new();
        let reserved = self.place_lone_units(now, &mut deliveries);
        for round in [Round::IdleThreads, Round::Stealing, Round::Prefetch] {
            // One lease each in turn, so that a few units spread over many workers.
            let mut served = self.serve_takers(round, &reserved, now, &mut deliveries);
            while !served.is_empty() {
                served.retain(|&worker| self.serve(worker, round, &reserved, now, &mut deliveries));
            }
        }
        let mut to_tell = mem::take(&mut self.to_tell);
        to_tell.extend(deliveries.keys());
        for id in to_tell {
            let Some(worker) = self.workers.get_mut(&id) else { continue };
            if worker.pulling && !worker.revoked.is_empty() {
                deliveries.entry(id).or_default().revoked = mem::take(&mut worker.revoked);
            }
            worker.pulling &= !deliveries.contains_key(&id);
        }
        deliveries
    }

    /// Offers each taker a lease while there are units, and gives those that got one.
    fn serve_takers(
        &mut self,
        round: Round,
        reserved: &BTreeSet<WorkerId>,
        now: Moment,
        deliveries: &mut Deliveries,
    ) -> Vec<WorkerId> {
        let mut served = Vec::new();
        let mut after = Bound::Unbounded;
        while self.has_units_for(round)
            && let Some(&id) = self.takers.range((after, Bound::Unbounded)).next()
        {
            after = Bound::Excluded(id);
            let worker = &self.workers[&id];
            if !worker.pulling || !worker.has_room(Round::Prefetch) {
                self.takers.remove(&id);
            } else if !reserved.contains(&id) && self.serve(id, round, reserved, now, deliveries) {
                served.push(id);
            }
        }
        served
    }

    fn serve(
        &mut self,
        worker: WorkerId,
        round: Round,
        reserved: &BTreeSet<WorkerId>,
        now: Moment,
        deliveries: &mut Deliveries,
    ) -> bool {
        let choice = self.choose(worker, round, reserved);
        choice.map(|(job, lane)| self.grant(worker, job, lane, now, deliveries)).is_some()
    }

    /// The last few units go to whichever thread is free first, and wait behind no other.
    fn has_units_for(&self, round: Round) -> bool {
        self.queued >= if round == Round::Prefetch { self.threads } else { 1 }
    }

    pub(super) fn could_run_besides(&self, job: &ScheduledJob, these: &[Option<WorkerId>]) -> bool {
        self.workers.iter().any(|(id, worker)| !these.contains(&Some(*id)) && worker.can_run(&job.needs))
    }

    fn admits(&self, job: &ScheduledJob, lane: &Lane, worker: WorkerId) -> bool {
        !lane.placement.avoid.contains(&Some(worker)) || !self.could_run_besides(job, &lane.placement.avoid)
    }

    /// Each unit that must run alone reserves the emptiest worker, and gets it once it is empty.
    /// Half of the workers are left to other work.
    fn place_lone_units(&mut self, now: Moment, deliveries: &mut Deliveries) -> BTreeSet<WorkerId> {
        let lone =
            self.lone_jobs.iter().flat_map(|id| self.jobs[id].queue.lone_units().map(|lane| (*id, lane)));
        let mut reserved = BTreeSet::new();
        for (job_id, lane) in lone.take(self.workers.len().div_ceil(2)).collect::<Vec<_>>() {
            let job = &self.jobs[&job_id];
            let emptiest = (self.workers.iter())
                .filter(|(id, worker)| {
                    !reserved.contains(*id) && worker.can_run(&job.needs) && self.admits(job, &lane, **id)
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

    fn choose(&self, id: WorkerId, round: Round, reserved: &BTreeSet<WorkerId>) -> Option<(JobId, Lane)> {
        let worker = &self.workers[&id];
        if !self.has_units_for(round) || !worker.has_room(round) {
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
        let lane_of = |job| self.jobs[&job].queue.best_lane(|lane| suits(&self.jobs[&job], lane));
        self.turns.first(|needs| worker.can_run(needs), lane_of)
    }

    fn grant(&mut self, id: WorkerId, job_id: JobId, lane: Lane, now: Moment, deliveries: &mut Deliveries) {
        self.leases_granted += 1;
        let lease = LeaseId(self.leases_granted);
        self.change_shares(job_id, |share| {
            *share = Share { leases: share.leases + 1, last_lease: Some(lease) }
        });
        let threads = self.threads;
        let units = self.change_job(job_id, |job| job.queue.lease(lane, lease, threads));
        let units = units.expect("the job was just chosen");
        let worker = self.workers.get_mut(&id).expect("the worker was just chosen");
        worker.leases.insert(lease);
        worker.exclusive = lane.alone;
        deliveries.entry(id).or_default().grants.push(Grant { lease, job: job_id, units: units.clone() });
        let stage = Stage::Queued;
        self.leases.insert(lease, Lease { worker: id, job: job_id, units, stage, heard: now, advanced: now });
    }
}
