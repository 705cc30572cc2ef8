//! What holds of the scheduler's state after every call.

use super::dispatch::Round;
use super::{LeaseId, Scheduler};

impl Scheduler {
    pub fn holds(&self, lease: LeaseId) -> bool {
        self.leases.contains_key(&lease)
    }

    /// For tests.
    pub fn check_invariants(&self) {
        let Self { jobs, workers, leases, .. } = self;
        assert_eq!(self.threads, workers.values().map(|worker| worker.threads).sum::<usize>());
        assert_eq!(leases.len(), workers.values().map(|worker| worker.leases.len()).sum::<usize>());
        for (id, worker) in workers {
            assert!(self.takers.contains(id) || !worker.pulling || !worker.has_room(Round::Prefetch));
            let most = if worker.exclusive { 1 } else { worker.threads + worker.threads.div_ceil(4) };
            assert!(worker.leases.len() <= most, "a worker holds too many leases");
        }
        for (id, lease) in leases {
            assert!(workers[&lease.worker].leases.contains(id) && !lease.units.is_empty());
            assert!(!jobs[&lease.job].paused, "a paused job is running");
        }
        let mut leased = 0;
        for (id, job) in jobs {
            for (lease, unit) in job.queue.check_invariants() {
                assert!(leases[&lease].job == *id && leases[&lease].units.contains(&unit));
                leased += 1;
            }
            assert_eq!(job.share.leases, leases.values().filter(|lease| lease.job == *id).count());
            let orphaned = job.queue.best_lane(|lane| {
                lane.placement.preferred.is_some_and(|preferred| !workers.contains_key(&preferred))
            });
            assert_eq!(orphaned, None);
        }
        assert_eq!(leased, self.leased_units(), "a unit is in two leases");
        self.turns.check_invariants(jobs);
        let standings = || jobs.iter().map(|(id, job)| (*id, job.standing(*id)));
        assert_eq!(self.queued, standings().map(|(_, standing)| standing.queued).sum::<usize>());
        let lone = standings().filter(|(_, standing)| standing.has_lone_units).map(|(id, _)| id);
        assert!(lone.eq(self.lone_jobs.iter().copied()));
    }
}
