//! Judges workers by their heartbeats, and leases by their progress.

use std::collections::BTreeSet;

use plymill_job_api::{JobId, UnitId, WorkerId};

use super::{Lease, LeaseId, Moment, Scheduler, UnknownWorker};

/// A lease is hung after this many lease times without progress.
const STALL: u32 = 3;

/// What a worker says of a lease that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It waits for a thread, so it is judged by the progress of the leases ahead of it.
    Queued,
    /// With a count that grows.
    Running(u64),
    /// The worker is waiting for the coordinator, to fetch a network or to deliver the results.
    InTransit,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Expired {
    /// The workers that were dropped.
    pub silent: Vec<WorkerId>,
    /// The worker of each lease that stopped advancing.
    pub hung: Vec<WorkerId>,
    pub leases: usize,
    /// The units that have killed or hung too many workers. They wait until they are no longer wanted.
    pub fatal: Vec<(JobId, UnitId)>,
}

impl Scheduler {
    /// Renews the listed leases, and returns those that the worker no longer holds.
    /// A lease whose delivery was lost is never listed, so it expires.
    pub fn heartbeat(
        &mut self,
        id: WorkerId,
        listed: impl IntoIterator<Item = (LeaseId, Stage)>,
        now: Moment,
    ) -> Result<BTreeSet<LeaseId>, UnknownWorker> {
        let worker = self.workers.get_mut(&id).ok_or(UnknownWorker)?;
        worker.heard = now;
        let mut gone = BTreeSet::new();
        for (lease_id, stage) in listed {
            let Some(lease) = self.leases.get_mut(&lease_id).filter(|lease| lease.worker == id) else {
                gone.insert(lease_id);
                continue;
            };
            lease.heard = now;
            if stage != lease.stage || stage == Stage::InTransit {
                lease.stage = stage;
                lease.advanced = now;
                worker.advanced = now;
            }
        }
        if worker.hung.extract_if(.., |lease| !gone.contains(lease)).count() > 0 {
            self.takers.insert(id);
        }
        Ok(gone)
    }

    /// Takes back what silent and hung workers hold.
    pub fn expire(&mut self, now: Moment) -> Expired {
        let mut expired = Expired::default();
        let leases_before = self.leases.len();
        let silent = self.workers.iter().filter(|(_, worker)| worker.heard + self.lease_time <= now);
        for id in silent.map(|(id, _)| *id).collect::<Vec<_>>() {
            for lease in self.workers[&id].leases.clone() {
                self.suspect(lease, &mut expired);
            }
            self.remove_worker(id);
            expired.silent.push(id);
        }
        let lost = self.leases.iter().filter(|(_, lease)| self.is_unlisted(lease) || self.is_stalled(lease));
        for id in lost.map(|(id, _)| *id).collect::<Vec<_>>() {
            let lease = &self.leases[&id];
            if matches!(lease.stage, Stage::Running(_)) && self.is_stalled(lease) {
                expired.hung.push(lease.worker);
                self.workers.get_mut(&lease.worker).expect("a lease has a worker").hung.insert(id);
                self.suspect(id, &mut expired);
            }
            self.revoke(id);
        }
        Expired { leases: leases_before - self.leases.len(), ..expired }
    }

    /// Counted to the worker's last heartbeat, so that the leases of one that has died end with it.
    fn is_unlisted(&self, lease: &Lease) -> bool {
        lease.heard + self.lease_time <= self.workers[&lease.worker].heard
    }

    fn is_stalled(&self, lease: &Lease) -> bool {
        let advanced = match lease.stage {
            Stage::Queued => lease.advanced.max(self.workers[&lease.worker].advanced),
            Stage::Running(_) | Stage::InTransit => lease.advanced,
        };
        advanced + STALL * self.lease_time <= lease.heard
    }

    fn suspect(&mut self, id: LeaseId, expired: &mut Expired) {
        let lease = &self.leases[&id];
        // Its units are leased, so this does not change the job's standing.
        let queue = &mut self.jobs.get_mut(&lease.job).expect("a lease has a job").queue;
        let fatal = lease.units.iter().filter(|&&unit| queue.note_loss(unit));
        expired.fatal.extend(fatal.map(|&unit| (lease.job, unit)));
    }
}
