//! A job in progress: its open items, between its planner and the scheduler. It decides what becomes
//! of each report, and leaves the writing to its caller. No panic of the planner gets past it.

mod recheck;
mod reports;

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use plymill_job_api::{
    BackgroundTask, BadAnswer, BadRecord, Finished, Job, JobFailure, JobId, Panicked, Planner, Progress,
    Question, Report, Step, UnitId, WorkerId, guarded,
};

use self::recheck::Rechecker;
use crate::scheduler::{MOST_LOSSES_ALONE, Scheduler};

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
    Progress(Progress),
    SetAside(Vec<u8>),
    /// Its progress goes, and what it has set aside.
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
    sources: Sources,
    failed_on: Vec<WorkerId>,
}

pub struct JobTracker {
    id: JobId,
    planner: Box<dyn Planner>,
    /// Every item up to this one is open or finished.
    pub loaded: u64,
    /// Items up to this one may have results or progress from before a restart.
    pub inherited: u64,
    open: BTreeMap<u64, OpenItem>,
    done: u64,
    rechecker: Rechecker,
    is_rechecked: bool,
    effects: Vec<(u64, Effect)>,
    /// The planner could not even give up an item, so the job cannot go on.
    is_broken: bool,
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
            is_broken: false,
        }
    }

    pub fn open_items(&self) -> usize {
        self.open.len()
    }

    /// What is to be done since the last call, in order, with each item's index.
    pub fn take_effects(&mut self) -> Vec<(u64, Effect)> {
        mem::take(&mut self.effects)
    }

    /// Which of the job's stored inputs an item starts from.
    pub fn input_of(&mut self, item: u64) -> u64 {
        let number = guarded(|| self.planner.input_of(item));
        self.is_broken |= number.is_err();
        number.unwrap_or(item)
    }

    /// An item whose progress cannot be read starts again, and one whose input cannot be read fails.
    pub fn open(
        &mut self,
        item: u64,
        input: Option<&[u8]>,
        progress: Option<&[u8]>,
        scheduler: &mut Scheduler,
    ) {
        self.open.insert(item, OpenItem::default());
        let open = || {
            let input = input.ok_or_else(|| BadRecord::new("it is missing"))?;
            let step = self.planner.open(item, input, progress)?;
            Ok((step, progress.is_some() || self.planner.has_head_start(item)))
        };
        match guarded(open).unwrap_or_else(|panicked| Err(BadRecord::new(panicked))) {
            Ok((step, has_head_start)) => {
                self.item(item).sources = if has_head_start { Sources::Others } else { Sources::Nobody };
                self.take(item, step, scheduler);
            }
            Err(cause) if progress.is_some() => {
                tracing::error!(job = self.id.0, item, %cause, "an item's progress cannot be read; it starts again");
                self.effects.push((item, Effect::Progress(Progress::Replace(Vec::new()))));
                self.open(item, input, None, scheduler);
            }
            Err(cause) => self.give_up(item, &format!("its stored input cannot be used: {cause}"), scheduler),
        }
    }

    /// What a leased unit asks. `None` if its item has been given up.
    pub fn question(
        &mut self,
        unit: UnitId,
        worker: WorkerId,
        scheduler: &mut Scheduler,
    ) -> Option<Question> {
        self.open.get(&unit.item)?;
        let question = guarded(|| self.planner.question(unit, worker));
        question.map_err(|panicked| self.give_up(unit.item, &panicked.to_string(), scheduler)).ok()
    }

    /// Takes the report of an item's background task, or why there is none.
    pub fn finish_background(
        &mut self,
        item: u64,
        report: Result<Report, String>,
        scheduler: &mut Scheduler,
    ) {
        let accept = |report| match guarded(|| self.planner.accept_background(item, report)) {
            Ok(step) => step.map_err(|cause| cause.to_string()),
            Err(panicked) => Err(panicked.to_string()),
        };
        match report.and_then(accept) {
            Ok(step) => self.take(item, step, scheduler),
            Err(cause) => self.give_up(item, &cause, scheduler),
        }
    }

    /// For a unit that the scheduler has found fatal.
    pub fn condemn(&mut self, unit: UnitId, scheduler: &mut Scheduler) {
        if scheduler.is_waiting(self.id, unit) {
            let cause = format!("it killed or hung {MOST_LOSSES_ALONE} workers that ran nothing else");
            self.give_up(unit.item, &cause, scheduler);
        }
    }

    /// Brings the job's counts up to date. Gives what makes the whole job a failure, if anything does.
    pub fn report(&self, job: &mut Job) -> Option<JobFailure> {
        job.done = self.done;
        job.ready = match self.open.first_key_value() {
            Some((item, _)) => item - 1,
            None if self.done == job.total => job.total,
            None => self.loaded,
        };
        job.rechecks = self.rechecker.counts;
        let failure = guarded(|| {
            job.summary = Some(self.planner.summary());
            self.planner.failure()
        });
        match failure {
            Ok(failure) if !self.is_broken => failure,
            _ => Some(JobFailure { cause: Panicked.to_string(), ends_job: true }),
        }
    }

    pub fn is_settled(&self) -> bool {
        guarded(|| self.planner.is_settled()).unwrap_or(false)
    }

    fn give_up(&mut self, item: u64, cause: &str, scheduler: &mut Scheduler) {
        tracing::error!(job = self.id.0, item, cause, "gave up on an item");
        match guarded(|| self.planner.give_up(item, cause)) {
            Ok(finished) => self.take(item, Step::Finished(finished), scheduler),
            Err(Panicked) => self.is_broken = true,
        }
    }

    /// Carries out the planner's step for an open item.
    fn take(&mut self, item: u64, step: Step, scheduler: &mut Scheduler) {
        if !matches!(step, Step::Finished(_)) {
            match guarded(|| (self.planner.progress(item), self.planner.set_aside(item))) {
                Ok((progress, aside)) => {
                    let effects =
                        progress.map(Effect::Progress).into_iter().chain(aside.map(Effect::SetAside));
                    self.effects.extend(effects.map(|effect| (item, effect)));
                }
                Err(panicked) => return self.give_up(item, &panicked.to_string(), scheduler),
            }
        }
        match step {
            Step::Open(offers) => scheduler.want(self.id, item, &offers),
            Step::Unchanged { except: Some(part) } => scheduler.withdraw(self.id, UnitId { item, part }),
            Step::Unchanged { except: None } => {}
            Step::Background(task) => {
                scheduler.want(self.id, item, &[]);
                self.effects.push((item, Effect::Background(task)));
            }
            Step::Finished(finished) => {
                scheduler.want(self.id, item, &[]);
                self.effects.push((item, Effect::Finished(finished)));
                self.open.remove(&item);
                self.rechecker.forget(item);
                self.done += 1;
            }
        }
    }

    fn item(&mut self, item: u64) -> &mut OpenItem {
        self.open.get_mut(&item).expect("a wanted unit belongs to an open item")
    }
}
