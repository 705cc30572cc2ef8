//! What becomes of a worker's report: it is rechecked, accepted or refused, and someone may be blamed.

use std::collections::BTreeSet;

use plymill_job_api::{Capacity, Report, Source, Step, UnitId, WorkerId, guarded};

use super::recheck::Ruling;
use super::{Author, Effect, JobTracker, NoReport, Sources};
use crate::scheduler::{Placement, Scheduler};

/// An item is given up after this many units that failed or whose answers cannot be true.
const MOST_FAILURES: usize = 3;

impl JobTracker {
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

    fn weigh(&mut self, author: &Author, unit: UnitId, report: Report, scheduler: &mut Scheduler) {
        let has_other = |these: &[_]| scheduler.has_worker_besides(self.id, these);
        match guarded(|| self.rechecker.rule(author, unit, report, &*self.planner, has_other)) {
            Ok(Ruling::Accept { report, outvoted }) => {
                if let Some(worker) = outvoted {
                    let cause = "two other workers contradicted its result".into();
                    self.effects.push((unit.item, Effect::Blame { worker, cause, outvoted: true }));
                }
                self.accept(author.id, unit, report, scheduler);
            }
            Ok(Ruling::Repeat(placement)) => scheduler.place(self.id, unit, placement, false),
            Ok(Ruling::Unsettled(cause)) => self.give_up(unit.item, cause, scheduler),
            Err(panicked) => self.give_up(unit.item, &panicked.to_string(), scheduler),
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
        match guarded(|| self.planner.accept(unit, report, source)) {
            Ok(Ok(step)) => {
                let has_new_units = matches!(step, Step::Open(_));
                self.item(unit.item).sources = sources;
                let is_finished = matches!(step, Step::Finished(_));
                self.take(unit.item, step, scheduler);
                if is_finished {
                    return;
                }
                scheduler.place(
                    self.id,
                    unit,
                    Placement { preferred: Some(worker), ..Placement::default() },
                    false,
                );
                if has_new_units {
                    scheduler.prefer(self.id, unit.item, worker);
                }
            }
            // A true report is refused too, if it meets another worker's false one.
            Ok(Err(cause)) => {
                self.fail(worker, unit, cause.to_string(), sources != Sources::Others, scheduler)
            }
            Err(panicked) => self.give_up(unit.item, &panicked.to_string(), scheduler),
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
}
