//! The real scheduler and trackers on a simulated disk, with an account of its own of what they may do.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use plymill_job_api::{BackgroundTask, Finished, Job, JobId, Progress, UnitId, WorkerId};
use plymill_scheduler::{
    Author, Delivery, Effect, Grant, JobTracker, LeaseId, Moment, NoReport, Scheduler, Stage, Terms,
    UnknownWorker,
};

use crate::cast::{Cast, Judgement};
use crate::worker::Assignment;
use crate::world::{LEASE_TIME, Results};

const WINDOW: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct StoredJob {
    pub job: Job,
    pub results: BTreeMap<u64, Finished>,
    progress: BTreeMap<u64, Vec<u8>>,
}

/// The reply to a pull or a heartbeat.
#[derive(Clone)]
pub(crate) struct News {
    pub grants: Vec<Assignment>,
    pub revoked: Vec<LeaseId>,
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

pub(crate) struct Coordinator<'a, C> {
    cast: &'a C,
    pub scheduler: Scheduler,
    trackers: BTreeMap<JobId, JobTracker>,
    written: BTreeMap<JobId, StoredJob>,
    flushed: BTreeMap<JobId, StoredJob>,
    backup: BTreeMap<JobId, StoredJob>,
    aside: BTreeMap<(JobId, u64), Vec<u8>>,
    background: Vec<(JobId, u64, BackgroundTask)>,
    /// The latest lease of each unit.
    holders: BTreeMap<(JobId, UnitId), (WorkerId, LeaseId)>,
    granted: BTreeMap<LeaseId, GrantedLease>,
    excuses: BTreeMap<(JobId, u64), Excuses>,
}

impl<'a, C: Cast> Coordinator<'a, C> {
    pub(crate) fn new(cast: &'a C, rng: &mut fastrand::Rng) -> Self {
        let stored =
            cast.jobs(rng).into_iter().map(|job| (job.id, StoredJob { job, ..StoredJob::default() }));
        let flushed: BTreeMap<_, _> = stored.collect();
        let mut coordinator = Self {
            cast,
            scheduler: Scheduler::default(),
            trackers: BTreeMap::new(),
            written: BTreeMap::new(),
            backup: flushed.clone(),
            flushed,
            aside: BTreeMap::new(),
            background: Vec::new(),
            holders: BTreeMap::new(),
            granted: BTreeMap::new(),
            excuses: BTreeMap::new(),
        };
        coordinator.restart();
        coordinator
    }

    pub(crate) fn jobs(&self) -> Vec<JobId> {
        self.written.keys().copied().collect()
    }

    /// Background tasks start then.
    pub(crate) fn flush(&mut self) {
        self.flushed = self.written.clone();
        for (job, item, task) in mem::take(&mut self.background) {
            let report = task(self.aside.remove(&(job, item)).unwrap_or_default()).unwrap();
            self.trackers.get_mut(&job).unwrap().finish_background(item, Ok(report), &mut self.scheduler);
            self.carry_out(job);
        }
    }

    pub(crate) fn back_up(&mut self) {
        self.backup = self.flushed.clone();
    }

    /// It takes effect at the next restart.
    pub(crate) fn restore(&mut self) {
        self.flushed = self.backup.clone();
    }

    /// Loses all but what was flushed.
    pub(crate) fn restart(&mut self) {
        self.written = self.flushed.clone();
        self.scheduler = Scheduler::new(LEASE_TIME);
        self.aside.clear();
        self.background.clear();
        self.holders = BTreeMap::new();
        self.granted = BTreeMap::new();
        for (&id, StoredJob { job, .. }) in &self.written {
            let terms =
                Terms { capabilities: Vec::new(), owner: (id.0 / 2).to_string(), priority: job.priority };
            self.scheduler.add_job(id, terms);
            self.trackers.insert(id, JobTracker::new(job, self.cast.planner(job), 0));
        }
    }

    pub(crate) fn finished(&self) -> Option<Vec<StoredJob>> {
        let are_finished = self.flushed.values().all(|stored| stored.job.done == stored.job.total);
        are_finished.then(|| self.flushed.values().cloned().collect())
    }

    /// What the engine does after every call.
    pub(crate) fn dispatch(&mut self, now: Moment) -> BTreeMap<WorkerId, News> {
        for id in self.jobs() {
            let tracker = self.trackers.get_mut(&id).unwrap();
            let stored = &self.written[&id];
            while tracker.loaded < stored.job.total && tracker.open_items() < WINDOW {
                tracker.loaded += 1;
                if !stored.results.contains_key(&tracker.loaded) {
                    let progress = stored.progress.get(&tracker.loaded).map(Vec::as_slice);
                    let input = self.cast.input(id, tracker.input_of(tracker.loaded));
                    tracker.open(tracker.loaded, Some(&input), progress, &mut self.scheduler);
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
        let news = |(worker, delivery): (_, Delivery)| {
            let grants = delivery.grants.into_iter().map(|grant| self.assign(worker, grant)).collect();
            (worker, News { grants, revoked: delivery.revoked })
        };
        deliveries.into_iter().map(news).collect()
    }

    fn assign(&mut self, worker: WorkerId, Grant { lease, job, units }: Grant) -> Assignment {
        let tracker = self.trackers.get_mut(&job).unwrap();
        let ask = |unit| (unit, tracker.question(unit, worker, &mut self.scheduler).unwrap());
        Assignment { lease, job, units: units.into_iter().map(ask).collect() }
    }

    pub(crate) fn heartbeat(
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

    pub(crate) fn complete(&mut self, worker: WorkerId, lease: LeaseId, results: Results, now: Moment) {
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
            excuses.failures += u32::from(matches!(result, Err(NoReport::Declared(_))));
            excuses.lies += u32::from(self.cast.is_liar(worker) && self.written[&job].job.recheck > 0.0);
            excuses.unchecked |= unchecked(tracker) > before;
        }
        self.carry_out(job);
    }

    pub(crate) fn expire(&mut self, now: Moment) {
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
                Effect::Progress(Progress::Replace(progress)) => {
                    assert!(!progress.is_empty(), "stored progress cannot be read");
                    stored.progress.insert(item, progress);
                }
                Effect::Progress(Progress::Append(more)) => {
                    stored.progress.get_mut(&item).unwrap().extend(more)
                }
                Effect::SetAside(more) => self.aside.entry((id, item)).or_default().extend(more),
                Effect::Finished(finished) => {
                    stored.progress.remove(&item);
                    match self.cast.judge(id, item, &finished) {
                        Judgement::GivenUp => {
                            let excused =
                                excuses.lone_losses >= 3 || excuses.failures >= 3 || excuses.lies > 0;
                            assert!(excused, "an item is given up without cause");
                        }
                        judgement => {
                            assert!(!self.cast.is_poison(id, item), "no worker can have answered this item");
                            let is_excused = excuses.unchecked && excuses.lies > 0;
                            assert!(judgement == Judgement::True || is_excused, "a false result is stored");
                        }
                    }
                    assert!(stored.results.insert(item, finished).is_none(), "an item is recorded twice");
                }
                Effect::Blame { worker, cause, .. } => {
                    assert!(self.cast.is_liar(worker), "an honest worker is blamed: {cause}");
                    self.scheduler.remove_worker(worker);
                }
                Effect::Background(task) => self.background.push((id, item, task)),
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
