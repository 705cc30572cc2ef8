//! A job in progress: its open items, between its planner and the scheduler. It decides what becomes
//! of each report, and leaves the writing to its caller.

mod recheck;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use plymill_job_api::{
    BackgroundTask, BadAnswer, BadRecord, Capacity, Finished, Job, JobId, Planner, Report, Source, Step,
    UnitId, WorkerId,
};

use self::recheck::{Rechecker, Ruling};
use crate::scheduler::{MOST_LOSSES_ALONE, Placement, Scheduler};

/// An item is given up after this many units that failed or whose answers cannot be true.
const MOST_FAILURES: usize = 3;

/// The worker that a report comes from.
#[derive(Clone)]
pub struct Author {
    pub id: WorkerId,
    pub release: Arc<str>,
}

/// Why a unit has no report.
#[derive(Clone)]
pub enum NoReport {
    /// The worker says that it could not run the unit.
    Declared(String),
    /// The worker's answer cannot be true, whatever was asked.
    Invalid(BadAnswer),
}

/// What the caller is to do about an item.
pub enum Effect {
    /// Replace or remove its stored progress.
    Progress(Option<Vec<u8>>),
    Finished(Finished),
    Background(BackgroundTask),
    /// `outvoted` means that two other workers got the item right.
    Blame {
        worker: WorkerId,
        cause: String,
        outvoted: bool,
    },
}

/// Whose word an item's state rests on.
#[derive(Clone, Copy, Default, PartialEq)]
enum Sources {
    #[default]
    Nobody,
    Only(WorkerId),
    Others,
}

impl Sources {
    fn with(self, worker: WorkerId) -> Self {
        if [Self::Nobody, Self::Only(worker)].contains(&self) { Self::Only(worker) } else { Self::Others }
    }
}

#[derive(Default)]
struct OpenItem {
    has_stored_progress: bool,
    sources: Sources,
    failed_on: Vec<WorkerId>,
}

pub struct JobTracker {
    id: JobId,
    pub planner: Box<dyn Planner>,
    /// Every item up to this one is open or finished.
    pub loaded: u64,
    /// Items up to this one may have results or progress from before a restart.
    pub inherited: u64,
    open: BTreeMap<u64, OpenItem>,
    done: u64,
    rechecker: Rechecker,
    is_rechecked: bool,
    effects: Vec<(u64, Effect)>,
}

impl JobTracker {
    /// `secret` decides which items are rechecked.
    pub fn new(job: &Job, planner: Box<dyn Planner>, secret: u64) -> Self {
        Self {
            id: job.id,
            planner,
            loaded: job.ready,
            inherited: job.total,
            open: BTreeMap::new(),
            done: job.done,
            rechecker: Rechecker::new(job, secret),
            is_rechecked: job.recheck > 0.0,
            effects: Vec::new(),
        }
    }

    pub fn open_items(&self) -> usize {
        self.open.len()
    }

    /// What is to be done since the last call, in order, with each item's index.
    pub fn take_effects(&mut self) -> Vec<(u64, Effect)> {
        mem::take(&mut self.effects)
    }

    pub fn open(
        &mut self,
        item: u64,
        input: &[u8],
        progress: Option<&[u8]>,
        scheduler: &mut Scheduler,
    ) -> Result<(), BadRecord> {
        let sources = if progress.is_some() { Sources::Others } else { Sources::Nobody };
        self.open.insert(
            item,
            OpenItem { has_stored_progress: progress.is_some(), sources, failed_on: Vec::new() },
        );
        let step = self.planner.open(item, input, progress)?;
        self.take(item, step, scheduler);
        Ok(())
    }

    /// Takes the results of a lease that held these units. Returns how many of them counted.
    pub fn complete(
        &mut self,
        author: &Author,
        held: Vec<UnitId>,
        results: Vec<(UnitId, Result<Report, NoReport>)>,
        scheduler: &mut Scheduler,
    ) -> u64 {
        let mut held = BTreeSet::from_iter(held);
        let mut counted = 0;
        for (unit, result) in results {
            // An earlier answer of the same bundle may have made this unit needless.
            if !held.remove(&unit) || !scheduler.is_waiting(self.id, unit) {
                continue;
            }
            counted += 1;
            match result {
                Ok(report) => self.weigh(author, unit, report, scheduler),
                Err(NoReport::Declared(cause)) => self.fail(author.id, unit, cause, false, scheduler),
                Err(NoReport::Invalid(cause)) => {
                    self.fail(author.id, unit, cause.to_string(), true, scheduler)
                }
            }
        }
        counted
    }

    /// `None` if the task panicked.
    pub fn finish_background(&mut self, item: u64, report: Option<Report>, scheduler: &mut Scheduler) {
        match report.map(|report| self.planner.accept_background(item, report)) {
            Some(Ok(step)) => self.take(item, step, scheduler),
            Some(Err(cause)) => self.give_up(item, &cause.to_string(), scheduler),
            None => self.give_up(item, "the coordinator panicked; its log has the details", scheduler),
        }
    }

    /// For a unit that the scheduler has found fatal.
    pub fn condemn(&mut self, unit: UnitId, scheduler: &mut Scheduler) {
        if scheduler.is_waiting(self.id, unit) {
            let cause = format!("it killed or hung {MOST_LOSSES_ALONE} workers that ran nothing else");
            self.give_up(unit.item, &cause, scheduler);
        }
    }

    /// Brings the job's counts up to date.
    pub fn report(&self, job: &mut Job) {
        job.done = self.done;
        job.ready = match self.open.first_key_value() {
            Some((item, _)) => item - 1,
            None if self.done == job.total => job.total,
            None => self.loaded,
        };
        job.summary = Some(self.planner.summary());
        job.rechecks = self.rechecker.counts;
    }

    fn weigh(&mut self, author: &Author, unit: UnitId, report: Report, scheduler: &mut Scheduler) {
        let has_other = |these: &[_]| scheduler.has_worker_besides(self.id, these);
        match self.rechecker.rule(author, unit, report, &*self.planner, has_other) {
            Ruling::Accept { report, outvoted } => {
                if let Some(worker) = outvoted {
                    let cause = "two other workers contradicted its result".into();
                    self.effects.push((unit.item, Effect::Blame { worker, cause, outvoted: true }));
                }
                self.accept(author.id, unit, report, scheduler);
            }
            Ruling::Repeat(placement) => scheduler.place(self.id, unit, placement, false),
            Ruling::Unsettled(cause) => self.give_up(unit.item, cause, scheduler),
        }
    }

    fn accept(&mut self, worker: WorkerId, unit: UnitId, report: Report, scheduler: &mut Scheduler) {
        let sources = self.open[&unit.item].sources.with(worker);
        let capacity = Capacity {
            threads: scheduler.threads(),
            workers: scheduler.workers(),
            has_idle: scheduler.has_idle_threads(),
        };
        let source = Source { worker: Some(worker).filter(|_| !self.is_rechecked), capacity };
        match self.planner.accept(unit, report, source) {
            Ok(step) => {
                self.item(unit.item).sources = sources;
                self.take(unit.item, step, scheduler);
                scheduler.place(
                    self.id,
                    unit,
                    Placement { preferred: Some(worker), ..Placement::default() },
                    false,
                );
                scheduler.prefer(self.id, unit.item, worker);
            }
            // A true report is refused too, if it meets another worker's false one.
            Err(cause) => self.fail(worker, unit, cause.to_string(), sources != Sources::Others, scheduler),
        }
    }

    fn fail(
        &mut self,
        worker: WorkerId,
        unit: UnitId,
        cause: String,
        to_blame: bool,
        scheduler: &mut Scheduler,
    ) {
        tracing::warn!(job = self.id.0, item = unit.item, worker = worker.0, cause, "a unit failed");
        let failed_on = &mut self.item(unit.item).failed_on;
        failed_on.push(worker);
        if failed_on.len() < MOST_FAILURES {
            let failed_on = failed_on.clone();
            let mut avoid = self.rechecker.authors(unit).chain(failed_on);
            scheduler.place(
                self.id,
                unit,
                Placement { preferred: None, avoid: [avoid.next(), avoid.next()] },
                true,
            );
        } else {
            self.give_up(unit.item, &cause, scheduler);
        }
        if to_blame {
            self.effects.push((unit.item, Effect::Blame { worker, cause, outvoted: false }));
        }
    }

    fn give_up(&mut self, item: u64, cause: &str, scheduler: &mut Scheduler) {
        tracing::error!(job = self.id.0, item, cause, "gave up on an item");
        let finished = self.planner.give_up(item, cause);
        self.take(item, Step::Finished(finished), scheduler);
    }

    /// Carries out the planner's step for an open item.
    fn take(&mut self, item: u64, step: Step, scheduler: &mut Scheduler) {
        match step {
            Step::Open(offers) => {
                scheduler.want(self.id, item, &offers);
                if let Some(progress) = self.planner.progress(item) {
                    self.effects.push((item, Effect::Progress(Some(progress))));
                    self.item(item).has_stored_progress = true;
                }
            }
            Step::Background(task) => {
                scheduler.want(self.id, item, &[]);
                self.effects.push((item, Effect::Background(task)));
            }
            Step::Finished(finished) => {
                scheduler.want(self.id, item, &[]);
                self.effects.push((item, Effect::Finished(finished)));
                if self.open.remove(&item).is_some_and(|open| open.has_stored_progress) {
                    self.effects.push((item, Effect::Progress(None)));
                }
                self.rechecker.forget(item);
                self.done += 1;
            }
        }
    }

    fn item(&mut self, item: u64) -> &mut OpenItem {
        self.open.get_mut(&item).expect("a wanted unit belongs to an open item")
    }
}
