//! The real scheduler and trackers on a simulated disk, with an account of its own of what they may do.

use std::collections::{BTreeMap, BTreeSet};

use plymill_job_api::{Finished, Job, JobId, Progress, UnitId, WorkerId};

use super::toy::{FAILED, TRUE, Toy};
use super::worker::is_liar;
use super::{JOBS, LEASE_TIME, Results, is_poison, is_rechecked};
use crate::{
    Author, Delivery, Effect, Grant, JobTracker, LeaseId, Moment, Scheduler, Stage, Terms, UnknownWorker,
};

const WINDOW: usize = 8;

#[derive(Clone, Default)]
struct StoredJob {
    job: Job,
    results: BTreeMap<u64, Vec<u8>>,
    progress: BTreeMap<u64, Vec<u8>>,
}

/// What has happened to an item that excuses a failed or false result.
#[derive(Default)]
struct Excuses {
    failures: u32,
    lies: u32,
    unchecked: bool,
    /// Times that a worker died or hung while it held the item and nothing else.
    lone_losses: u32,
}

/// A lease that has been granted, and not seen to end.
struct GrantedLease {
    worker: WorkerId,
    grant: Grant,
    stage: Stage,
    /// When a heartbeat last showed it advancing.
    advanced: Option<Moment>,
}

#[derive(Default)]
pub(super) struct Coordinator {
    pub scheduler: Scheduler,
    trackers: BTreeMap<JobId, JobTracker>,
    written: BTreeMap<JobId, StoredJob>,
    flushed: BTreeMap<JobId, StoredJob>,
    /// The latest lease of each unit.
    holders: BTreeMap<(JobId, UnitId), (WorkerId, LeaseId)>,
    granted: BTreeMap<LeaseId, GrantedLease>,
    excuses: BTreeMap<(JobId, u64), Excuses>,
}

impl Coordinator {
    pub(super) fn new(rng: &mut fastrand::Rng) -> Self {
        let stored = JOBS.map(|id| {
            let recheck = if is_rechecked(id) { 1.0 } else { 0.0 };
            let job =
                Job { id, total: rng.u64(1..=9), recheck, priority: rng.i32(0..2), ..Default::default() };
            (id, StoredJob { job, ..StoredJob::default() })
        });
        let mut coordinator = Self { flushed: stored.into(), ..Self::default() };
        coordinator.restart();
        coordinator
    }

    pub(super) fn flush(&mut self) {
        self.flushed = self.written.clone();
    }

    /// Loses all but what was flushed.
    pub(super) fn restart(&mut self) {
        self.written = self.flushed.clone();
        self.scheduler = Scheduler::new(LEASE_TIME);
        self.holders = BTreeMap::new();
        self.granted = BTreeMap::new();
        for (&id, StoredJob { job, .. }) in &self.written {
            let terms =
                Terms { capabilities: Vec::new(), owner: (id.0 / 2).to_string(), priority: job.priority };
            self.scheduler.add_job(id, terms);
            self.trackers.insert(id, JobTracker::new(job, Box::new(Toy::default()), 0));
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.flushed.values().all(|stored| stored.job.done == stored.job.total)
    }

    /// What the engine does after every call.
    pub(super) fn dispatch(&mut self, now: Moment) -> BTreeMap<WorkerId, Delivery> {
        for id in JOBS {
            let tracker = self.trackers.get_mut(&id).unwrap();
            let stored = &self.written[&id];
            while tracker.loaded < stored.job.total && tracker.open_items() < WINDOW {
                tracker.loaded += 1;
                if !stored.results.contains_key(&tracker.loaded) {
                    let progress = stored.progress.get(&tracker.loaded).map(Vec::as_slice);
                    tracker.open(tracker.loaded, Some(&[]), progress, &mut self.scheduler);
                }
            }
            self.carry_out(id);
        }
        let deliveries = self.scheduler.dispatch(now);
        for (&worker, delivery) in &deliveries {
            for grant in &delivery.grants {
                self.holders
                    .extend(grant.units.iter().map(|unit| ((grant.job, *unit), (worker, grant.lease))));
                let held =
                    GrantedLease { worker, grant: grant.clone(), stage: Stage::Queued, advanced: None };
                assert!(self.granted.insert(grant.lease, held).is_none(), "a lease's id is used twice");
            }
        }
        self.scheduler.check_invariants();
        deliveries
    }

    pub(super) fn heartbeat(
        &mut self,
        worker: WorkerId,
        listed: Vec<(LeaseId, Stage)>,
        now: Moment,
    ) -> Result<BTreeSet<LeaseId>, UnknownWorker> {
        for (lease, stage) in &listed {
            if let Some(held) =
                self.granted.get_mut(lease).filter(|held| held.worker == worker && held.stage != *stage)
            {
                held.stage = *stage;
                held.advanced = Some(now);
            }
        }
        self.scheduler.heartbeat(worker, listed, now)
    }

    pub(super) fn complete(&mut self, worker: WorkerId, lease: LeaseId, results: Results, now: Moment) {
        let Some((job, held)) = self.scheduler.complete(worker, lease, results.len(), now) else { return };
        for unit in &held {
            assert_eq!(self.holders.remove(&(job, *unit)), Some((worker, lease)), "a late answer counts");
        }
        let tracker = self.trackers.get_mut(&job).unwrap();
        let unchecked = |tracker: &JobTracker| {
            let mut job = Job::default();
            tracker.report(&mut job);
            job.rechecks.unchecked
        };
        let before = unchecked(tracker);
        tracker.complete(
            &Author { id: worker, release: "".into() },
            held,
            results.clone(),
            &mut self.scheduler,
        );
        for (unit, result) in results {
            let excuses = self.excuses.entry((job, unit.item)).or_default();
            excuses.failures += u32::from(result.is_err());
            excuses.lies += u32::from(is_liar(worker) && is_rechecked(job));
            excuses.unchecked |= unchecked(tracker) > before;
        }
        self.carry_out(job);
    }

    pub(super) fn expire(&mut self, now: Moment) {
        self.granted.retain(|lease, _| self.scheduler.holds(*lease));
        let expired = self.scheduler.expire(now);
        for held in self.granted.values().filter(|held| !self.scheduler.holds(held.grant.lease)) {
            let advances = held.advanced.is_some_and(|advanced| now < advanced + LEASE_TIME);
            assert!(!advances, "a lease is lost although it advances");
            let company = self.granted.values().filter(|other| other.worker == held.worker).count();
            if let (1, [unit]) = (company, &held.grant.units[..]) {
                self.excuses.entry((held.grant.job, unit.item)).or_default().lone_losses += 1;
            }
        }
        for (job, unit) in expired.fatal {
            self.trackers.get_mut(&job).unwrap().condemn(unit, &mut self.scheduler);
            self.carry_out(job);
        }
    }

    fn carry_out(&mut self, id: JobId) {
        let tracker = self.trackers.get_mut(&id).unwrap();
        let stored = self.written.get_mut(&id).unwrap();
        for (item, effect) in tracker.take_effects() {
            let excuses = self.excuses.entry((id, item)).or_default();
            match effect {
                Effect::Progress(Progress::Replace(progress)) => drop(stored.progress.insert(item, progress)),
                Effect::Progress(Progress::Append(_)) => unreachable!("the toy's progress is small"),
                Effect::Finished(Finished { result, .. }) => {
                    stored.progress.remove(&item);
                    if result == FAILED {
                        let excused = excuses.lone_losses >= 3 || excuses.failures >= 3 || excuses.lies > 0;
                        assert!(excused, "an item is given up without cause");
                    } else {
                        assert!(!is_poison(id, item), "no worker can have answered this item");
                        assert!(
                            excuses.unchecked || result.iter().all(|value| *value == TRUE),
                            "a lie is stored"
                        );
                    }
                    assert!(stored.results.insert(item, result).is_none(), "an item is recorded twice");
                }
                Effect::Blame { worker, .. } => {
                    assert!(is_liar(worker), "an honest worker is blamed");
                    self.scheduler.remove_worker(worker);
                }
                Effect::Background(_) => unreachable!("the toy has no background tasks"),
            }
        }
        assert!(tracker.report(&mut stored.job).is_none());
        assert_eq!(stored.job.done, stored.results.len() as u64);
        assert!(
            (1..=stored.job.ready).all(|item| stored.results.contains_key(&item)),
            "a row is ready too soon"
        );
        assert!(stored.progress.keys().all(|item| !stored.results.contains_key(item)));
    }
}
