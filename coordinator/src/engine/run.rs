//! A job in progress: its window of open items, between the store, its planner and the scheduler.

use std::collections::BTreeMap;

use plymill_proto::v1;

use super::chores::Chores;
use crate::ids::{JobId, UnitId};
use crate::planner::{Planner, Step};
use crate::report::Report;
use crate::scheduler::Scheduler;
use crate::store::{Changes, Store, StoreError, Table};

/// Items read from the store in one go, between two rounds of commands.
const ITEMS_PER_LOAD: u64 = 128;

pub(super) struct Run {
    id: JobId,
    pub(super) planner: Box<dyn Planner>,
    chores: Chores,
    /// Every item up to this one is open or finished.
    loaded: u64,
    /// Items up to this one may have results or progress from before a restart.
    inherited: u64,
    /// For each open item, whether the store holds progress for it.
    open: BTreeMap<u64, bool>,
    done: u64,
}

impl Run {
    pub(super) fn new(job: &v1::Job, planner: Box<dyn Planner>, chores: Chores) -> Self {
        Self {
            id: JobId(job.id),
            planner,
            chores,
            loaded: job.ready,
            inherited: job.total,
            open: BTreeMap::new(),
            done: job.done,
        }
    }

    pub(super) fn loaded(&self) -> u64 {
        self.loaded
    }

    pub(super) fn open_items(&self) -> usize {
        self.open.len()
    }

    /// Opens the next few of the first `stored` items.
    pub(super) fn load(
        &mut self,
        stored: u64,
        store: &Store,
        scheduler: &mut Scheduler,
        changes: &mut Changes,
    ) -> Result<(), StoreError> {
        let (id, first, last) = (self.id, self.loaded + 1, stored.min(self.loaded + ITEMS_PER_LOAD));
        let earlier = |table| -> Result<BTreeMap<u64, Vec<u8>>, StoreError> {
            if first > self.inherited {
                Ok(BTreeMap::new())
            } else {
                store.records(id, table, first..=last).collect()
            }
        };
        let (finished, progress) = (earlier(Table::Results)?, earlier(Table::Progress)?);
        for item in (first..=last).filter(|item| !finished.contains_key(item)) {
            let input =
                store.record(id, Table::Inputs, self.planner.input_of(item))?.ok_or(StoreError::Damaged)?;
            let progress = progress.get(&item).map(Vec::as_slice);
            self.open.insert(item, progress.is_some());
            let step = self.planner.open(item, &input, progress)?;
            self.take(item, step, scheduler, changes);
        }
        self.loaded = last;
        Ok(())
    }

    pub(super) fn accept(
        &mut self,
        unit: UnitId,
        report: Report,
        scheduler: &mut Scheduler,
        changes: &mut Changes,
    ) {
        let step = self.planner.accept(unit, report, scheduler.has_idle_threads());
        self.take(unit.item, step, scheduler, changes);
    }

    /// Carries out the planner's step for an open item.
    fn take(&mut self, item: u64, step: Step, scheduler: &mut Scheduler, changes: &mut Changes) {
        match step {
            Step::Open { offers, progress } => {
                scheduler.want(self.id, item, &offers);
                if progress.is_some() {
                    changes.set_progress(self.id, item, progress);
                    self.open.insert(item, true);
                }
            }
            Step::Chore(chore) => {
                scheduler.want(self.id, item, &[]);
                self.chores.start(self.id, item, chore);
            }
            Step::Finished { result, blob } => {
                scheduler.want(self.id, item, &[]);
                changes.add_record(self.id, Table::Results, item, &result);
                if let Some(blob) = blob {
                    changes.add_record(self.id, Table::Blobs, item, &blob);
                }
                if self.open.remove(&item) == Some(true) {
                    changes.set_progress(self.id, item, None);
                }
                self.done += 1;
            }
        }
    }

    /// Brings the job's counts up to date.
    pub(super) fn report(&self, job: &mut v1::Job) {
        job.done = self.done;
        job.ready = match self.open.first_key_value() {
            Some((item, _)) => item - 1,
            None if self.done == job.total => job.total,
            None => self.loaded,
        };
        job.summary = Some(self.planner.summary());
    }
}
